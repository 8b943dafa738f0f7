"""The table that the unchanged sources give, and how its rows relate to theirs and to `data`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.text import listed
from featlint.data.dataset import Dataset
from featlint.data.keys import Keys
from featlint.data.others import Untyped
from featlint.data.values.cells import storage
from featlint.replay.inputs import Input
from featlint.stats import Array
from featlint.stats.arrays import correlation, numbered

# A sum in another order differs by less than this: of the column's spread, and of the value.
OF_SPREAD, OF_VALUE = 1e-5, 1e-6
FINE = 0.01  # a step of rounding, as a share of the spread
ROUNDING = 1e-3  # of its spread: how far `data` may differ, as when it was saved with few digits
STRAYS = 0.01  # the share of rows that may differ between two builds, or from `data`


@dataclass(frozen=True)
class Target:
    """The column of a source that the target is, perhaps renamed or recoded."""

    source: str
    column: str
    row: Array  # for each of the source's rows, that of the table, or -1


class Baseline:
    def __init__(self, config: Config, dataset: Dataset, first: Untyped, second: Untyped) -> None:
        settings, where = config.settings, config.where("build")
        self.key, self.target, self.clock = config.build.key, settings.target, settings.time
        roles = [name for name in (*self.key, self.target, self.clock) if name]
        if absent := [name for name in roles if name not in first.names]:
            raise InputError(f"The build's table lacks {listed(absent)}.", where)
        if not len(first):
            raise InputError("The build's table has no rows.", where)
        self.keys, self.rows = Keys(first, self.key, "the build's table", where), len(first)
        watched = (*(column.name for column in dataset.columns), *dataset.roles.values())
        self.coders = {
            n: first.lenient_coder(n) for n in dict.fromkeys(watched) if n in first.names
        }
        self.values = {name: first.values(name, coder) for name, coder in self.coders.items()}
        self.time = self.values[self.clock] if self.clock else None
        self._allowed = {name: _allowed(values) for name, values in self.values.items()}
        rows, again = self.aligned(second)
        self.unsteady = {name: np.zeros(self.rows, bool) for name in self.values}
        for name, values in again.items():
            self.unsteady[name][rows] = self.differs(name, rows, values)

        assert dataset.others is not None and dataset.positions is not None
        own = self.keys.find(dataset.others)  # in the order of the training and then the test rows
        self._own, self.test = own, np.zeros(self.rows, bool)
        self.train = np.zeros(self.rows, bool)
        for flags, found in zip(
            (self.train, self.test), np.split(own, [len(dataset.train)]), strict=True
        ):
            flags[found[found >= 0]] = True
        self.mismatched = {
            column.name: _mismatch(dataset, j, first, own)
            for j, column in enumerate(dataset.columns)
            if column.name in self.values
        }

    @property
    def matched(self) -> float:
        """The share of the rows of `data` that the build gives."""
        return float(np.mean(self._own >= 0))

    def is_steady(self, name: str) -> bool:
        return bool(self.unsteady[name].mean() <= STRAYS)

    def aligned(self, other: Untyped) -> tuple[Array, dict[str, Array]]:
        """The rows that another build has too, and its values for them."""
        if not len(other) or not set(self.key).issubset(other.names):
            return np.empty(0, int), {}
        rows = self.keys.find(other)
        rows, first = np.unique(rows, return_index=True)
        names = (name for name in self.coders if name in other.names)
        return rows[rows >= 0], {n: other.like(n, self.coders[n])[first[rows >= 0]] for n in names}

    def differs(self, name: str, rows: Array, values: Array) -> Array:
        number = self.coders[name].kind == "number"
        allowed = OF_VALUE * number, self._allowed[name] * number + 1e-10
        return ~np.isclose(values, self.values[name][rows], *allowed, equal_nan=True)

    def rows_of(self, source: Input) -> Array | None:
        """For each of its rows, the table's row with that key. Its own `time` may be the key's."""
        cells, names = source.cells, source.rows.column_names
        if self.clock in self.key and self.clock not in names and source.spec.time:
            renamed = [self.clock if name == source.spec.time else name for name in names]
            cells = Untyped([source.rows.rename_columns(renamed)], cells.config, cells.separator)
        return self.keys.find(cells) if set(self.key).issubset(cells.names) else None

    def targets(self, inputs: Sequence[Input]) -> list[Target]:
        found = []
        for source in inputs:
            if (row := self.rows_of(source)) is None:
                continue
            y, cells = self.values[self.target][row[row >= 0]], source.cells
            names = [n for n in cells.names if n not in (*self.key, *source.clocks)]
            names = [n for n in names if storage(source.rows.schema.field(n).type) != "other"]
            for name in [self.target] if self.target in names else names:
                x = cells.values(name, cells.lenient_coder(name))[row >= 0]
                if _is_recoded(x[~np.isnan(y)], y[~np.isnan(y)]):
                    found.append(Target(source.name, name, row))
                    break
        return found


def _allowed(values: Array) -> float:
    """If a fine amount is rounded, such noise can also tip it over by one step."""
    spread, filled = _spread(values), values[~np.isnan(values)][:1000]
    step = next((10.0**-k for k in range(7) if np.allclose(filled.round(k), filled, 1e-12, 0)), 0)
    return max(OF_SPREAD * spread, 1.01 * step * (step < 1 and step <= FINE * spread))


def _spread(values: Array) -> float:
    filled = values[~np.isnan(values)]
    return float(np.ptp(np.quantile(filled, [0.05, 0.95])) or np.ptp(filled)) if len(filled) else 0


def _mismatch(dataset: Dataset, j: int, built: Untyped, own: Array) -> float:
    """The share of the rows of `data` in which the build gives another value."""
    column = dataset.columns[j]
    stored = np.append(dataset.train.x[:, j], dataset.test.x[:, j])[own >= 0]
    values = built.like(column.name, dataset.coders[column.name])[own[own >= 0]]
    allowed = ROUNDING * _spread(stored) if column.kind == "number" else 2e-5  # two seconds
    same = np.isclose(values, stored, OF_VALUE * (column.kind == "number"), allowed, equal_nan=True)
    return float(np.sum(~same) / max(len(same), 1))


def _is_recoded(x: Array, y: Array) -> bool:
    """Whether each gives the other: label for label, or along a monotone curve."""
    if len(y) < 2 or np.isnan(x).any() or not np.ptp(y):
        return False
    a, b = numbered(x), numbered(y)
    if b.max() < len(b) / 10:
        return bool(a.max() == b.max() == len(np.unique(a * len(a) + b)) - 1)
    return abs(correlation(a.astype(float), b.astype(float))) > 1 - 1e-6
