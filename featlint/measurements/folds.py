"""Which rows are independent, and folds inside the training rows that are cut as the split is."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold

from featlint.config.schema import Split
from featlint.core.errors import TooLittleData
from featlint.data.dataset import Dataset, Rows
from featlint.measurements.bins import Binned
from featlint.stats import Array
from featlint.stats.arrays import numbered
from featlint.stats.dependence import Dependence, periods

MIN_ROWS, MIN_CLASS = 30, 5
MANY_ROWS = 10_000  # from here on four folds are as good as five, and cheaper
# Equal rows are copies, and not just the same kind of case, if the table has more than this many
# columns, or two with this many values.
MANY_COLUMNS, MANY_VALUES = 10, 100
COMPARED = 16  # the most varied columns, by which rows are told apart
DISTINCT = (0.1, 0.99)  # fewer distinct rows are kinds of case; with more, copies hardly matter
MANY_GROUPS = 30  # from here on, folds by group are about alike
Kind = Literal["random", "group", "time"]


@dataclass(frozen=True)
class Folds:
    """Arrays with a value for each held-out row follow the order of `scored`."""

    kind: Kind
    rows: Rows  # the training rows
    fitted: list[Array]
    held: list[Rows]
    scored: Array  # positions in the training rows, fold after fold
    fold: Array
    y: Array
    weight: Array  # sums to one
    dependence: Dependence

    @staticmethod
    def of(
        kind: Kind, rows: Rows, dependence: Dependence, pairs: Sequence[tuple[Array, Array]]
    ) -> "Folds":
        """From each fold's fitted and held-out positions in `rows`."""
        fitted, held = map(list, zip(*pairs, strict=True))
        scored, fold = np.concatenate(held), np.repeat(np.arange(len(held)), list(map(len, held)))
        if np.ptp(y := rows.y[scored]) == 0:
            raise TooLittleData("the target does not vary in the rows that can be held out")
        taken = [rows.take(part) for part in held]
        return Folds(
            kind, rows, fitted, taken, scored, fold, y, rows.shares(scored), dependence.take(scored)
        )

    def thinned(self, most: int, classes: bool) -> tuple["Folds", Array]:
        """With about `most` held-out rows, and which those are. Rare classes keep more of theirs,
        and count for less."""
        chance = np.full(len(self.y), most / len(self.y))
        if classes:
            counts = np.bincount(self.y)
            chance = np.clip(most / 2 / np.count_nonzero(counts) / counts[self.y], chance, 1)
        kept = np.random.default_rng(0).random(len(chance)) < chance
        kept[np.unique(self.fold, return_index=True)[1]] = True  # no fold is left empty
        parts = (self.scored[kept & (self.fold == k)] for k in range(len(self.held)))
        pairs = list(zip(self.fitted, parts, strict=True))
        weight, rows = (self.weight / chance)[kept], np.flatnonzero(kept)
        fewer = Folds.of(self.kind, self.rows, Dependence.none(len(self.rows)), pairs)
        return replace(
            fewer, weight=weight / weight.sum(), dependence=self.dependence.take(rows)
        ), rows

    @property
    def alike(self) -> bool:
        """Whether the folds are samples of one population, and so may be pooled."""
        return self.kind == "random" or (
            self.kind == "group" and self.dependence.count >= MANY_GROUPS
        )

    def __str__(self) -> str:
        how = {"random": "random folds", "group": "folds by group", "time": "folds forward in time"}
        return f"{len(self.held)} {how[self.kind]}"


def require_enough(dataset: Dataset) -> None:
    rows = dataset.train
    if len(rows) < MIN_ROWS:
        raise TooLittleData(f"there are {len(rows)} training rows, and it takes {MIN_ROWS}")
    if not dataset.task.classes:
        if np.ptp(rows.y) == 0:
            raise TooLittleData("the target does not vary in the training rows")
    elif (np.bincount(rows.y) >= MIN_CLASS).sum() < 2:
        raise TooLittleData(f"no two classes have {MIN_CLASS} training rows each")


def follows_time(dataset: Dataset, split: Split) -> bool:
    train, test = dataset.train.time, dataset.test.time
    if split.method in ("column", "files") and train is not None and test is not None:
        train, test = train[~np.isnan(train)], test[~np.isnan(test)]
        return len(train) > 0 and len(test) > 0 and bool(np.median(test) >= train.max())
    return split.method == "time"


def dependence_of(rows: Rows, columns: Sequence[Binned], by_time: bool) -> Dependence:
    """Time, if the split follows it; else groups; else time; else copies of a row, as groups."""
    if rows.time is not None and (by_time or rows.group is None):
        return Dependence("time", numbered(rows.time))
    if rows.group is not None:
        return Dependence("groups", numbered(rows.group))
    varied = sorted(range(len(columns)), key=lambda j: -columns[j].distinct)[:COMPARED]
    if len(varied) > MANY_COLUMNS or sum(columns[j].distinct > MANY_VALUES for j in varied) >= 2:
        salts = np.random.default_rng(0).integers(2**62, size=len(varied))
        codes = np.column_stack([columns[j].scale.codes(rows.x[:, j]) for j in varied])
        copies = Dependence("groups", numbered(codes @ salts))
        if DISTINCT[0] * len(rows) < copies.count < DISTINCT[1] * len(rows):
            return copies
    return Dependence.none(len(rows))


def cut(dataset: Dataset, split: Split, dependence: Dependence, *, forward: bool = True) -> Folds:
    """Unless `forward`, each period is scored by a model of all the others, later ones too."""
    require_enough(dataset)
    rows = dataset.train
    count = split.folds if split.method == "cv" else 4 if len(rows) >= MANY_ROWS else 5
    kind: Kind = "random" if rows.group is None else "group"
    if rows.time is not None and follows_time(dataset, split):
        kind, period = "time", periods(rows.time, count + 1)
        pairs = []
        for held in (period == k for k in range(period.max() + 1)):
            start, end = np.min(rows.time[held]), np.max(rows.time[held])
            fitted = ~held & (rows.time + dataset.gap - 1e-9 < start)
            fitted |= ~held & ~(rows.time - dataset.gap + 1e-9 <= end) & (not forward)
            pairs += [(np.flatnonzero(fitted), np.flatnonzero(held))] if fitted.any() else []
    elif rows.group is not None:
        pairs = by_group(rows.group, count, split.seed)
    else:
        stratified = dataset.task.classes and np.bincount(rows.y).max() >= count
        splitter = (StratifiedKFold if stratified else KFold)(
            count, shuffle=True, random_state=split.seed
        )
        with warnings.catch_warnings(action="ignore"):  # that a class is smaller than `count`
            pairs = list(splitter.split(rows.y, rows.y))
    if not pairs:
        span = "within the gap or horizon" if dataset.gap else f"of one {kind}"
        raise TooLittleData(f"the training rows are all {span}, so none can be held out")
    return Folds.of(kind, rows, dependence, pairs)


def by_group(group: Array, count: int, seed: int) -> list[tuple[Array, Array]]:
    codes = numbered(group)
    shuffled = np.random.default_rng(seed).permutation(codes.max() + 1)[codes]
    count = min(count, codes.max() + 1)
    return list(GroupKFold(count).split(codes, groups=shuffled)) if count > 1 else []
