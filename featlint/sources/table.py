"""What every source gives: a schema, and parts whose rows can be read again in batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from featlint.core.errors import InputError
from featlint.core.text import listed

MOST_COLUMNS = 20_000
BATCH_CELLS = 8_000_000
# Each batch has a cost for each column, so a very wide table must not be cut too thin.
LEAST_BATCH_ROWS, MOST_BATCH_ROWS = 2_000, 1_000_000

Batch = Callable[[], pa.Table]  # decoding waits for the call, so that another thread can do it


class Part(Protocol):
    """Rows that can be read without the others. It pickles."""

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]: ...


@dataclass
class Table:
    shown: str
    schema: dict[str, pa.DataType]  # every column, in file order
    parts: list[Part]
    # What pandas saved with the table: its dtypes and index. None if the format has no types.
    pandas: dict[str, Any] | None = None
    frame: pd.DataFrame | None = None  # the user's own, if that is the source
    spelling: Mapping[str, str] = field(default_factory=dict)  # the stored names, where they differ
    separator: str | None = None
    guesses: list[str] = field(default_factory=list)
    # Filled in as the rows are read: a sentence for each kind of repair, and its first line.
    repairs: dict[str, int] = field(default_factory=dict)

    def sentences(self) -> list[str]:
        repairs = (repair.format(line) for repair, line in sorted(self.repairs.items()))
        return [*self.guesses, *repairs]


def batch_rows(columns: int) -> int:
    return min(max(BATCH_CELLS // max(columns, 1), LEAST_BATCH_ROWS), MOST_BATCH_ROWS)


def column_names(cells: Sequence[object], shown: str) -> list[str]:
    """A column with a blank name is named after its place, as pandas does."""
    if len(cells) > MOST_COLUMNS:
        raise InputError(
            f"`{shown}` has {len(cells):,} columns, and featlint takes {MOST_COLUMNS:,} at most."
        )
    names = [str(cell) if str(cell).strip() else f"Unnamed: {at}" for at, cell in enumerate(cells)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"`{shown}` has more than one column named {listed(repeated)}. Give each its own name."
        )
    return names


def text_column(cells: Iterable[object]) -> pa.Array:
    """Cells of mixed Python types as text, to be typed as a CSV's would be."""
    texts = [b"" if cell is None else str(cell).encode(errors="replace") for cell in cells]
    return pa.array(texts, pa.large_string())


def cell_column(cells: list[Any]) -> pa.Array:
    """Python values as text, unless some are containers."""
    if any(isinstance(cell, list | dict | set | tuple | bytes | complex) for cell in cells):
        return pa.nulls(len(cells), pa.list_(pa.null()))
    return text_column(cells)


def plain(column: Any) -> Any:
    """The column in a type that Arrow's kernels take."""
    type = column.type
    if isinstance(type, pa.BaseExtensionType):
        if type.extension_name == "arrow.uuid":
            return text_column(column.to_pylist())
        return column.cast(type.storage_type)
    if pa.types.is_dictionary(type) and str(type.value_type) == "string_view":
        return column.cast(pa.dictionary(type.index_type, pa.large_string()))
    return column.cast(pa.large_string()) if str(type) == "string_view" else column


@contextmanager
def reading(shown: str) -> Iterator[None]:
    """Turn a library's complaint about a file into the user's error, without the file's path."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each format and codec has exceptions of its own
        detail = getattr(error, "strerror", None) or str(error).partition("\n")[0][:200]
        detail = "" if "$" in shown else f" ({detail.rstrip('.')})"
        message = f"Cannot read `{shown}`: it is damaged, or not what its suffix says{detail}."
        raise InputError(message) from None


@dataclass(frozen=True)
class InMemory:
    """A `Part` of one batch."""

    rows: pa.Table

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        yield lambda: self.rows.select(columns)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling a slice would copy the whole table that it views.
        return InMemory, (self.rows.take(pa.array(range(len(self.rows)))),)


def in_memory(rows: pa.Table, shown: str, **more: Any) -> Table:
    names = column_names(rows.column_names, shown)
    rows = pa.Table.from_arrays([plain(column) for column in rows.columns], names)
    step = batch_rows(rows.num_columns)
    parts: list[Part] = [InMemory(rows.slice(at, step)) for at in range(0, len(rows), step)]
    return Table(shown, dict(zip(names, rows.schema.types, strict=True)), parts, **more)


def respelt(table: Table, wanted: Iterable[str]) -> Table:
    """The table with these names, where just one of its own differs from each in letter case."""
    wanted, folded = set(wanted), Counter(name.casefold() for name in table.schema)
    absent = {name.casefold(): name for name in wanted.difference(table.schema)}
    stored = {
        absent[key]: name
        for name in table.schema
        if (key := name.casefold()) in absent and folded[key] == 1 and name not in wanted
    }
    if not stored:
        return table
    new = {old: name for name, old in stored.items()}
    return replace(
        table,
        schema={new.get(name, name): type for name, type in table.schema.items()},
        parts=[Renamed(part, stored) for part in table.parts],
        frame=None if table.frame is None else table.frame.rename(columns=new),
        guesses=[*table.guesses, *(f"Took the column `{old}` for `{new[old]}`." for old in new)],
        spelling=stored,
    )


@dataclass(frozen=True)
class Renamed:
    """A `Part`."""

    part: Part
    stored: Mapping[str, str]

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        for batch in self.part.batches([self.stored.get(name, name) for name in columns]):
            yield partial(lambda read: read().rename_columns(columns), batch)
