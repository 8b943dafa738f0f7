"""Which spellings fit a column, judged on all of its rows."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.config.schema import Settings
from featlint.data.values.arrays import mask, matching, whole
from featlint.data.values.cells import (
    SPELLINGS,
    Parser,
    Storage,
    as_text,
    is_missing,
    quick_numbers,
    storage,
    used_labels,
)
from featlint.data.values.dates import parse_format
from featlint.data.values.numbers import has_leading_zeros, parse_numbers
from featlint.stats import Array

# Among many distinct numbers or dates, a few distinct words are notes, not categories.
MOST_STRAYS, LEAST_VARIETY = 3, 20
NUMBERS, DATES = ("point", "comma"), ("day first", "month first")
GROUPED = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")


@dataclass
class Survey:
    """What some of a column's cells allow. Surveys of slices add up to that of the whole."""

    strays: dict[str, set[str]]  # for each spelling that nearly fits, the texts that do not
    variety: int = 0  # distinct values, at least
    example: str | None = None  # a text that two fitting spellings read differently
    zeros: bool = False
    missing_words: set[str] = field(default_factory=set)
    text: bool = False
    infinite: bool = False

    def __add__(self, other: Survey) -> Survey:
        both = {
            key: self.strays[key] | other.strays[key] for key in self.strays if key in other.strays
        }
        return Survey(
            {key: texts for key, texts in both.items() if len(texts) <= MOST_STRAYS},
            max(self.variety, other.variety),
            self.example or other.example,
            self.zeros or other.zeros,
            self.missing_words | other.missing_words,
            self.text or other.text,
            self.infinite or other.infinite,
        )

    def fitting(self) -> list[str]:
        """The spellings that fit best, if they fit well enough."""
        fewest = min(map(len, self.strays.values()), default=0)
        if fewest and self.variety < LEAST_VARIETY:
            return []
        return [key for key, texts in self.strays.items() if len(texts) == fewest]


def of_storage(stored: Storage) -> Survey:
    keys = {"number": (*NUMBERS, "truth"), "date": DATES, "other": ()}.get(stored, SPELLINGS)
    return Survey({key: set() for key in keys})


def survey(column: pa.ChunkedArray, name: str, settings: Settings) -> Survey:
    array, read = whole(column), settings.read
    if name not in read.dates and storage(array.type) != "text":
        return of_storage(storage(array.type))
    if name not in read.dates and not read.thousands:
        texts = as_text(array)
        for decimal in [read.decimal] if read.decimal else ".,":
            quick = quick_numbers(texts, decimal, read.missing)
            if quick and (found := _survey_bare(texts, decimal, *quick)):
                return found
    return _survey_texts(used_labels(array), parsers_for(name, settings), read.missing)


def _survey_bare(texts: pa.Array, decimal: str, values: Array, words: set[str]) -> Survey | None:
    """For bare numbers, unless the mark could as well stand for thousands."""
    marked = [text for text in texts[:8].to_pylist() if decimal in (text or "")]
    if all(map(GROUPED.fullmatch, marked)):
        marked = pc.filter(texts, mask(pc.match_substring(texts, decimal)))[:64].to_pylist()
        if marked and all(map(GROUPED.fullmatch, marked)):
            return None
    values = values[~np.isnan(values)]
    if not len(values):
        return None
    keys = [NUMBERS[decimal == ","]] if marked or decimal == "," else list(NUMBERS)
    if ((values == 0) | (values == 1)).all():
        keys.append("truth")
    strays: dict[str, set[str]] = {key: set() for key in keys}
    variety, infinite = len({*values[:256].tolist()}), bool(np.isinf(values).any())
    return Survey(strays, variety, None, has_leading_zeros(texts), words, True, infinite)


def parsers_for(name: str, settings: Settings) -> dict[str, Parser]:
    read = settings.read
    if name in read.dates:
        return {"format": partial(parse_format, format=read.dates[name])}
    parsers = {key: parse for key, (_, parse) in SPELLINGS.items()}
    if read.decimal or read.thousands:
        decimal = read.decimal or ("," if read.thousands == "." else ".")
        del parsers["point" if decimal == "," else "comma"]
        parse = partial(parse_numbers, decimal=decimal, thousands=read.thousands)
        parsers["comma" if decimal == "," else "point"] = parse
    return parsers


def _survey_texts(
    texts: pa.Array, parsers: Mapping[str, Parser], missing: Sequence[str] | None
) -> Survey:
    absent = is_missing(texts, missing)
    words, texts = set(pc.filter(texts, absent).to_pylist()) - {""}, pc.filter(texts, ~absent)
    found = Survey({}, len(texts), missing_words=words, text=True)
    readings = {}
    digits = matching(texts[:64], r"\d").any()
    for key, parse in parsers.items():
        # Compiling the patterns costs more than matching, so words alone skip them.
        parse = parse if digits or key in ("truth", "format") else _no_values
        if len(texts) > 64 and np.isnan(parse(texts[:64])).sum() > MOST_STRAYS:
            continue
        values = parse(texts)
        if np.isnan(values).sum() <= MOST_STRAYS:
            found.strays[key] = set(pc.filter(texts, np.isnan(values)).to_pylist())
            readings[key] = values
    for one, other in (NUMBERS, DATES):
        if one in readings and other in readings:
            differ = (readings[one] < readings[other]) | (readings[one] > readings[other])
            found.example = found.example or next(
                iter(pc.filter(texts, differ)[:1].to_pylist()), None
            )
    found.zeros = has_leading_zeros(texts)
    return found


def _no_values(texts: pa.Array) -> Array:
    return np.full(len(texts), np.nan)
