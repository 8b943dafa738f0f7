"""Test rows that are nearly training rows: jittered, interpolated, refreshed, or shifted along."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Likeness, NearCopies
from featlint.measurements.counts import row_hashes
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, subsample
from featlint.stats.inference import critical_z
from featlint.stats.levels import PER_TABLE

QUERIES, NEIGHBOURS, MOST_COLUMNS = 250, 64, 32
MEASURED, LEAST_COLUMNS = 20, 4  # the values that make a column a measurement; how many it takes
SHARE = 0.05  # of the test rows; real tables have a few look-alikes
GAP = 0.25  # a copy is this much closer than the next row that is none
ON_A_LINE, AROUND = 1e-5, 16  # one less the cosine; the neighbours that may be its two ends
SIMPLE = 12  # halves, thirds and quarters are whole twelfths
AGREE = 0.15  # how much copies may differ in their target, beside other neighbours
LOPSIDED = 5  # times as many of one class's rows lie on such lines as of another's
WINDOW, OF_THE_WINDOW = 3, 0.4  # values in a row that are matched; the share that must match


@dataclass(frozen=True)
class _Near:
    """For each of some rows, its nearest training rows in order."""

    x: Array
    z: Array
    index: Array
    distance: Array


Partner = Callable[[_Near], tuple[Array, Array]]


def near_copies(study: Study) -> NearCopies | None:
    """On the sampled rows, so the share is scaled up where they are a part of the table."""
    (train, test), compared = study.sides, study.counts.compared
    columns = [
        j for j in compared if study.columns[j].ordered and study.columns[j].distinct >= MEASURED
    ]
    if len(columns) < LEAST_COLUMNS or len(train) <= 2 * NEIGHBOURS:
        return None
    if (share := _shifted_windows(study, columns)) >= OF_THE_WINDOW:
        return NearCopies("windows", round(share, 3))
    search, part = (
        _Search(study, columns[:MOST_COLUMNS]),
        len(train) / study.dataset.summary.train_rows,
    )
    queries = QUERIES if part == 1 else 4 * QUERIES
    theirs = search.near(test.x[subsample(len(test), queries)])
    asked = [theirs]
    if study.split.method == "random" and len(test) < queries:  # so that the seed decides less
        own = subsample(len(train), 4 * queries)
        asked.append(search.near(train.x[own], own))
    total = sum(len(each.x) for each in asked)
    least = max(FEW / 2, SHARE * part * total)
    partners: dict[Likeness, Partner] = {
        "jitter": search.before_a_gap,
        "refreshed": search.all_but_one,
    }
    for kind, partner in partners.items():
        count = sum(np.sum(partner(each)[0] >= 0) for each in asked)
        if count >= least and search.share_their_target(partner, queries):
            return NearCopies(kind, round(float(min(count / total / part, 1)), 3))
    lined = np.concatenate([search.on_a_line(each) for each in asked])
    if study.task.classes and lined.sum() >= least and search.is_lopsided(queries):
        return NearCopies("interpolated", round(float(lined.mean()), 3))
    return None


class _Search:
    def __init__(self, study: Study, columns: list[int]) -> None:
        self.study, self.columns, x = study, columns, study.rows.x[:, columns]
        low, self.centre, high = np.nanquantile(
            x[subsample(len(x), 2000)], [0.05, 0.5, 0.95], axis=0
        )
        self.scale = np.where(high > low, high - low, np.nanstd(x, axis=0))
        self.z = self._scaled(study.rows.x)

    def _scaled(self, x: Array) -> Array:
        return np.nan_to_num((x[:, self.columns] - self.centre) / self.scale).clip(-50, 50)

    def near(self, x: Array, own: Array | None = None) -> _Near:
        """`own` are these rows' places, if they are training rows."""
        z, every = self._scaled(x), self.z.astype(np.float32)
        found, lengths = [], np.square(every).sum(axis=1) / 2
        for start in range(0, len(z), QUERIES):
            rough = lengths - z[start : start + QUERIES].astype(np.float32) @ every.T
            if own is not None:
                rough[np.arange(len(rough)), own[start : start + QUERIES]] = np.inf
            parts = np.array_split(rough, self.study.runner.jobs)
            found += self.study.runner.each(_least, parts)
        index = np.concatenate(found)
        distance = np.linalg.norm(self.z[index] - z[:, None], axis=2)
        order = np.argsort(distance, axis=1, kind="stable")
        return _Near(x, z, *(np.take_along_axis(each, order, axis=1) for each in (index, distance)))

    def before_a_gap(self, near: _Near) -> tuple[Array, Array]:
        """Each row's copy, or -1; and the nearest row that is none. Where density is smooth,
        distances grow by small steps (Levina and Bickel, 2004)."""
        rows, distance = np.arange(len(near.x)), near.distance
        steps = distance[:, :-1] / np.maximum(distance[:, 1:], 1e-12)
        steps[distance[:, :-1] == 0] = 1  # exact copies are counted elsewhere
        last = steps.argmin(axis=1)
        moved = (self.z[near.index[rows, last]] != near.z).mean(axis=1) > 0.5
        return np.where((steps[rows, last] < GAP) & moved, near.index[rows, last], -1), near.index[
            rows, last + 1
        ]

    def all_but_one(self, near: _Near) -> tuple[Array, Array]:
        """The same for a row that differs in one column, or in a tenth of them."""
        compared, rows = (
            np.array(self.study.counts.compared[: 10 * MOST_COLUMNS]),
            np.arange(len(near.x)),
        )
        theirs, own = (
            self.study.rows.x[near.index[:, :AROUND, None], compared],
            near.x[:, None, compared],
        )
        differing = ((theirs != own) & ~(np.isnan(theirs) & np.isnan(own))).sum(axis=2)
        copy = (differing > 0) & (differing <= max(len(compared) // 10, 1))
        # In a table of few values, many rows differ by one. Here the others must differ widely.
        copy &= np.median(differing, axis=1, keepdims=True) >= max(len(compared) / 2, LEAST_COLUMNS)
        return np.where(copy.any(axis=1), near.index[rows, copy.argmax(axis=1)], -1), near.index[
            rows, (~copy).argmax(axis=1)
        ]

    def share_their_target(self, partner: Partner, queries: int) -> bool:
        """Among the training rows, far more than other neighbours do. Without such pairs there,
        nothing speaks against it."""
        rows, y = self._training(4 * queries), self.study.indicators
        copy, other = partner(self.near(self.study.rows.x[rows], rows))
        if (found := copy >= 0).mean() < SHARE / 10:
            return True
        close, far = (np.square(y[rows] - y[each]).sum(axis=1)[found] for each in (copy, other))
        gain = far - close
        return bool(
            close.sum() <= AGREE * far.sum()
            and gain.sum() > critical_z(PER_TABLE) * np.linalg.norm(gain - gain.mean())
        )

    def on_a_line(self, near: _Near) -> Array:
        """SMOTE (Chawla and others, 2002) puts each new row on the line between two old ones."""
        # Whole numbers are cut off after interpolation, and lie on lines by chance.
        own = (self.study.columns[j] for j in self.columns)
        fine = [at for at, c in enumerate(own) if c.column.kind == "number" and not c.whole]
        steps = (self.z[near.index[:, :AROUND]] - near.z[:, None])[:, :, fine]
        steps *= np.count_nonzero(steps, axis=2, keepdims=True) >= LEAST_COLUMNS - 1
        steps /= np.maximum(np.linalg.norm(steps, axis=2, keepdims=True), 1e-12)
        cosines = np.abs(steps @ steps.transpose(0, 2, 1))
        # Readings on a grid line up too, but at simple fractions of each other's distance.
        ratio = (
            SIMPLE * near.distance[:, :AROUND, None] / near.distance[:, None, :AROUND].clip(1e-12)
        )
        uneven = np.abs(ratio - ratio.round()) > 0.05
        lined = ((cosines > 1 - ON_A_LINE) & uneven & uneven.transpose(0, 2, 1)).any(axis=(1, 2))
        # An interpolated value is new, where a slow sensor repeats its readings.
        new = (self.z[near.index] != near.z[:, None])[:, :, fine].all(axis=1)
        return lined & (new.sum(axis=1) >= LEAST_COLUMNS - 1)

    def is_lopsided(self, queries: int) -> bool:
        """Columns that are functions of each other put the rows of every class on a line."""
        rows = self._training(2 * queries)
        lined, y = self.on_a_line(self.near(self.study.rows.x[rows], rows)), self.study.rows.y[rows]
        shares = [lined[y == k].mean() for k in np.flatnonzero(np.bincount(y) >= FEW)]
        return bool(max(shares, default=0) > max(LOPSIDED * min(shares, default=0), SHARE))

    def _training(self, count: int) -> Array:
        return subsample(len(self.z), count)


def _least(distances: Array) -> Array:
    return np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]


def _shifted_windows(study: Study, columns: list[int]) -> float:
    """The share of runs of values in the test rows that a training row holds in other columns."""
    fine = {study.names[j]: j for j in columns if study.columns[j].distinct >= 5 * MEASURED}
    ordered = [fine[name] for name in study.dataset.header if name in fine][: 10 * MOST_COLUMNS]
    if len(ordered) < 2 * WINDOW:
        return 0
    train, test = study.sides
    asked = test.x[np.ix_(subsample(len(test), QUERIES // 5), np.array(ordered))]
    # In windows, each column holds the values of the others. That is quick to rule out.
    middle = len(ordered) // 2
    if not any(
        np.isin(asked[:, at], train.x[:, ordered[middle]]).mean() > OF_THE_WINDOW
        for at in (0, 1, middle - 1, -1)
    ):
        return 0

    def runs(x: Array) -> Array:
        """By first column and row; 0 where values repeat or are missing."""
        parts = (x[:, at : at + WINDOW] for at in range(len(ordered) - WINDOW + 1))
        return np.array(
            [
                row_hashes(run, range(WINDOW)) * (np.abs(np.diff(run)) > 0).all(axis=1)
                for run in parts
            ]
        )

    theirs, own = runs(asked), runs(train.x[:, ordered])
    found = np.zeros(theirs.shape, bool)
    for at, known in enumerate(own):
        found |= np.isin(theirs, known) & (theirs > 0) & (np.arange(len(theirs)) != at)[:, None]
    return float(found.mean())
