"""pandas, polars and Arrow tables that are already in memory."""

from hashlib import sha256
from typing import Any

import pyarrow as pa

from featlint.config.schema import Settings
from featlint.core.errors import InputError
from featlint.data.arrays import whole
from featlint.data.readers.table import Table, column_names, held, text_column
from featlint.data.roles import roles

SHOWN = "the data frame"


def read(frame: Any, settings: Settings) -> Table:
    return held(as_arrow(frame, settings), SHOWN)


def as_arrow(frame: Any, settings: Settings) -> pa.Table:
    if isinstance(frame, pa.Table):
        return frame
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return _from_pandas(frame, settings)
    if hasattr(frame, "to_arrow") and hasattr(frame, "columns"):
        return frame.to_arrow()
    raise InputError(
        f"The data must be a path, or a pandas or polars DataFrame, not `{type(frame).__name__}`."
    )


def fingerprint(rows: pa.Table) -> str:
    """The SHA-256 of the names, types and values, a column at a time in Arrow's own format."""
    digest = sha256(ascii([(field.name, str(field.type)) for field in rows.schema]).encode())
    for column in rows.columns:
        array = whole(column)
        coded = pa.types.is_dictionary(array.type)
        for part in (array.indices, array.dictionary) if coded else (array,):
            digest.update(pa.record_batch([part], [""]).serialize())
    return digest.hexdigest()


def _from_pandas(frame: Any, settings: Settings) -> pa.Table:
    names = column_names(list(frame.columns), SHOWN)
    columns = {name: _convert(cells) for name, (_, cells) in zip(names, frame.items(), strict=True)}
    # The index is not a feature, but it may well be the time or the group.
    for name in frame.index.names:
        if name in roles(settings).values() and name not in columns:
            columns[name] = _convert(frame.index.get_level_values(name).to_series())
    return pa.table(columns)


def _convert(cells: Any) -> pa.Array:
    if str(cells.dtype).startswith("period"):
        cells = cells.dt.to_timestamp()
    try:
        array = pa.array(cells, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    # Mixed types, intervals, sparse columns and the like.
    return cell_column(cells.astype(object).where(cells.notna(), None).tolist())


def cell_column(cells: list[Any]) -> pa.Array:
    """Python values as text, unless some are containers."""
    if any(isinstance(cell, list | dict | set | tuple | bytes | complex) for cell in cells):
        return pa.nulls(len(cells), pa.list_(pa.null()))
    return text_column(cells)
