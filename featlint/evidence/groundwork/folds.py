"""Folds inside the training rows, cut the way the user's split is."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from featlint.config.schema import Split
from featlint.core.errors import TooLittleData
from featlint.data.dataset import Array, Dataset, Rows

MIN_ROWS, MIN_CLASS = 30, 5
MANY_ROWS = 10_000  # from here on four folds are as good as five, and cheaper
TIME_UNITS = 40  # neighbours in time are alike, so intervals count blocks of time, not rows


@dataclass(frozen=True)
class Folds:
    """Arrays with a value for each held-out row follow the order of `scored`."""

    kind: Literal["random", "group", "time"]
    fitted: list[Array]
    held: list[Rows]
    scored: Array  # positions in the training rows, fold after fold
    fold: Array
    y: Array
    weight: Array  # sums to one
    units: Array | None

    def __str__(self) -> str:
        how = {"random": "random folds", "group": "folds by group", "time": "folds forward in time"}
        return f"{len(self.held)} {how[self.kind]}"


def require_enough(dataset: Dataset) -> None:
    rows = dataset.train
    if len(rows) < MIN_ROWS:
        raise TooLittleData(f"there are {len(rows)} training rows, and it takes {MIN_ROWS}")
    if dataset.target.task == "regression":
        if rows.y.min() == rows.y.max():
            raise TooLittleData("the target does not vary in the training rows")
    elif (np.bincount(rows.y) >= MIN_CLASS).sum() < 2:
        raise TooLittleData(f"no two classes have {MIN_CLASS} training rows each")


def cut(dataset: Dataset, split: Split, *, forward: bool = True) -> Folds:
    """Unless `forward`, each period is scored by a model of all the others, later ones too."""
    require_enough(dataset)
    rows = dataset.train
    count = split.folds if split.method == "cv" else 4 if len(rows) >= MANY_ROWS else 5
    rng = np.random.default_rng(split.seed)
    kind: Literal["random", "group", "time"]
    if rows.time is not None and _follows_time(dataset, split):
        kind, fold, units = "time", periods(rows.time, count + 1), periods(rows.time, TIME_UNITS)
    elif rows.group is not None:
        kind, fold, units = "group", _by_group(rows.group, count, rng), rows.group
    else:
        kind, fold, units = "random", _at_random(rows.y, count, rng), None
    labels = np.unique(fold)
    if len(labels) < 2:
        raise TooLittleData(f"the training rows are all of one {kind}, so none can be held out")
    forward = forward and kind == "time"
    labels = labels[1:] if forward else labels
    fitted = [np.flatnonzero(fold < k if forward else fold != k) for k in labels]
    held = [np.flatnonzero(fold == k) for k in labels]
    if units is not None:  # keep each unit's rows together, for the jackknife
        held = [part[np.argsort(units[part], kind="stable")] for part in held]
    scored = np.concatenate(held)
    if rows.y[scored].min() == rows.y[scored].max():
        raise TooLittleData("the target does not vary in the rows that can be held out")
    return Folds(
        kind,
        fitted,
        [rows.take(part) for part in held],
        scored,
        np.repeat(np.arange(len(held)), [len(part) for part in held]),
        rows.y[scored],
        shares(rows, scored),
        None if units is None else np.unique(units[scored], return_inverse=True)[1],
    )


def shares(rows: Rows, index: Array) -> Array:
    """These rows' weights, scaled to sum to one."""
    weight = np.ones(len(index)) if rows.weight is None else rows.weight[index]
    return weight / weight.sum()


def periods(time: Array, count: int) -> Array:
    """Number about equal runs of time from 0, never splitting one moment."""
    moments, inverse, sizes = np.unique(time, return_inverse=True, return_counts=True)
    middle = (np.cumsum(sizes) - sizes / 2) / len(time)
    return inverse if len(moments) <= count else (middle * count).astype(int)[inverse]


def _follows_time(dataset: Dataset, split: Split) -> bool:
    train, test = dataset.train.time, dataset.test.time
    if split.method in ("column", "files") and train is not None and test is not None:
        train, test = train[~np.isnan(train)], test[~np.isnan(test)]
        return len(train) > 0 and len(test) > 0 and bool(np.median(test) >= train.max())
    return split.method == "time"


def _at_random(y: Array, count: int, rng: np.random.Generator) -> Array:
    order = rng.permutation(len(y))
    if y.dtype.kind != "f":
        # Deal each class in turn. Classes go by first row, so their spelling does not matter.
        _, first, inverse = np.unique(y, return_index=True, return_inverse=True)
        order = order[np.argsort(first[inverse][order], kind="stable")]
    fold = np.empty(len(y), int)
    fold[order] = np.arange(len(y)) % count
    return fold


def _by_group(group: Array, count: int, rng: np.random.Generator) -> Array:
    _, first, inverse, sizes = np.unique(
        group, return_index=True, return_inverse=True, return_counts=True
    )
    order = rng.permutation(np.argsort(first))
    fold, filled = np.empty(len(sizes), int), [0] * count
    for each in order[np.argsort(-sizes[order], kind="stable")]:
        fold[each] = emptiest = filled.index(min(filled))
        filled[emptiest] += int(sizes[each])
    return fold[inverse]
