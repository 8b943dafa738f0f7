"""Dates as people write them, as days since 1970 in UTC."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.values.arrays import floats, matching
from featlint.stats import Array

MICROSECONDS_A_DAY = 86_400_000_000
PARTS = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<day>.*?)"
    r"(?:(?:t|,? +|^)(?P<clock>\d\d?:\d\d[:.\d]* ?(?:[ap]m)?)"
    r" ?(?:z|utc|gmt)?(?P<zone>[-+][\d:]+)?)?$"
)
MONTH = (
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|ember|e|y|ust|tember|t|ober)?"
)
# 12.2024 is a number, 1.2.10 a version, 2024-1 a term, and a year starts with 1 or 2.
NOT_DAYS = r"^\d+[., ]\d+$|^(\d\.\d+|\d+\.\d)\.\d\d$|^\d{4}.\d$|^[\d ,]*$|\b([03-8]\d|9[0-8])\d\d\b"
# The formats are for text whose parts have been set apart by single spaces.
UNAMBIGUOUS = ("%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y", "%Y %b %d")
MONTHS = ("%b %Y", "%b %y", "%Y %b", "%Y %m", "%m %Y")
DAY_FIRST, MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p", "%I:%M:%S.%f%p")


def stored_days(array: pa.Array) -> Array:
    """A column of dates, timestamps, durations or times of day, in days."""
    if pa.types.is_date32(array.type):
        return floats(array.view(pa.int32()))
    ticks = array.view(pa.int32() if array.type.bit_width == 32 else pa.int64())
    unit = getattr(array.type, "unit", "ms")
    if unit == "ns":  # whole microseconds, as other formats keep
        ticks, unit = pc.divide(ticks, 1000), "us"
    return floats(ticks) * {"s": 1e6, "ms": 1e3, "us": 1}[unit] / MICROSECONDS_A_DAY


def parse_dates(texts: pa.Array, day_first: bool) -> Array:
    """Each text's date, or NaN. `day_first` only settles forms such as 01/02/2024."""
    with suppress(pa.ArrowInvalid):
        texts[:32].cast(pa.timestamp("us"))  # a cast that fails is slow, so fail on a few cells
        return stored_days(texts.cast(pa.timestamp("us")))
    day, clock, zone = pc.extract_regex(pc.ascii_lower(texts), PARTS).flatten()
    spaced = pc.replace_substring_regex(day, MONTH, r" \1 ")
    spaced = pc.replace_substring_regex(spaced, r"(\d)(?:st|nd|rd|th)", r"\1")
    spaced = pc.utf8_trim_whitespace(pc.replace_substring_regex(spaced, "[-/., ]+", " "))
    formats = (*UNAMBIGUOUS, *MONTHS, *(DAY_FIRST if day_first else MONTH_FIRST))
    start = np.where(matching(day, NOT_DAYS), np.nan, _microseconds(spaced, formats))
    zone = pc.replace_substring_regex(zone, r"^(.\d\d)$", r"\1:00")
    return (
        start + _since_midnight(clock, CLOCKS) + _since_midnight(zone, ["%z"])
    ) / MICROSECONDS_A_DAY


def parse_clock(texts: pa.Array) -> Array:
    """Times of day such as 9:30 pm, in days."""
    days = _since_midnight(texts, CLOCKS) / MICROSECONDS_A_DAY
    return np.where(matching(texts, r"^\d\d?:\d\d"), days, np.nan)


def parse_format(texts: pa.Array, format: str) -> Array:
    """Each text's date by a `strptime` format, or NaN."""
    days = _microseconds(texts, [format]) / MICROSECONDS_A_DAY
    if not format.startswith("%Y-"):  # cells that a file stores as real dates arrive as ISO text
        iso = np.isnan(days) & matching(texts, r"^\d{4}-\d\d-\d\d")
        days[iso] = parse_dates(pc.filter(texts, iso), True)
    return days


def _since_midnight(texts: pa.Array, formats: Sequence[str]) -> Array:
    """Microseconds; none for an empty text."""
    dated = pc.replace_substring_regex(pc.replace_substring(texts, " ", ""), "^(.)", r"1970 \1")
    found = _microseconds(dated, [f"%Y {format}" for format in formats])
    return np.where(matching(texts, "."), found, 0)


def _microseconds(texts: pa.Array, formats: Sequence[str]) -> Array:
    """Since 1970, by the first format that fits. Each distinct text is parsed once."""
    codes, distinct = pd.factorize(texts.to_pandas())
    found = np.full(len(distinct) + 1, np.nan)
    has_digits = np.asarray(distinct.astype(str).str.contains("[0-9]"), bool)
    for format in formats:
        if not len(left := np.flatnonzero(np.isnan(found[:-1]) & has_digits)):
            break
        with suppress(ValueError):  # a format that is none; it then fits no text
            moments = pd.to_datetime(distinct[left], format=format, errors="coerce", utc=True)
            found[left] = np.where(moments.isna(), np.nan, moments.as_unit("us").asi8)
    return found[codes]
