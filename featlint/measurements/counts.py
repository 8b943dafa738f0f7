"""Exact counts over every row of the table, a batch at a time."""

from collections.abc import Collection, Iterable, Sequence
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
    moments: Array  # a hash of each pair of group and time
    classes: Array  # rows of each
    labels: Array  # each row's class


@dataclass(frozen=True)
class Counts:
    by_bin: list[Array]  # for each column, its training rows by bin and class
    test_by_bin: list[Array]
    floor: float | None  # a numeric target has classes 0 and 1: at this value, and off it
    train: Side
    test: Side
    compared: list[int]  # the columns that the hashes cover


@dataclass(frozen=True)
class _Plan:
    scales: list[Scale]
    classes: int
    floor: float | None
    thirds: list[list[int]]
    moments: bool


def count_all_rows(
    dataset: Dataset, columns: Sequence[Binned], listed: Collection[str], runner: Runner
) -> Counts:
    y, floor = dataset.train.y, None
    if not dataset.task.classes:
        spikes = [v for v in (0.0, float(y.min())) if FLOOR_SHARE <= np.mean(y == v) < 1]
        floor = spikes[0] if spikes else None
    # A copy of a row often gets a new identifier, so those take no part in comparing rows.
    telling = [j for j, each in enumerate(columns) if each.name in listed and not _names_rows(each)]
    telling.sort(key=lambda j: -columns[j].distinct)
    thirds = [telling[i::3] for i in range(3)] if dataset.summary.test_rows else []
    plan = _Plan(
        [each.scale for each in columns],
        len(dataset.task.classes) or 2,
        floor,
        thirds,
        dataset.given_split,
    )
    count = partial(_count, plan)
    found = (
        dataset.full.map(count, runner) if dataset.full else [count(dataset.train, dataset.test)]
    )
    *tables, trains, tests = zip(*found, strict=True)
    own, others = ([np.sum(parts, axis=0) for parts in zip(*each, strict=True)] for each in tables)
    return Counts(
        own, [each[:, 0] for each in others], floor, _joined(trains), _joined(tests), telling
    )


def _names_rows(column: Binned) -> bool:
    if not column.ordered:
        return column.distinct > 0.9 * column.present
    return column.distinct == len(column.values) and column.whole


def _count(plan: _Plan, train: Rows, test: Rows) -> tuple[list[Array], list[Array], Side, Side]:
    classes = _classes(train, plan)
    counts = [np.zeros((scale.size, plan.classes), np.int32) for scale in plan.scales]
    others = [np.zeros((scale.size, 1), np.int32) for scale in plan.scales]
    for scale, values, table in zip(plan.scales, train.x.T, counts, strict=True):
        _tally(scale.codes(values), classes, table)
    for scale, values, table in zip(plan.scales, test.x.T, others, strict=True):
        _tally(scale.codes(values), np.zeros(len(test), int), table)
    return counts, others, _side(train, plan), _side(test, plan)


def _classes(rows: Rows, plan: _Plan) -> Array:
    return (rows.y != plan.floor).astype(int) if rows.y.dtype.kind == "f" else rows.y


@compiled
def _tally(codes: Array, classes: Array, table: Array) -> None:
    for i in range(len(codes)):
        table[np.uint32(codes[i]), np.uint32(classes[i])] += 1


def _side(rows: Rows, plan: _Plan) -> Side:
    hashes = [row_hashes(rows.x, third) for third in plan.thirds]
    groups = np.empty(0, int) if rows.group is None else np.unique(rows.group)
    times = np.empty(0) if rows.time is None else rows.time[~np.isnan(rows.time)]
    labels = _classes(rows, plan).astype(np.int8)
    moments = np.empty(0, np.uint64)
    if plan.moments and rows.group is not None and rows.time is not None:
        moments = row_hashes(np.column_stack([rows.group, rows.time]), range(2))[
            ~np.isnan(rows.time)
        ]
    return Side(
        len(rows), hashes, groups, times, moments, np.bincount(labels, None, plan.classes), labels
    )


def row_hashes(x: Array, columns: Iterable[int]) -> Array:
    total = np.zeros(len(x), np.uint64)
    for j in columns:
        _mix(
            total,
            np.require(x[:, j], np.float64, ["C", "W"]),
            np.uint64(0x9E3779B97F4A7C15 + 2 * j),
        )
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
        np.concatenate([side.moments for side in sides]),
        np.sum([side.classes for side in sides], axis=0),
        np.concatenate([side.labels for side in sides]),
    )
