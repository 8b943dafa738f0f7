"""A build's sources, in memory, with the moment from which each row and cell is known."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from featlint import sources
from featlint.config.schema import BuildSource, Config
from featlint.core.errors import InputError, suggestion
from featlint.data.others import Untyped
from featlint.data.stored import as_stored
from featlint.data.values.cells import labels, storage
from featlint.sources.table import Table
from featlint.stats import Array

MOST_ROWS = 300_000  # of a source; 25 builds on this many cost less than one on ten million
LEAST_ENTITIES = 20
Keep = Callable[["_Opened", pa.Table, int], Array]  # flags the rows of a batch at this offset


@dataclass(frozen=True)
class Input:
    name: str
    spec: BuildSource
    rows: pa.Table  # as the build gets them
    time: Array | None
    known_at: dict[str, Array]  # by column; NaN for never
    config: Config
    separator: str | None
    polars: bool  # it was given as such a frame

    @property
    def cells(self) -> Untyped:
        return Untyped([self.rows], self.config, self.separator)

    @property
    def clocks(self) -> list[str]:
        return [name for name in (self.spec.time, *self.spec.known_at.values()) if name]


@dataclass(frozen=True)
class _Opened:
    name: str
    spec: BuildSource
    tables: list[Table]
    config: Config

    def batches(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        for table in self.tables:
            for part in table.parts:
                yield from (read() for read in part.batches(columns or list(self.tables[0].schema)))

    def times(self, rows: pa.Table, column: str, time_is_date: bool | None = None) -> Array:
        cells = Untyped([rows], self.config, self.tables[0].separator)
        coder, where = cells.coder(column), self.config.where("build", "sources", self.name)
        if coder.kind == "category" or time_is_date not in (None, coder.kind == "date"):
            kind = "dates" if time_is_date else "numbers"
            raise InputError(
                f"`{column}` of `{self.name}` must hold {kind}, as `time` does.", where
            )
        return cells.values(column, coder)


def load_inputs(config: Config, time_is_date: bool | None) -> tuple[list[Input], str | None]:
    """The sources, and a sentence if only a part of them is replayed."""
    opened = [_open(config, name, spec) for name, spec in config.build.sources.items()]
    sizes = {e.name: sum(map(len, e.batches(list(e.tables[0].schema)[:1]))) for e in opened}
    if empty := [name for name, size in sizes.items() if not size]:
        raise InputError(f"The source `{empty[0]}` has no rows.", config.where("build"))
    keep, note = _part(config, [each for each in opened if sizes[each.name] > MOST_ROWS], sizes)
    return [_loaded(each, keep, time_is_date) for each in opened], note


def _open(config: Config, name: str, spec: BuildSource) -> _Opened:
    # These describe the file under `data`, and not the sources.
    read = msgspec.structs.replace(
        config.settings.read, separator=None, encoding=None, header_row=None, sheet=None
    )
    own = msgspec.structs.replace(
        config, settings=msgspec.structs.replace(config.settings, read=read)
    )
    tables = sources.of_build(own)[name].tables()
    for column in filter(None, (spec.time, *spec.known_at, *spec.known_at.values())):
        if column not in tables[0].schema:
            hint = suggestion(column, tables[0].schema)
            message = f"The source `{name}` has no column `{column}`.{hint}"
            raise InputError(message, config.where("build", "sources", name))
    return _Opened(name, spec, tables, own)


def _part(
    config: Config, large: list[_Opened], sizes: dict[str, int]
) -> tuple[Keep | None, str | None]:
    """Whole entities, or else the first stretch of time, or else the first rows."""
    if not large:
        return None, None
    settings, share = config.settings, MOST_ROWS / max(sizes.values())
    largest = max(large, key=lambda each: sizes[each.name])
    said = f"`{largest.name}` has {sizes[largest.name]:,} rows, so the replay took {share:.1%} of"
    timed = all(each.spec.time for each in large)
    for key in dict.fromkeys(filter(None, (settings.group, *config.build.key))):
        if key != settings.time and all(key in each.tables[0].schema for each in large):
            first = next(largest.batches([key]))
            distinct = len(labels(first[key])[1])
            if distinct * share * 10 >= LEAST_ENTITIES and (
                distinct < 0.9 * len(first) or not timed
            ):
                keep = partial(_of_entities, key, share)
                return keep, f"{said} the values of `{key}`, with all of their rows."
    if not timed:
        return lambda _, rows, at: at + np.arange(len(rows)) < MOST_ROWS, f"{said} them, the first."
    clock = largest.spec.time or ""
    moments = np.concatenate(
        [largest.times(rows, clock)[::20] for rows in largest.batches([clock])]
    )
    end = np.nanquantile(moments, share)

    def early(source: _Opened, rows: pa.Table, _: int) -> Array:
        clock = source.spec.time
        return ~(source.times(rows, clock) > end) if clock else np.ones(len(rows), bool)

    return early, f"{said} them: the first stretch of time."


def _of_entities(key: str, share: float, _: _Opened, rows: pa.Table, offset: int) -> Array:
    """By a hash, so that every source with this column keeps the same ones."""
    if key not in rows.column_names:
        return np.ones(len(rows), bool)
    codes, texts = labels(rows[key])
    return (pd.util.hash_array(texts.to_numpy(zero_copy_only=False)) / 2.0**64 < share)[codes]


def _loaded(source: _Opened, keep: Keep | None, time_is_date: bool | None) -> Input:
    batches, offset, table, spec = [], 0, source.tables[0], source.spec
    for rows in source.batches():
        batches.append(rows.filter(keep(source, rows, offset)) if keep else rows)
        offset += len(rows)
    rows = pa.concat_tables(batches, promote_options="permissive").combine_chunks()
    time = source.times(rows, spec.time, time_is_date) if spec.time else None
    known = {name: source.times(rows, at, time_is_date) for name, at in spec.known_at.items()}
    given = source.config.given.get(("build", "sources", source.name))
    polars = type(given).__module__.startswith("polars")
    found = Input(source.name, spec, rows, time, known, source.config, table.separator, polars)
    build = source.config.build
    if table.pandas:
        return replace(
            found, rows=rows.replace_schema_metadata({"pandas": json.dumps(table.pandas)})
        )
    if table.pandas is None and not (build.command and table.separator):
        return replace(found, rows=_typed(found, table, every_date=bool(build.sql)))
    return found


def _typed(source: Input, table: Table, every_date: bool) -> pa.Table:
    """A text file as pandas would read it, with its time columns as dates."""
    frame, cells = as_stored(table, [source.rows], np.arange(len(source.rows))), source.cells
    for name in cells.names if every_date else source.clocks:
        if (coder := cells.lenient_coder(name)).kind == "date":
            dates: Any = pd.to_datetime(frame[name], format="ISO8601", errors="coerce")
            days = cells.values(name, coder)
            if dates.isna().sum() > np.isnan(days).sum():
                dates = pd.to_datetime((days * 86400e3).round(), unit="ms")
            frame[name] = dates
    return pa.Table.from_pandas(frame, preserve_index=False)


def has_zone(column: pa.ChunkedArray) -> bool:
    if storage(column.type) == "text":
        return bool(
            pd.Series(column[:50].to_pylist())
            .str.contains(r":\d\d(?:\.\d+)? ?(?:Z|[-+]\d\d:?\d\d)$")
            .any()
        )
    return getattr(column.type, "tz", None) is not None
