"""A window over the target that holds its row's own value or later ones, and a lead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.measurements.orderings import Ordering, orderings
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import standardised, subsample

BACK, AHEAD = 200, 100  # the longest reach, in rows of a series
ROWS, MOST_COLUMNS = 2000, 200
MOVES_WITH = 0.2  # the correlation between a column's changes and the target's, to be tried
ALIKE = 0.9  # of the highest correlation
LEAST_ROWS = 30
EXACT, MOST = 0.03, 0.9  # the error allowed, of the target's own effect; the rows that meet it


@dataclass(frozen=True)
class Window:
    first: int | None  # rows from its own; None if it starts with the series
    last: int
    share: float  # of the rows checked
    time: str | None  # None for the file's order
    group: str | None


def windows_of_the_target(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    """From row to row, a moving sum or mean gains one target and loses another; an expanding or
    exponential mean moves towards one. That is exact, which no honest driver is."""
    known = study.columns
    numbers = [j for j in columns if known[j].column.kind == "number" and known[j].distinct > 2]
    numbers = sorted(numbers, key=lambda j: study.relevance[j].p)[:MOST_COLUMNS]
    if len(study.task.classes) > 2:
        return
    dated = False
    for order in orderings(study) if numbers else ():
        series, dated = _Series(study, order), dated or order.time is not None
        for j, window in series.windows(numbers):
            # A file may list its newest rows first, and then a lag looks like a lead.
            certain = order.time is not None or window.first is None or window.first <= 0
            if certain or not dated:
                numbers = [each for each in numbers if each != j]
                names = study.named([j])
                yield Leak(features=names, mechanism="window", certain=certain, proof=window)


class _Series:
    """Test rows keep their places, so that a window has its length. Their targets are not read."""

    def __init__(self, study: Study, order: Ordering) -> None:
        self.study, self.order = study, order
        self.y = np.append(study.rows.y, np.full(len(study.dataset.test), np.nan))[order.rows]
        self.step = np.arange(len(self.y)) - np.searchsorted(order.series, order.series)
        rows = np.flatnonzero(self.step >= 2)
        self.rows = rows[subsample(len(rows), ROWS)]

    def targets(self, offsets: Array) -> Array:
        """By row and offset; NaN outside the row's own series."""
        places, series = self.rows[:, None] + offsets, self.order.series
        inside = np.clip(places, 0, len(self.y) - 1)
        own = (places == inside) & (series[inside] == series[self.rows, None])
        return np.where(own, self.y[inside], np.nan)

    def values(self, columns: list[int], offset: int) -> Array:
        at, (train, test) = self.order.rows[self.rows + offset], self.study.sides
        x, own = np.empty((len(at), len(columns))), at < len(train)
        x[own] = train.x[np.ix_(at[own], np.array(columns, int))]
        x[~own] = test.x[np.ix_(at[~own] - len(train), np.array(columns, int))]
        return x

    def windows(self, columns: list[int]) -> Iterator[tuple[int, Window]]:
        if len(self.rows) < LEAST_ROWS:
            return
        reach, count = int(self.step.max()), self.step[self.rows, None] + 1
        offsets = np.arange(-min(BACK, reach) - 1, min(AHEAD, reach) + 1)
        moves = standardised(np.diff(self.targets(offsets), axis=1).astype(np.float32))
        now, before, earlier = (self.values(columns, k) for k in (0, -1, -2))
        # Second differences show a window's two ends, and first differences a lead.
        changes = np.array([now - 2 * before + earlier, now - before, (now - before) * count])
        r = [moves.T @ standardised(each).astype(np.float32) / len(moves) for each in changes]
        for i, j in enumerate(columns):
            peaks = (each[:, i] for each in r if _has_one_peak(each[:, i]))
            ends = {tuple(offsets[1:][[e.argmax(), e.argmin()]].tolist()) for e in peaks}
            tries = (self._exact(now[:, i], before[:, i], *e) for e in sorted(ends) if e[0] >= 0)
            # The row's own target alone is a copy, and is judged as one.
            if (found := next(filter(None, tries), None)) and (found.first, found.last) != (0, 0):
                yield j, found

    def _exact(self, now: Array, before: Array, gained: int, lost: int) -> Window | None:
        (new, old), change = self.targets(np.array([gained, lost])).T, now - before
        forms: list[tuple[int | None, Array, list[Array]]] = [
            (gained, now, [new]),
            (None, change, [new, before]),
            (None, change * (self.step[self.rows] + 1), [new, before]),
            (lost + 1, change, [(new - old) * (lost < gained)]),
        ]
        for first, outcome, terms in forms:
            if (share := _share_fitted(outcome, terms)) >= MOST:
                return Window(first, gained, share, self.order.time, self.order.group)
        return None


def _has_one_peak(r: Array) -> bool:
    """A target that only cycles fits every period alike, and so any counter of cycles."""
    return bool(r.max() > MOVES_WITH and np.count_nonzero(r > ALIKE * r.max()) == 1)


def _share_fitted(outcome: Array, terms: list[Array]) -> float:
    """Of the rows that a linear fit gives exactly, if it rises with the first term."""
    design = np.column_stack([*terms, np.ones(len(outcome))])
    full = np.isfinite(design).all(axis=1) & np.isfinite(outcome)
    design, outcome = design[full], outcome[full]
    if len(outcome) < LEAST_ROWS:
        return 0
    unusual = design[:, 0] != np.median(design[:, 0])  # zeros alone would fit a rare class
    if unusual.sum() < LEAST_ROWS / 2:
        return 0
    error = np.zeros(len(outcome))
    for _ in range(3):  # a series' first rows follow other rules, so the worst are left out
        keep = np.zeros(len(error), bool)
        for side in (each for each in (unusual, ~unusual) if each.any()):
            keep |= side & (error <= np.quantile(error[side], MOST))
        fit = np.linalg.lstsq(design[keep], outcome[keep], rcond=None)[0]
        error = np.abs(design @ fit - outcome)
    allowed = EXACT * fit[0] * design[:, 0].std()
    if allowed <= 1e-9 * np.abs(outcome).max():
        return 0
    return float(min(np.mean(error <= allowed), np.mean(error[unusual] <= allowed)))
