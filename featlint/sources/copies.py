"""A temporary local copy of streamed rows: one Arrow file for each batch."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pandas.util import hash_array

from featlint.core.errors import InputError
from featlint.sources import session
from featlint.sources.table import Batch, Part, Table, column_names, plain, text_column

ODD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by an odd number loses no bit
HALF = np.uint64(32)  # a shift by this brings the high bits, which that mixes best, down


@dataclass(frozen=True)
class Piece:
    """A `Part`."""

    path: Path
    schema: dict[str, pa.DataType]

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        yield partial(self._read, columns)

    def _read(self, columns: Sequence[str]) -> pa.Table:
        if not self.path.exists():
            raise InputError("A worker cannot see the rows' copy. Set `TMPDIR` to a shared folder.")
        places = {name: at for at, name in enumerate(self.schema)}
        wanted = sorted(set(columns), key=places.__getitem__)
        options = pa.ipc.IpcReadOptions(included_fields=[places[name] for name in wanted])
        with pa.OSFile(str(self.path)) as file:  # a memory map would count as memory in use
            rows = pa.ipc.open_file(file, options=options).read_all().rename_columns(wanted)
        arrays = [_as_type(rows[name], self.schema[name]) for name in columns]
        return pa.Table.from_arrays(arrays, list(columns))


@dataclass(frozen=True)
class Copy:
    files: list[Path]
    names: list[str]
    types: list[pa.DataType]
    rows: int

    def table(self, shown: str) -> Table:
        schema = dict(zip(column_names(self.names, shown), self.types, strict=True))
        parts: list[Part] = [Piece(file, schema) for file in self.files]
        return Table(shown, schema, parts, pandas={})

    def fingerprint(self) -> bytes:
        return ascii([self.names, list(map(str, self.types)), self.rows, self._sum]).encode()

    @cached_property
    def _sum(self) -> int:
        """Of the rows' 64-bit hashes, so that the same rows in another order are the same data."""
        table, total = self.table("the query"), 0
        for part in table.parts:
            for rows in (read() for read in part.batches(list(table.schema))):
                mixed = np.zeros(len(rows), np.uint64)
                for column in rows.columns:
                    mixed ^= _bits(column.chunk(0))
                    mixed *= ODD
                    mixed ^= mixed >> HALF
                total += int(hash_array(mixed).sum())
        return total % 2**64


def of_batches(batches: Iterable[pa.RecordBatch]) -> Copy:
    """Rows from a database. There is no copy unless every batch arrives."""
    folder, files, rows = session.current().folder(), list[Future[Path]](), 0
    names, types = list[str](), list[pa.DataType]()
    with ThreadPoolExecutor(1) as writer:  # it writes one batch while the next is fetched
        for batch in filter(len, batches):
            columns = [_as_pandas_reads(*each) for each in zip(batch, batch.schema, strict=True)]
            names, own = batch.schema.names, [column.type for column in columns]
            types, rows = list(map(_common, types or own, own)), rows + len(batch)
            if files:
                files[-1].result()
            path = folder / f"{len(files)}.arrow"
            files.append(writer.submit(_write, pa.table(columns, names), path))
    return Copy([file.result() for file in files], names, types, rows)


def of_table(table: Table) -> Table:
    """The same table, parsed once and for all."""
    folder, parts = session.current().folder(), list[Part]()
    for part in table.parts:
        for read in part.batches(list(table.schema)):
            parts.append(Piece(_write(read(), folder / f"{len(parts)}.arrow"), table.schema))
    return replace(table, parts=parts)


def _write(rows: pa.Table, path: Path) -> Path:
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, rows.schema) as writer:
        writer.write_table(rows.combine_chunks())
    return path


def _as_pandas_reads(column: pa.Array, field: pa.Field) -> pa.Array:
    """`pandas.read_sql` gives floats for decimals. ADBC sends PostgreSQL's as marked text."""
    marks, column = field.metadata or {}, plain(column)
    kind = marks.get(b"ADBC:postgresql:typname")
    if kind == b"uuid" or marks.get(b"ARROW:extension:name") == b"arrow.uuid":  # older libraries
        return text_column(cell and UUID(bytes=cell) for cell in column.to_pylist())
    if kind == b"citext":
        return column.cast(pa.string())
    if kind == b"numeric" or pa.types.is_decimal(column.type):
        return column.cast(pa.string()).cast(pa.float64())  # a direct cast is not correctly rounded
    return column


def _common(old: pa.DataType, new: pa.DataType) -> pa.DataType:
    """Types that were inferred from Python values can differ from batch to batch."""
    both = [each for each in (old, new) if not pa.types.is_null(each)]
    if old == new or len(both) < 2:
        return both[0] if both else old
    if any(pa.types.is_nested(each) or pa.types.is_binary(each) for each in both):
        return pa.list_(pa.null())
    numbers = all(pa.types.is_integer(each) or pa.types.is_floating(each) for each in both)
    return pa.float64() if numbers else pa.large_string()


def _as_type(column: Any, type: pa.DataType) -> Any:
    if column.type != type and pa.types.is_nested(type):
        return pa.nulls(len(column), type)
    return column if column.type == type else column.cast(type, safe=False)


def _bits(array: pa.Array) -> np.ndarray:
    """For each cell, its own bits or else a hash."""
    array = array.dictionary_decode() if pa.types.is_dictionary(array.type) else array
    type = array.type
    if pa.types.is_null(type) or pa.types.is_boolean(type):
        array, type = array.cast(pa.int8()), pa.int8()
    if pa.types.is_primitive(type) and type.bit_width <= 64:
        bits = array.view(getattr(pa, f"uint{type.bit_width}")()).cast(pa.uint64())
        if not array.null_count:
            return bits.to_numpy()
        return np.where(array.is_null().to_numpy(False), ODD, bits.fill_null(0).to_numpy())
    if pa.types.is_nested(type) or pa.types.is_primitive(type):
        array = text_column(array.to_pylist())
    coded = pc.dictionary_encode(array)
    levels = hash_array(coded.dictionary.to_numpy(False).astype(object), categorize=False)
    return np.append(levels, ODD)[coded.indices.cast(pa.int64()).fill_null(-1).to_numpy()]
