"""pandas, polars and Arrow tables that are already in memory."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from featlint.config.roles import roles
from featlint.config.schema import Settings
from featlint.core.errors import InputError
from featlint.sources.table import Table, cell_column, column_names, in_memory, reading


class Frame:
    """A `Source`."""

    def __init__(
        self, frame: Any, settings: Settings, shown: str = "the data frame", whole: bool = False
    ) -> None:
        """If it is to be given back `whole`, its index and dtypes are kept."""
        self.shown, self.frame, self.pandas = shown, None, {}
        frame = (
            frame.collect()
            if hasattr(frame, "collect_schema") and not hasattr(frame, "to_arrow")
            else frame
        )
        if whole and isinstance(frame, pd.DataFrame):
            with reading(shown):
                frame = pa.Table.from_pandas(frame)
            self.pandas = frame.schema.pandas_metadata
        elif isinstance(frame, pd.DataFrame):
            self.frame = frame.set_axis(column_names(list(frame.columns), self.shown), axis=1)
            # The index is not a feature, but it may well be the time or the group.
            levels = set(frame.index.names) & set(roles(settings).values()) - set(frame.columns)
            self.frame = self.frame.reset_index(sorted(levels)) if levels else self.frame
            frame = pa.table({name: _converted(cells) for name, cells in self.frame.items()})
        elif hasattr(frame, "to_arrow") and hasattr(frame, "columns"):
            frame = frame.to_arrow()
        if not isinstance(frame, pa.Table):
            kind = type(frame).__name__
            raise InputError(
                f"The data must be a path, or a pandas or polars DataFrame, not `{kind}`."
            )
        self.rows = frame

    def require(self) -> None:
        pass

    def fingerprint(self) -> Iterator[bytes]:
        yield ascii([(field.name, str(field.type)) for field in self.rows.schema]).encode()
        for array in (column.combine_chunks() for column in self.rows.columns):
            coded = pa.types.is_dictionary(array.type)
            for part in (array.indices, array.dictionary) if coded else (array,):
                yield pa.record_batch([part], [""]).serialize()

    def tables(self) -> list[Table]:
        return [in_memory(self.rows, self.shown, pandas=self.pandas, frame=self.frame)]


def _converted(cells: pd.Series) -> pa.Array:
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.to_timestamp()
    with suppress(pa.ArrowException, TypeError, OverflowError, UnicodeError):
        array = pa.array(cells, from_pandas=True)
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    # Mixed types, intervals, sparse columns and the like.
    return cell_column(cells.astype(object).where(cells.notna(), None).tolist())
