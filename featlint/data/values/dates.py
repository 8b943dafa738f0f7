"""Dates as people write them, as days since 1970 in UTC."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.data.arrays import from_texts, matching, to_mask, to_numpy, where
from featlint.data.dataset import Array

MICROSECONDS_A_DAY = 86_400e6
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

NAME = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
DAY, MONTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>\d\d?)"
YEAR, ANY_YEAR = r"(?P<year>[12]\d{3}|9999)", r"(?P<year>[12]\d{3}|9999|\d\d)"
WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
CLOCK = (
    r"(?:(?:t|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?"
    r"(?P<half>[ap]m)? ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?)?"
)
UNAMBIGUOUS = (
    rf"{YEAR}[-/.]{MONTH}[-/.]{DAY}",
    rf"{DAY}[-/. ]*{NAME}[-/, ]*{ANY_YEAR}",
    rf"{NAME}[-/ ]+{DAY}[-/, ]+{ANY_YEAR}",
    rf"{YEAR}[-/ ]{NAME}(?:[-/ ]{DAY})?",
    rf"{NAME}[-/, ]*{ANY_YEAR}",
    rf"{YEAR}[-/](?P<month>\d\d)",
    rf"{MONTH}[-/]{YEAR}",
)
# With dots and a short year, both other parts need two digits: 1.2.10 is a version.
DAY_FIRST = (
    rf"{DAY}[-/]{MONTH}[-/]{ANY_YEAR}",
    rf"{DAY}\. ?{MONTH}\. ?{YEAR}",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
)
MONTH_FIRST = (rf"{MONTH}[-/]{DAY}[-/]{ANY_YEAR}", rf"{MONTH}\.{DAY}\.{YEAR}")


def stored_days(array: pa.Array) -> Array:
    """A column of dates, timestamps, durations or times of day, in days."""
    if pa.types.is_date32(array.type):
        return to_numpy(array.view(pa.int32()))
    ticks = array.view(pa.int32() if array.type.bit_width == 32 else pa.int64())
    unit = getattr(array.type, "unit", "ms")
    if unit == "ns":  # whole microseconds, as other formats keep
        micro = np.where(to_mask(ticks.is_valid()), to_numpy(ticks, np.int64, 0) // 1000, np.nan)
    else:
        micro = to_numpy(ticks) * {"s": 1e6, "ms": 1e3, "us": 1}[unit]
    return micro / MICROSECONDS_A_DAY


def parse_dates(texts: pa.Array, day_first: bool) -> Array:
    """Each text's date, or NaN. `day_first` only settles forms such as 01/02/2024."""
    with suppress(pa.ArrowInvalid):
        texts[:32].cast(pa.timestamp("us"))  # a cast that fails is slow, so fail on a few cells
        return stored_days(texts.cast(pa.timestamp("us")))
    texts = pc.ascii_lower(texts)
    days = np.full(len(texts), np.nan)
    for layout in (*UNAMBIGUOUS, *(DAY_FIRST if day_first else MONTH_FIRST)):
        pattern = f"^{WEEKDAY}{layout}{CLOCK}$"
        fits = np.isnan(days) & matching(texts, pattern)
        if fits.any():
            days[fits] = _days(pc.extract_regex(where(texts, fits), pattern))
    return days


def parse_clock(texts: pa.Array) -> Array:
    """Times of day such as 9:30 pm, in days."""
    fits = matching(texts, r"(?i)^\d\d?:[0-5]\d(:[0-5]\d(\.\d+)?)?( ?[ap]m)?$")
    days = np.full(len(texts), np.nan)
    days[fits] = parse_dates(
        pc.replace_substring_regex(where(texts, fits), "^(.+)", r"1970-01-01 \1"), True
    )
    return days


def parse_format(texts: pa.Array, format: str) -> Array:
    """Each text's date by a `strptime` format, or NaN."""
    days = np.full(len(texts), np.nan)
    if not format.startswith("%Y-"):  # cells that a file stores as real dates arrive as ISO text
        iso = matching(texts, r"^\d{4}-\d\d-\d\d")
        days[iso] = parse_dates(where(texts, iso), True)
    for at, text in enumerate(texts.to_pylist()):
        with suppress(ValueError, re.error):
            moment = datetime.strptime(text, format)
            since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
            days[at] = since / timedelta(days=1)
    return days


def _days(parts: pa.StructArray) -> Array:
    def number(name: str, default: float = 0) -> Array:
        values = np.full(len(parts), default, np.float64)
        if parts.type.get_field_index(name) >= 0:
            given = to_numpy(pc.binary_length(parts.field(name))) > 0
            values[given] = to_numpy(where(parts.field(name), given))
        return values

    year, month, day, hour = number("year"), number("month"), number("day", 1), number("hour")
    year += np.select([year < 69, year < 100], [2000, 1900])  # as strptime does
    if parts.type.get_field_index("name") >= 0:
        short = pc.utf8_slice_codeunits(parts.field("name"), 0, 3)
        month = to_numpy(pc.index_in(short, value_set=from_texts(MONTHS))) + 1
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    first, following = (
        each.astype("datetime64[D]").astype(np.int64)
        for each in (months, months + np.timedelta64(1, "M"))
    )
    valid = (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first) & (hour <= 24)
    half = parts.field("half")
    hour = np.where(matching(half, "m"), hour % 12 + 12 * matching(half, "p"), hour)
    zone = (number("hours") * 60 + number("minutes")) * (1 - 2 * matching(parts.field("sign"), "-"))
    minutes = ((first + day - 1) * 24 + hour) * 60 + number("minute") - zone
    micro = minutes * 60e6 + np.floor(number("second") * 1e6 + 1e-4)
    return np.where(valid, micro / MICROSECONDS_A_DAY, np.nan)
