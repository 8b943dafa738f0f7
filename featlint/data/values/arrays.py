"""Short forms of Arrow calls whose answers are wanted in numpy."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from featlint.stats import Array


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if not column.num_chunks:  # pyarrow 14 cannot combine none of a dictionary type
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def floats(array: pa.Array) -> Array:
    """With NaN for nulls. It may be a read-only view."""
    return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def mask(flags: pa.Array) -> Array:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def from_texts(texts: Iterable[str]) -> pa.Array:
    return pa.array(texts, pa.large_string())


def matching(texts: pa.Array, pattern: str) -> Array:
    return mask(pc.match_substring_regex(texts, pattern))


def among(texts: pa.Array, words: Iterable[str]) -> Array:
    return mask(pc.is_in(texts, value_set=from_texts(words)))
