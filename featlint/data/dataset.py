"""A table as the measurements see it: one numeric matrix, split and sampled."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from featlint.core.result import DataSummary, Kind, Task

Array = NDArray[Any]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind  # a boolean is a number
    levels: Sequence[str] = ()  # a category's labels, by code, in order of first appearance


@dataclass(frozen=True)
class Target:
    name: str
    task: Task
    # By code. Binary: negative, positive. Multiclass: in order of first appearance in training.
    classes: Sequence[str] = ()


@dataclass(frozen=True)
class Rows:
    """Rows in file order. In `x`, a gap is NaN, a date is days since 1970, a category its code."""

    x: Array  # float64, rows by columns, column-major
    y: Array  # class codes (int64) or values (float64)
    weight: Array | None = None  # the user's weights, times those that undo sampling
    group: Array | None = None  # int64 codes
    time: Array | None = None  # float64

    def __len__(self) -> int:
        return len(self.y)

    def take(self, index: Array) -> Rows:
        def part(values: Array | None) -> Array | None:
            return None if values is None else values[index]

        x = np.take(self.x.T, index, axis=1).T
        return Rows(x, self.y[index], part(self.weight), part(self.group), part(self.time))


# Reads one slice of the whole table as (training rows, test rows). It pickles, and is small
# unless the table came from memory.
Partition = Callable[[], tuple[Rows, Rows]]
MOST_BLOCKS_AT_ONCE = 4  # bounds memory on a machine with many cores


@dataclass(frozen=True)
class Dataset:
    # Usable candidates, and any other column that `features` lists. They are ordered by their
    # training values, so that no result depends on the file's order or on names.
    columns: Sequence[Column]
    target: Target
    train: Rows  # all of the training rows, or a seeded sample
    test: Rows
    partitions: Sequence[Partition]  # together they hold every row, for exact counts
    summary: DataSummary
    header: Sequence[str]  # every column name, in file order
    groups: Sequence[str] = ()  # the labels of `Rows.group`
    time_is_date: bool = False
