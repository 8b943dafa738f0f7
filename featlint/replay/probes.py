"""The changes that are made to the sources. Each hides something that some rows may not know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from featlint.data.values.cells import labels, storage
from featlint.replay.baseline import Baseline, Target
from featlint.replay.inputs import Input
from featlint.stats import Array

Kind = Literal["delete", "scramble", "targets"]
Whom = Literal["later", "test", "some", "one"]
SEED = 7_654_321  # not one that the user's own code or data is likely to have drawn from


@dataclass(frozen=True)
class Probe:
    kind: Kind
    whom: Whom = "later"
    cutoff: float = np.nan  # for `later`
    rows: Array | None = None  # for the others: flags the table's rows that are changed
    source: str | None = None  # None for all
    columns: tuple[str, ...] = ()  # none for all
    controls: Array | None = None  # for `some`: rows that were drawn alike, and left as they are


class Changer:
    """Values are only moved between rows or blanked, so each keeps its type and its range."""

    def __init__(
        self,
        inputs: Sequence[Input],
        baseline: Baseline,
        horizon: float,
        margin: float,
        roles: Sequence[str],
    ) -> None:
        self.inputs, self.horizon, self.margin = inputs, horizon, margin
        self.time, self.targets = baseline.time, baseline.targets(inputs)
        self.rows = {each.name: baseline.rows_of(each) for each in inputs}
        fixed = {*baseline.key, *roles}
        self.free = {each.name: self._free(each, fixed) for each in inputs}

    def _free(self, source: Input, fixed: set[str]) -> list[str]:
        """The columns that may be scrambled: not keys, clocks or the target."""
        fixed = fixed.union(
            source.clocks, (t.column for t in self.targets if t.source == source.name)
        )
        schema, free = source.rows.schema, []
        moments = None if source.time is None else np.unique(source.time, return_inverse=True)[1]
        for name in (
            n for n in schema.names if n not in fixed and storage(schema.field(n).type) != "other"
        ):
            if pa.types.is_floating(schema.field(name).type) or name in source.known_at:
                free.append(name)
                continue
            codes = labels(source.rows[name])[0].astype(np.int64)
            # An identifier may be joined on, and so may a column that is unique at each moment.
            per_moment = moments is not None and moments.max() < len(codes) / 2
            pairs = (
                codes * (moments.max() + 1) + moments
                if moments is not None and per_moment
                else codes
            )
            if len(np.unique(pairs)) < len(codes):
                free.append(name)
        return free

    def tables(self, probe: Probe | None, seed: int = 0) -> dict[str, pa.Table]:
        random = np.random.default_rng([SEED, seed])
        return {
            each.name: self._changed(each, probe, random)
            if probe and probe.source in (None, each.name)
            else each.rows
            for each in self.inputs
        }

    def _changed(self, source: Input, probe: Probe, random: np.random.Generator) -> pa.Table:
        size, end = len(source.rows), probe.cutoff + self.margin + 1e-9
        if probe.kind == "targets":
            own = (each for each in self.targets if each.source == source.name)
            return _with(
                source.rows, {t.column: self._other_targets(source, t, probe, random) for t in own}
            )
        hidden, cells = np.zeros(size, bool), dict[str, Array]()
        if probe.whom == "later":
            hidden = hidden if source.time is None else source.time > end
            cells = {name: ~(moment <= end) for name, moment in source.known_at.items()}
        elif probe.rows is not None and (row := self.rows[source.name]) is not None:
            hidden = np.append(probe.rows, False)[row]
        own_place = np.arange(size)
        if probe.kind == "delete":
            blanked = {name: np.where(late, -1, own_place) for name, late in cells.items()}
            return _with(source.rows, blanked).filter(~hidden)
        donors = {}
        for name in probe.columns or self.free[source.name]:
            # A cell that never became known stays as it is.
            late = hidden | (source.known_at[name] > end) if name in cells else hidden
            filled = np.flatnonzero(source.rows[name].is_valid())
            if len(filled):
                donors[name] = np.where(late, random.choice(filled, size), own_place)
        return _with(source.rows, donors)

    def _other_targets(
        self, source: Input, target: Target, probe: Probe, random: np.random.Generator
    ) -> Array:
        """For each row, the one whose target it takes: a different value, if it is to change."""
        if probe.rows is not None:
            chosen = np.append(probe.rows, False)[target.row]
        else:
            assert self.time is not None
            time = np.append(self.time, np.nan)[target.row]
            time = time if source.time is None else np.where(np.isnan(time), source.time, time)
            chosen = (time + self.horizon > probe.cutoff + 1e-9) | (time >= probe.cutoff)
        cells = source.cells
        y = cells.values(target.column, cells.lenient_coder(target.column))
        donors, known = np.arange(len(y)), np.flatnonzero(~np.isnan(y))
        _, each_value = np.unique(y[known], return_index=True)
        for pool in (
            known,
            *[known[each_value]] * 20,
        ):  # a rare class is seldom drawn from all rows
            same = chosen & (y[donors] == y)
            donors[same] = random.choice(pool, int(same.sum()))
        return donors


def _with(table: pa.Table, donors: Mapping[str, Array]) -> pa.Table:
    """Each of these columns with the values of other rows; -1 blanks a cell."""
    for name, rows in donors.items():
        column = table[name].take(pa.array(rows, mask=rows < 0))
        table = table.set_column(table.column_names.index(name), name, column)
    return table
