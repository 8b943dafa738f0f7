"""The sampled rows as the user's own code would load them with pandas."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from featlint.data.dataset import Column
from featlint.sources.table import Table
from featlint.stats import Array


def as_stored(table: Table, batches: Sequence[pa.Table], rows: Array) -> pd.DataFrame:
    """`batches` hold these `rows` of the table, and of any that follow it."""
    if table.frame is not None:
        return table.frame.iloc[rows][batches[0].column_names].reset_index(drop=True)
    if table.pandas is None:
        text = pa.BufferOutputStream()
        pa.csv.write_csv(pa.concat_tables(batches, promote_options="permissive"), text)
        options = {"skip_blank_lines": False, "low_memory": False}
        return pd.read_csv(pa.BufferReader(text.getvalue()), **options)
    described = json.dumps(table.pandas | {"index_columns": [], "column_indexes": []})
    metadata = {"pandas": described} if table.pandas else None
    frames = [_signed(batch).replace_schema_metadata(metadata).to_pandas() for batch in batches]
    frame = pd.concat(frames, ignore_index=True)
    # Files that list different categories are joined as text.
    return frame.astype(dict.fromkeys(frames[0].select_dtypes("category"), "category"))


def _signed(batch: pa.Table) -> pa.Table:
    """Polars numbers its categories without a sign, which an older pyarrow cannot hand over."""
    fields = [
        f.with_type(pa.dictionary(pa.int32(), f.type.value_type, f.type.ordered))
        if pa.types.is_dictionary(f.type) and pa.types.is_unsigned_integer(f.type.index_type)
        else f
        for f in batch.schema
    ]
    return batch.cast(pa.schema(fields))


def with_numbers(frame: pd.DataFrame, numbers: Mapping[Column, Array]) -> pd.DataFrame:
    """Where a text file spells numbers as `1.234,5` or `$12`, its user has parsed them too."""

    def misread(cells: pd.Series, values: Array) -> bool:
        known = ~np.isnan(values)
        return cells.dtype.kind not in "biuf" or not np.allclose(cells[known], values[known])

    parsed = {c.name: values for c, values in numbers.items() if misread(frame[c.name], values)}
    return pd.DataFrame(dict(frame.items()) | parsed) if parsed else frame
