"""Differences between cells that coding tidies away, and that the user's model still sees."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.dataset import Column
from featlint.data.values.arrays import among, floats, mask
from featlint.data.values.cells import as_text, normalised, storage
from featlint.stats import Array
from featlint.stats.arrays import FEW

PANDAS_MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None")
UNTIDY = ("stray spaces before it", "stray spaces after it", "another Unicode form of its letters")


def spellings(
    arrays: Sequence[pa.Array], values: Array, category: bool, typed: bool
) -> tuple[Column, Array] | None:
    """How each cell is spelt, as a category; None if they hardly differ.

    Missing values count by their word or their infinity, and labels by what tidying changed.
    """
    if not np.isnan(values).any() and not category:
        return None
    words = pa.concat_arrays([_words(array, typed) for array in arrays])
    untidy = np.zeros(len(values), int)
    if category:
        tidied = (
            pc.utf8_ltrim_whitespace(words),
            pc.utf8_rtrim_whitespace(words),
            normalised(words.fill_null("")),
        )
        untidy = np.select([mask(pc.not_equal(words, each)) for each in tidied], [1, 2, 3])
    encoded = pc.if_else(np.isnan(values), words, None).dictionary_encode()
    own = floats(encoded.indices) + 1 + len(UNTIDY)
    codes = np.where(np.isnan(own), untidy, own)
    if np.count_nonzero(codes) < FEW:
        return None
    return Column("", "category", ("", *UNTIDY, *encoded.dictionary.to_pylist())), np.where(
        codes > 0, codes, np.nan
    )


def _words(array: pa.Array, typed: bool) -> pa.Array:
    if pa.types.is_floating(array.type):
        values = floats(array)
        signs = pa.array((values > 0).astype(np.int8), mask=~np.isinf(values))
        return pa.array(["-inf", "inf"], pa.large_string()).take(signs)
    if storage(array.type) != "text":
        return pa.nulls(len(array), pa.large_string())
    words = as_text(array).cast(pa.large_string())
    # From a text file, pandas reads all of these as one missing value.
    return pc.if_else(among(words, PANDAS_MISSING[: 1 if typed else None]), None, words)
