"""Exact counts over every row of the table, a batch at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from featlint.core.runner import Runner
from featlint.data.dataset import Dataset, Rows
from featlint.measurements.bins import Binned, Scale
from featlint.stats import Array
from featlint.stats.jit import compiled

FLOOR_SHARE = 0.1  # a number that sits at its lowest value this often is also a yes-or-no outcome


@dataclass(frozen=True)
class Side:
    """The training rows or the test rows."""

    rows: int
    hashes: list[Array]  # for each of three thirds of the columns, a hash of each row
    groups: Array
    times: Array
    classes: Array  # rows of each


@dataclass(frozen=True)
class Counts:
    by_bin: list[Array]  # for each column, its training rows by bin and class
    floor: float | None  # a numeric target has classes 0 and 1: at this value, and off it
    train: Side
    test: Side


@dataclass(frozen=True)
class _Plan:
    scales: list[Scale]
    classes: int
    floor: float | None
    thirds: list[list[int]]


def count_all_rows(dataset: Dataset, columns: Sequence[Binned], runner: Runner) -> Counts:
    y, floor = dataset.train.y, None
    if not dataset.task.classes:
        spikes = [v for v in (0.0, float(y.min())) if FLOOR_SHARE <= np.mean(y == v) < 1]
        floor = spikes[0] if spikes else None
    # A copy of a row often gets a new identifier, so those take no part in comparing rows.
    telling = [j for j, each in enumerate(columns) if not _names_rows(each)]
    telling.sort(key=lambda j: -columns[j].distinct)
    thirds = [telling[i::3] for i in range(3)] if dataset.summary.test_rows else []
    plan = _Plan([each.scale for each in columns], len(dataset.task.classes) or 2, floor, thirds)
    count = partial(_count, plan)
    found = (
        dataset.full.map(count, runner) if dataset.full else [count(dataset.train, dataset.test)]
    )
    counts, trains, tests = zip(*found, strict=True)
    totals = [np.sum(parts, axis=0) for parts in zip(*counts, strict=True)]
    return Counts(totals, floor, _joined(trains), _joined(tests))


def _names_rows(column: Binned) -> bool:
    if not column.ordered:
        return column.distinct > 0.9 * column.present
    return column.distinct == len(column.values) and column.whole


def _count(plan: _Plan, train: Rows, test: Rows) -> tuple[list[Array], Side, Side]:
    classes = _classes(train, plan)
    counts = [np.zeros((scale.size, plan.classes), np.int32) for scale in plan.scales]
    for scale, values, table in zip(plan.scales, train.x.T, counts, strict=True):
        _tally(scale.codes(values), classes, table)
    return counts, _side(train, plan), _side(test, plan)


def _classes(rows: Rows, plan: _Plan) -> Array:
    return (rows.y != plan.floor).astype(int) if rows.y.dtype.kind == "f" else rows.y


@compiled
def _tally(codes: Array, classes: Array, table: Array) -> None:
    for i in range(len(codes)):
        table[np.uint32(codes[i]), np.uint32(classes[i])] += 1


def _side(rows: Rows, plan: _Plan) -> Side:
    hashes = [_hash(rows, third) for third in plan.thirds]
    groups = np.empty(0, int) if rows.group is None else np.unique(rows.group)
    times = np.empty(0) if rows.time is None else rows.time[~np.isnan(rows.time)]
    return Side(
        len(rows), hashes, groups, times, np.bincount(_classes(rows, plan), None, plan.classes)
    )


def _hash(rows: Rows, columns: list[int]) -> Array:
    total = np.zeros(len(rows), np.uint64)
    for j in columns:
        values = np.require(rows.x[:, j], np.float64, ["C", "W"])
        _mix(total, values, np.uint64(0x9E3779B97F4A7C15 + 2 * j))
    return total


@compiled
def _mix(total: Array, values: Array, factor: np.uint64) -> None:
    bits = values.view(np.uint64)
    for i in range(len(total)):
        # Zero has two bit patterns, and NaN has many.
        own = bits[i] if abs(values[i]) > 0 else np.uint64(values[i] != 0)
        mixed = total[i] ^ own
        total[i] = (mixed ^ (mixed >> np.uint64(31))) * factor


def _joined(sides: Sequence[Side]) -> Side:
    return Side(
        sum(side.rows for side in sides),
        [np.concatenate(parts) for parts in zip(*(side.hashes for side in sides), strict=True)],
        np.unique(np.concatenate([side.groups for side in sides])),
        np.concatenate([side.times for side in sides]),
        np.sum([side.classes for side in sides], axis=0),
    )
