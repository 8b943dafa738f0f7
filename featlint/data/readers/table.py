"""What every reader returns: names, types, and rows that can be read again in blocks."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from featlint.core.errors import InputError
from featlint.core.text import listed
from featlint.data.arrays import from_texts, whole

MOST_COLUMNS = 20_000
BLOCK_CELLS = 8_000_000
# Each block has a cost for each column, so a very wide table must not be cut too thin.
LEAST_BLOCK_ROWS, MOST_BLOCK_ROWS = 2_000, 1_000_000

# Decoding waits for the call, so that a block can be skipped cheaply or decoded on another thread.
Block = Callable[[], pa.Table]
# Given column names, yields blocks in order. It pickles, and equal streams give equal blocks.
Stream = Callable[[Sequence[str]], Iterator[Block]]


@dataclass
class Table:
    shown: str
    types: dict[str, pa.DataType]  # every column, in file order
    streams: list[Stream]
    index: Sequence[str] = ()  # columns that are a saved index
    separator: str | None = None
    guesses: list[str] = field(default_factory=list)
    # Filled in as the rows are read: a sentence for each kind of repair, and its first line.
    mended: dict[str, int] = field(default_factory=dict)

    def sentences(self) -> list[str]:
        repairs = (repair.format(line) for repair, line in sorted(self.mended.items()))
        return [*self.guesses, *repairs]


def block_rows(columns: int) -> int:
    return min(max(BLOCK_CELLS // max(columns, 1), LEAST_BLOCK_ROWS), MOST_BLOCK_ROWS)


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
    return from_texts("" if cell is None else str(cell) for cell in cells)


def plain(column: Any) -> Any:
    """The column in a type that Arrow's kernels take."""
    type = column.type
    if isinstance(type, pa.BaseExtensionType):
        if type.extension_name == "arrow.uuid":
            return text_column(column.to_pylist())
        return whole(column).storage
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


class Held:
    """A stream of one block that is already in memory."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows

    def __call__(self, columns: Sequence[str]) -> Iterator[Block]:
        yield lambda: self.rows.select(columns)

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickling a slice would copy the whole table that it views.
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, self.rows.schema) as writer:
            writer.write_table(self.rows)
        return _unpack, (sink.getvalue(),)


def _unpack(packed: pa.Buffer) -> Held:
    return Held(pa.ipc.open_stream(packed).read_all())


def held(rows: pa.Table, shown: str) -> Table:
    names = column_names(rows.column_names, shown)
    rows = pa.Table.from_arrays([plain(column) for column in rows.columns], names)
    step = block_rows(rows.num_columns)
    streams: list[Stream] = [Held(rows.slice(at, step)) for at in range(0, len(rows), step)]
    return Table(shown, dict(zip(names, rows.schema.types, strict=True)), streams)


@dataclass(frozen=True)
class Piece:
    """The address of one block."""

    stream: Stream
    at: int
    blocks: int  # in the stream

    def read(self, columns: Sequence[str]) -> pa.Table:
        if self.blocks == 1:
            return next(self.stream(columns))()
        key = (self.stream, tuple(columns))
        with _lock:
            cursor = _cursors[key] = _cursors.pop(key, _Cursor())
            if len(_cursors) > 2:
                del _cursors[next(iter(_cursors))]
        return cursor.advance(self, columns)()


class _Cursor:
    """Remembers its place in a stream, since a row group or a gzip file cannot be entered midway.

    Without it, reading n blocks would decode n²/2 of them.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.blocks: Iterator[tuple[int, Block]] = iter(())
        self.next: int | None = None
        self.passed: dict[int, Block] = {}  # kept for threads that ask slightly out of order

    def advance(self, piece: Piece, columns: Sequence[str]) -> Block:
        with self.lock:
            if piece.at in self.passed:
                return self.passed.pop(piece.at)
            if self.next is None or self.next > piece.at:
                self.blocks, self.passed = enumerate(piece.stream(columns)), {}
            self.next = None
            for at, block in self.blocks:
                if at == piece.at:
                    if at + 1 < piece.blocks:
                        self.next = at + 1
                    else:
                        self.blocks = iter(())
                    return block
                self.passed = {**dict(list(self.passed.items())[-2:]), at: block}
            raise InputError("The data changed while it was being read. Run featlint again.")


_lock = threading.Lock()
_cursors: dict[Hashable, _Cursor] = {}
