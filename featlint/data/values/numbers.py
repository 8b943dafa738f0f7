"""Numbers as people write them: 1,234.50, 1.234,50 €, (12), 15%."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.values.arrays import among, floats, mask, matching
from featlint.stats import Array

UNIT = r"(?:(?:US|R|A|C)?\p{Sc}|%|USD|EUR|GBP|CHF|JPY|INR)"


def parse_plain(texts: pa.Array) -> Array | None:
    """The quick way, for text in which every cell is a number as a program writes it."""
    try:
        texts[:32].cast(pa.float64())  # a cast that fails is slow, so fail on a few cells
        return floats(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def parse_numbers(texts: pa.Array, decimal: str = ".", thousands: str | None = None) -> Array:
    """Each text's value, or NaN if it is not a number with this decimal mark."""
    point = re.escape(decimal)
    mark = re.escape(thousands) if thousands else rf"[{',' if decimal == '.' else '.'}'’ ]"
    # The second grouping is the Indian one: 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+|[1-9]\d?(?:{mark}\d\d)+{mark}\d{{3}}"
    digits = rf"(?:(?:{grouped}|\d+)(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"
    amount = rf"(?:{UNIT} *)?[-+−]?{digits}(?: *{UNIT})?"
    fits = matching(texts, rf"^(?:[-+−]?{amount}|{UNIT}?\({amount}\)|{amount}-)$")
    found = pc.filter(texts, fits)
    bare = pc.replace_substring_regex(found, rf"{UNIT}|^[-+]+|-$|[^-+\deE{point}]", "")
    bare = pc.replace_substring(pc.utf8_ltrim(bare, "+-"), decimal, ".")
    sign = np.where(matching(found, r"^[^\d]*[-−(]|-$"), -1.0, 1.0)
    values = np.full(len(texts), np.nan)
    values[fits] = sign * floats(bare.cast(pa.float64()))
    return values


def parse_truths(texts: pa.Array) -> Array:
    lower = pc.ascii_lower(texts)
    true, false = among(lower, ["true", "1", "1.0"]), among(lower, ["false", "0", "0.0"])
    return np.where(true | false, true, np.nan)


def has_leading_zeros(texts: pa.Array) -> bool:
    """Whether there is a code such as 01234."""
    suspects = pc.filter(
        texts, mask(pc.starts_with(texts, "0")) & ~mask(pc.starts_with(texts, "0."))
    )
    return bool(matching(pc.unique(suspects), r"^0\d+$").any())


def decimals_of(values: Array) -> int | None:
    """How many decimals these float32 values had before they were stored, if only a few."""
    values = values[np.isfinite(values)]
    largest = np.abs(values).max(initial=0)
    for decimals in range(10):
        if largest * 10**decimals >= 1e8:
            break
        if (values.round(decimals).astype(np.float32) == values).all():
            return decimals
    return None
