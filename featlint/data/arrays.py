"""Moves values between Arrow, numpy and Python.

pyarrow's own converters (`array`, `scalar`, `to_numpy`) import pandas, which takes longer than
reading most tables. These go through the buffers instead.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.dataset import Array


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    if column.num_chunks == 0:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def to_numpy(array: pa.Array, dtype: Any = np.float64, gap: float = np.nan) -> Array:
    """The values, with `gap` for nulls. It may be a read-only view."""
    if array.null_count == len(array):
        return np.full(len(array), gap, dtype)
    array = array.cast(pa.from_numpy_dtype(dtype), safe=False)
    values = np.frombuffer(array.buffers()[1], dtype, array.offset + len(array))[array.offset :]
    return np.where(to_mask(array.is_valid()), values, dtype(gap)) if array.null_count else values


def to_mask(flags: pa.Array) -> Array:
    return to_numpy(flags, np.uint8, 0).view(bool)


def from_numpy(values: Array) -> pa.Array:
    buffers = [None, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_texts(texts: Iterable[str]) -> pa.Array:
    encoded = [text.encode(errors="replace") for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def leading_bytes(texts: pa.Array) -> tuple[Array, Array]:
    """The first two bytes of each text, or zeros if it is shorter."""
    _, offsets, content = texts.buffers()
    if not content:
        return np.zeros(len(texts), np.uint8), np.zeros(len(texts), np.uint8)
    edges: Array = np.frombuffer(offsets, np.int32 if pa.types.is_string(texts.type) else np.int64)
    edges = edges[texts.offset : texts.offset + len(texts) + 1]
    data, long = np.frombuffer(content, np.uint8), np.diff(edges) > 1
    first, second = (data.take(edges[:-1] + at, mode="clip") * long for at in (0, 1))
    return first, second


def where(array: pa.Array, keep: Array, most: int | None = None) -> pa.Array:
    return array.take(from_numpy(np.flatnonzero(keep)[:most]))


def matching(texts: pa.Array, pattern: str) -> Array:
    return to_mask(pc.match_substring_regex(texts, pattern))


def among(texts: pa.Array, words: Iterable[str]) -> Array:
    return to_mask(pc.is_in(texts, value_set=from_texts(words)))


def distinct(values: Array) -> Array:
    """The distinct values in order of first appearance, without the sort that numpy would do."""
    return to_numpy(pc.unique(from_numpy(values)), values.dtype.type, 0)


class Labels(Sequence[str]):
    """Millions of labels, without a Python string for each."""

    def __init__(self, texts: pa.Array) -> None:
        self.texts = texts

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, index: Any) -> Any:
        found = self.texts[index]
        return found.to_pylist() if isinstance(index, slice) else found.as_py()

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts.to_pylist())
