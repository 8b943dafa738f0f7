"""Parquet, read a few row groups or a part of one at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from featlint.config.schema import Settings
from featlint.sources.files import File
from featlint.sources.table import Batch, Part, Table, batch_rows, column_names, plain, reading

NO_KEY = "__HIVE_DEFAULT_PARTITION__"

# Spark's INT96 dates would overflow as nanoseconds past 2262, and 9999-12-31 is common.
_opened = partial(pq.ParquetFile, coerce_int96_timestamp_unit="us")


def read(file: File, settings: Settings) -> Table:
    with _opened(file.path) as source:
        stored, metadata = source.schema_arrow, source.metadata
    names = column_names(stored.names, file.shown)
    schema = {
        name: plain(pa.nulls(0, field.type)).type for name, field in zip(names, stored, strict=True)
    }
    schema |= {key: pa.string() for key, _ in file.keys if key not in schema}
    most = batch_rows(len(schema))
    parts: list[Part] = []
    start = rows = 0
    sizes = [metadata.row_group(at).num_rows for at in range(metadata.num_row_groups)]
    for end, size in enumerate(sizes, 1):
        rows += size
        if rows and (end == len(sizes) or rows + sizes[end] > most):
            batches = -(-rows // most)
            parts.append(RowGroups(file, range(start, end), -(-rows // batches)))
            start, rows = end, 0
    return Table(file.shown, schema, parts, pandas=stored.pandas_metadata or {})


@dataclass(frozen=True)
class RowGroups:
    """A `Part`."""

    file: File
    groups: range
    rows: int  # in a batch

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        # A buffer keeps a huge row group from being loaded whole.
        options = {"pre_buffer": False, "buffer_size": min(2**25 // len(columns), 2**20)}
        with reading(self.file.shown), _opened(self.file.path, **options) as source:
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
            plain(batch[stored[name]]) if name in stored else pa.repeat(keys[name], len(batch))
            for name in columns
        ]
        return pa.Table.from_arrays(arrays, list(columns))
