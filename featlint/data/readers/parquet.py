"""Parquet, read a few row groups or a part of one at a time."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from featlint.config.schema import Settings
from featlint.data.arrays import from_texts
from featlint.data.readers.table import (
    Block,
    Stream,
    Table,
    block_rows,
    column_names,
    plain,
    reading,
)
from featlint.data.source import File

NO_KEY = "__HIVE_DEFAULT_PARTITION__"


def read(file: File, settings: Settings) -> Table:
    with pq.ParquetFile(file.path) as source:
        schema, metadata = source.schema_arrow, source.metadata
    names = column_names(schema.names, file.shown)
    types = {
        name: plain(pa.nulls(0, type)).type for name, type in zip(names, schema.types, strict=True)
    }
    types |= {key: pa.large_string() for key, _ in file.keys if key not in types}
    most, stamp = block_rows(len(types)), file.path.stat().st_mtime_ns
    streams: list[Stream] = []
    start = rows = 0
    sizes = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
    for end, size in enumerate(sizes, 1):
        rows += size
        if rows and (end == len(sizes) or rows + sizes[end] > most):
            blocks = -(-rows // most)
            streams.append(RowGroups(file, range(start, end), -(-rows // blocks), stamp))
            start, rows = end, 0
    return Table(file.shown, types, streams, saved_index(schema))


def saved_index(schema: pa.Schema) -> list[str]:
    described = json.loads((schema.metadata or {}).get(b"pandas", b"{}"))
    return [name for name in described.get("index_columns", ()) if isinstance(name, str)]


@dataclass(frozen=True)
class RowGroups:
    file: File
    groups: range
    rows: int  # in a block
    stamp: int  # so that a rewritten file is another stream

    def __call__(self, columns: Sequence[str]) -> Iterator[Block]:
        # A buffer keeps a huge row group from being loaded whole.
        options = {"pre_buffer": False, "buffer_size": min(2**25 // len(columns), 2**20)}
        with reading(self.file.shown), pq.ParquetFile(self.file.path, **options) as source:
            raw = source.schema_arrow.names
            stored = dict(zip(column_names(raw, self.file.shown), raw, strict=True))
            wanted = {name: stored[name] for name in columns if name in stored}
            for batch in source.iter_batches(self.rows, self.groups, list(wanted.values())):
                yield partial(self._named, batch, wanted, columns)

    def _named(
        self, batch: pa.RecordBatch, stored: dict[str, str], columns: Sequence[str]
    ) -> pa.Table:
        keys = {key: "" if value == NO_KEY else unquote(value) for key, value in self.file.keys}
        arrays = [
            plain(batch.column(stored[name]))
            if name in stored
            else pa.repeat(from_texts([keys[name]])[0], len(batch))
            for name in columns
        ]
        return pa.Table.from_arrays(arrays, list(columns))
