"""A table, split and sampled: a numeric matrix for measuring, beside the rows as stored."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from featlint.core.result import DataSummary, Kind
from featlint.core.runner import Runner
from featlint.data.others import Untyped
from featlint.data.task import Task
from featlint.data.values.cells import Coder
from featlint.stats import Array


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind  # a boolean is a number
    levels: Sequence[str] = ()  # a category's labels, by code, in order of first appearance

    @staticmethod
    def of(name: str, coder: Coder) -> Column:
        levels = () if coder.levels is None else tuple(coder.levels.to_pylist())
        return Column(name, coder.kind, levels)


@dataclass(frozen=True)
class Rows:
    """In `x`, a missing value is NaN, a date is days since 1970, and a category is its code."""

    x: Array  # float64, rows by columns, column-major
    y: Array  # class codes (int64) or values (float64)
    weight: Array | None = None  # the user's weights, times those that undo sampling
    group: Array | None = None  # int64 codes
    time: Array | None = None  # float64
    stored: pd.DataFrame | None = None  # the same columns for the user's model, if there is one
    position: Array | None = None  # in the file, followed by any test file

    def __len__(self) -> int:
        return len(self.y)

    def take(self, index: Array) -> Rows:
        optional = (self.weight, self.group, self.time, self.position)
        weight, group, time, position = (None if each is None else each[index] for each in optional)
        stored = None if self.stored is None else self.stored.iloc[index]
        x = np.take(self.x.T, index, axis=1).T
        return Rows(x, self.y[index], weight, group, time, stored, position)

    def shares(self, index: Array | slice = slice(None)) -> Array:
        """These rows' weights, scaled to sum to one."""
        weight = (np.ones(len(self)) if self.weight is None else self.weight)[index]
        return weight / weight.sum() if weight.any() else np.full(len(weight), 1 / len(weight))


class FullTable(Protocol):
    def map(self, work: Callable[[Rows, Rows], Any], runner: Runner) -> list[Any]:
        """Apply `work`, which must pickle, to the training and test rows of each batch."""


@dataclass(frozen=True)
class Dataset:
    # Usable candidates, and any other column that `features` lists. They are ordered by their
    # training values, so that no result depends on the file's order or on names.
    columns: Sequence[Column]
    task: Task
    train: Rows  # in file order: all of the training rows, or a seeded sample
    test: Rows
    summary: DataSummary
    header: Sequence[str]  # every column name, in file order
    full: FullTable | None = None  # if the rows above are a sample
    sampling_weights: Array | None = None  # by class: undoes the favour shown to rare ones
    groups: Any = ()  # an Arrow array of the labels of `Rows.group`
    time_is_date: bool = False
    horizon: float = 0  # in the unit of `Rows.time`
    gap: float = 0  # that folds by time leave: the longer of `split.gap` and the horizon
    given_split: bool = False  # the user's own column or files say which rows are held out
    # By column: how its training cells are spelt, where `x` does not show that.
    hidden: Mapping[int, tuple[Column, Array]] = field(default_factory=dict)
    spelling: Mapping[str, str] = field(default_factory=dict)  # stored names in another letter case
    roles: Mapping[str, str] = field(default_factory=dict)  # the columns of `time` and the like
    coders: Mapping[str, Coder] = field(default_factory=dict)  # of `columns`
    # The columns that are not measured, for the sampled rows at these positions.
    others: Untyped | None = None
    positions: Array | None = None
    unlabelled: Untyped | None = None  # a sample of the rows that have no target

    def of(self, train: Rows) -> Dataset:
        """With these training rows, and no others."""
        gone: dict[str, Any] = {"full": None, "hidden": {}, "others": None, "unlabelled": None}
        return replace(self, train=train, test=train.take(np.arange(0)), **gone)

    def other(self, name: str, rows: Rows) -> tuple[Column, Array]:
        """One of `others`, on these rows."""
        assert self.others and self.positions is not None and rows.position is not None
        coder, order = self.others.lenient_coder(name), np.argsort(self.positions)
        at = order[np.searchsorted(self.positions, rows.position, sorter=order)]
        return Column.of(name, coder), self.others.values(name, coder)[at]
