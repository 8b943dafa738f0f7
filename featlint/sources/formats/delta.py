"""Delta tables, whose log says which of the folder's files are current."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.fs

from featlint.core.errors import InputError
from featlint.sources.table import Batch, Part, Table, batch_rows, column_names, reading


def _dataset(folder: Path, shown: str) -> Any:
    try:
        from deltalake import DeltaTable
    except ImportError:
        raise InputError(
            f"`{shown}` is a Delta table. To read it, run `pip install 'deltalake[pyarrow]'`."
        ) from None
    with reading(shown):
        files = pa.fs.SubTreeFileSystem(str(folder), pa.fs.LocalFileSystem())
        return DeltaTable(folder).to_pyarrow_dataset(filesystem=files)


def current_files(folder: Path, shown: str) -> list[str]:
    """Their paths from the folder, which need hold only the log."""
    return [each.path for each in _dataset(folder, shown).get_fragments()]


def read(folder: Path, shown: str) -> Table:
    rows = _dataset(folder, shown)
    schema = dict(zip(column_names(rows.schema.names, shown), rows.schema.types, strict=True))
    parts: list[Part] = [Fragment(each, rows.schema, shown) for each in rows.get_fragments()]
    return Table(shown, schema, parts, pandas={})


@dataclass(frozen=True)
class Fragment:
    """A `Part`: one of the table's current files."""

    fragment: Any
    schema: pa.Schema
    shown: str

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        size = batch_rows(len(self.schema))
        with reading(self.shown):
            for batch in self.fragment.to_batches(self.schema, list(columns), batch_size=size):
                yield partial(pa.Table.from_batches, [batch])
