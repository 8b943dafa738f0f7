"""A column's cells as values or as labels, whatever type stores them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.core.result import Kind
from featlint.data.values.arrays import among, floats, from_texts, mask, matching, whole
from featlint.data.values.dates import parse_clock, parse_dates, stored_days
from featlint.data.values.numbers import decimals_of, parse_numbers, parse_plain, parse_truths
from featlint.stats import Array

Storage = Literal["number", "date", "text", "empty", "other"]
Parser = Callable[[pa.Array], Array]

# Among categories, words such as `None` and `-` are values; among numbers and dates they are not.
MISSING_LABELS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "?", "\\N")
MISSING_VALUES = (
    r"(?i)^(n[./]?[ad]\.?|[-+]?(nan|inf|infinity|∞)|nat|<na>|\(?null\)?|none|nil|missing|unknown"
    r"|\\n|#[a-z/0]+[!?]?|\p{Sc}? *[-–—?.*]*)$"
)
SPELLINGS: dict[str, tuple[Kind, Parser]] = {
    "point": ("number", parse_numbers),
    "comma": ("number", partial(parse_numbers, decimal=",")),
    "truth": ("number", parse_truths),
    "clock": ("number", parse_clock),
    "day first": ("date", partial(parse_dates, day_first=True)),
    "month first": ("date", partial(parse_dates, day_first=False)),
}


@cache
def storage(type: pa.DataType) -> Storage:
    is_a = pa.types
    if is_a.is_dictionary(type):
        return storage(type.value_type)
    if is_a.is_null(type):
        return "empty"
    if is_a.is_timestamp(type) or is_a.is_date(type):
        return "date"
    if is_a.is_string(type) or is_a.is_large_string(type):
        return "text"
    numeric = (is_a.is_integer, is_a.is_floating, is_a.is_boolean, is_a.is_decimal)
    return "number" if any(f(type) for f in (*numeric, is_a.is_duration, is_a.is_time)) else "other"


def as_text(array: pa.Array) -> pa.Array:
    """In a type that every text kernel takes."""
    if pa.types.is_dictionary(array.type):
        return array.dictionary.cast(pa.large_string()).take(array.indices)
    return array if pa.types.is_string(array.type) else array.cast(pa.large_string())


def joined(arrays: Sequence[pa.Array]) -> pa.Array:
    """Slices of a column of labels as one, so that its levels are hashed once."""
    if len({array.type for array in arrays}) > 1 or not pa.types.is_integer(arrays[0].type):
        arrays = [as_text(array).cast(pa.large_string()) for array in arrays]
    return pa.concat_arrays(arrays)


def labels(column: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Each cell's index into a list of trimmed texts, and that list. A null is the empty text."""
    array = whole(column)
    if pa.types.is_null(array.type):
        return np.zeros(len(array), np.int32), from_texts([""])
    if not pa.types.is_dictionary(array.type) or array.dictionary.null_count:
        array = (array if pa.types.is_integer(array.type) else as_text(array)).dictionary_encode()
    found = array.dictionary.cast(pa.large_string())
    texts = pa.concat_arrays([normalised(found), from_texts([""])])
    return array.indices.cast(pa.int32()).fill_null(len(found)).to_numpy(), texts


def _is_missing_word(texts: pa.Array, missing: Sequence[str] | None) -> Array:
    return among(texts, ["", *(MISSING_LABELS if missing is None else missing)])


def is_missing(texts: pa.Array, missing: Sequence[str] | None) -> Array:
    """Which texts stand for no value in a column of numbers or dates."""
    return matching(texts, MISSING_VALUES) if missing is None else _is_missing_word(texts, missing)


def normalised(texts: pa.Array) -> pa.Array:
    """Trimmed, and with one spelling for each accent, space and wide character."""
    if not mask(pc.string_is_ascii(texts)).all():
        # In pyarrow 14, utf8_normalize leaves accents decomposed.
        texts = from_texts([normalize("NFKC", text) for text in texts.to_pylist()])
    return pc.utf8_trim_whitespace(texts)


def quick_numbers(
    texts: pa.Array, decimal: str, missing: Sequence[str] | None
) -> tuple[Array, set[str]] | None:
    """The values and the words for missing, if the rest is bare numbers, which need no pattern."""
    if len(texts) > 64 and quick_numbers(texts[:64], decimal, missing) is None:
        return None
    if decimal == "." and (values := parse_plain(texts)) is not None:
        return values, set()
    if decimal == ",":
        if mask(pc.match_substring(texts, ".")).any():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    texts = pc.ascii_trim_whitespace(texts)
    absent = _is_missing_word(texts, missing)
    if (rest := parse_plain(pc.filter(texts, ~absent))) is None:
        return None
    values = np.full(len(texts), np.nan)
    values[~absent] = rest
    return values, set(pc.unique(pc.filter(texts, absent)).to_pylist()) - {""}


def has_text(column: pa.ChunkedArray) -> Array:
    codes, texts = labels(column)
    return ~among(texts, [""])[codes]


def used_labels(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The distinct texts, in order of first appearance."""
    codes, texts = labels(column)
    return pc.unique(texts.take(pc.unique(codes)))


def missing_labels(texts: pa.Array, missing: Sequence[str] | None) -> list[str]:
    """The texts that are not categories. `NA` is a category among codes such as `EU` and `APAC`."""
    absent = _is_missing_word(texts, missing)
    words: list[str] = pc.filter(texts, absent).to_pylist()
    if missing is None and "NA" in words:
        others = pc.filter(texts, ~absent)
        codes = matching(others, "^[A-Z]{2,5}$").all() and matching(others, "^..$").any()
        if codes and not among(others, ["YES"]).any():
            words.remove("NA")
    return words


@dataclass(frozen=True)
class Coder:
    """Turns any slice of one column into float64, always in the same way."""

    kind: Kind
    parse: Parser = parse_numbers  # for text
    missing: Sequence[str] | None = None
    decimal: str | None = None  # if text can take the quick way
    levels: pa.Array | None = None
    aliases: tuple[pa.Array, pa.Array] | None = None  # other spellings, and the level of each
    decimals: int | None = None  # undoes the error of float32

    def __call__(self, column: pa.Array | pa.ChunkedArray) -> Array:
        array = whole(column)
        if self.kind == "category":
            return self._codes(array)
        stored = storage(array.type)
        if stored == "text" or (stored, self.kind) == ("number", "date"):
            values = self._parsed(array)
        else:
            values = self._stored(array)
        absent = np.isinf(values)
        if self.missing and self.kind == "number":
            absent |= np.isin(values, parse_numbers(from_texts(self.missing)))
        return np.where(absent, np.nan, values) if absent.any() else values

    def fitted(self, arrays: Sequence[pa.Array]) -> "Coder":
        """With the decimals that float32 blurred in these cells."""
        narrow = [floats(array) for array in arrays if array.type == pa.float32()]
        return replace(self, decimals=decimals_of(np.concatenate(narrow))) if narrow else self

    def _codes(self, array: pa.Array) -> Array:
        assert self.levels is not None
        codes, texts = labels(array)
        if self.aliases:
            other, own = self.aliases
            texts = pc.coalesce(own.take(pc.index_in(texts, value_set=other)), texts)
        known = floats(pc.index_in(texts, value_set=self.levels))
        unseen = np.isnan(known) & ~_is_missing_word(texts, self.missing)
        return np.where(unseen, len(self.levels), known)[codes]

    def _parsed(self, array: pa.Array) -> Array:
        if self.decimal and (quick := quick_numbers(as_text(array), self.decimal, self.missing)):
            return quick[0]
        codes, texts = labels(array)
        values, known = np.full(len(texts), np.nan), ~is_missing(texts, self.missing)
        values[known] = self.parse(pc.filter(texts, known))
        return values[codes]

    def _stored(self, array: pa.Array) -> Array:
        if pa.types.is_dictionary(array.type):
            array = array.dictionary_decode()
        if pa.types.is_temporal(array.type):
            return stored_days(array)
        if pa.types.is_decimal(array.type):
            array = array.cast(pa.string())  # Arrow's direct cast is not correctly rounded
        values = floats(array)
        if self.decimals is not None and array.type == pa.float32():
            rounded = values.round(self.decimals)
            return np.where(rounded.astype(np.float32) == values, rounded, values)
        return values
