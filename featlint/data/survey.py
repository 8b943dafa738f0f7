"""Decides what each column holds, from all of its rows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa

from featlint.config.schema import Config, Settings
from featlint.core.errors import InputError
from featlint.data.arrays import where, whole
from featlint.data.cells import SPELLINGS, Coder, Parser, Storage, is_gap, storage, used_labels
from featlint.data.dates import parse_format
from featlint.data.guesses import Guesses
from featlint.data.numbers import has_leading_zeros, parse_numbers, parse_plain

# Among many distinct numbers or dates, a few distinct words are notes, not categories.
MOST_STRAYS, LEAST_VARIETY = 3, 20
NUMBERS, DATES = ("point", "comma"), ("day first", "month first")


@dataclass
class Survey:
    """What some of a column's cells allow. Surveys of slices add up to that of the whole."""

    strays: dict[str, set[str]]  # for each spelling that nearly fits, the texts that do not
    variety: int = 0  # distinct values, at least
    example: str | None = None  # a text that two fitting spellings read differently
    zeros: bool = False
    gap_words: set[str] = field(default_factory=set)
    text: bool = False

    def __add__(self, other: Survey) -> Survey:
        both = {
            key: self.strays[key] | other.strays[key] for key in self.strays if key in other.strays
        }
        return Survey(
            {key: texts for key, texts in both.items() if len(texts) <= MOST_STRAYS},
            max(self.variety, other.variety),
            self.example or other.example,
            self.zeros or other.zeros,
            self.gap_words | other.gap_words,
            self.text or other.text,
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
    parsers = _parsers(name, settings)
    plain = read.decimal != "," and not read.thousands and name not in read.dates
    if plain and (values := parse_plain(array)) is not None:
        # Most columns are plain numbers, and a few fractions settle that they have a point.
        head = used_labels(array[:256])
        found = _survey_texts(head, parsers, read.missing) if len(array) > 256 else None
        if _has_point(values) or (found and found.fitting() == ["point"]):
            variety = len(np.unique(values[:256]))
            return Survey({"point": set()}, variety, zeros=has_leading_zeros(array), text=True)
    return _survey_texts(used_labels(array), parsers, read.missing)


def _has_point(values: np.ndarray) -> bool:
    """Whether some value cannot be a whole number with a dot for thousands, such as 1.234."""
    size = np.abs(values[:256])
    return bool((((size > 0) & (size < 1)) | (size.round(3) < size)).any())


def _parsers(name: str, settings: Settings) -> dict[str, Parser]:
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
    gaps = is_gap(texts, missing)
    words, texts = set(where(texts, gaps).to_pylist()) - {""}, where(texts, ~gaps)
    found = Survey({}, len(texts), gap_words=words, text=True)
    readings = {}
    for key, parse in parsers.items():
        if len(texts) > 64 and np.isnan(parse(texts[:64])).sum() > MOST_STRAYS:
            continue
        values = parse(texts)
        if np.isnan(values).sum() <= MOST_STRAYS:
            found.strays[key] = set(where(texts, np.isnan(values)).to_pylist())
            readings[key] = values
    for one, other in (NUMBERS, DATES):
        if one in readings and other in readings:
            differ = np.abs(readings[one] - readings[other]) > 0
            found.example = found.example or next(iter(where(texts, differ)[:1].to_pylist()), None)
    found.zeros = has_leading_zeros(texts)
    return found


class Decider:
    """Picks each column's coder. Where one column is ambiguous, the others may settle it."""

    def __init__(
        self, surveys: Mapping[str, Survey], config: Config, separator: str | None, guesses: Guesses
    ) -> None:
        self.surveys, self.config, self.guesses = surveys, config, guesses
        self.separator = separator
        fits = (found.fitting() for found in surveys.values() if found.text)
        self.proven = {keys[0] for keys in fits if len(keys) == 1}

    def coder(self, name: str) -> Coder:
        settings, found = self.config.settings, self.surveys[name]
        read = settings.read
        key = None if name in settings.categorical else self._spelling(name)
        if key is None:
            return Coder("category", missing=read.missing)
        if found.strays.get(key):
            self.guesses.about(name, STRAYS)
        if found.gap_words and read.missing is None:
            self.guesses.gap_words |= found.gap_words
        if key == "comma" and not (read.decimal or read.thousands):
            self.guesses.about(name, DECIMAL_COMMA)
        if key in DATES and found.text and (found.example or len(found.fitting()) == 1):
            self.guesses.about(name, DATE_ORDER.replace("ORDER", key))
        kind = "date" if key == "format" else SPELLINGS[key][0]
        plain = key == "point" and not read.thousands
        return Coder(kind, None if plain else _parsers(name, settings).get(key), read.missing)

    def _spelling(self, name: str) -> str | None:
        settings, found = self.config.settings, self.surveys[name]
        keys = found.fitting()
        if name in settings.read.dates and not keys:
            message = f"`{name}` has dates that do not fit `{settings.read.dates[name]}`."
            raise InputError(message, self.config.where("read", "dates", name))
        if name in settings.read.numbers and not {*keys} & {*NUMBERS}:
            return "comma" if "point" not in _parsers(name, settings) else "point"
        if not keys or (found.text and not found.variety and len(found.gap_words) > 1):
            return None
        if found.zeros and keys[0] in NUMBERS and name not in settings.read.numbers:
            self.guesses.about(name, CODES)
            return None
        if len(keys) == 1 or not found.example:
            return keys[0]
        if len(settled := self.proven.intersection(keys[:2])) == 1:
            return settled.pop()
        return self._number_mark(name) if keys[0] in NUMBERS else self._date_order(name)

    def _number_mark(self, name: str) -> str:
        example = self.surveys[name].example or ""
        if self.separator == "," or ("." in example and self.separator != ";"):
            if "," in example:
                self.guesses.about(name, THOUSANDS)
            return "point"
        raise InputError(
            f"`{name}` is ambiguous: the mark in `{example}` may stand for decimals or for "
            'thousands. Set `read: {decimal: "."}` or `read: {decimal: ","}` in the config.',
            self.config.where("read"),
        )

    def _date_order(self, name: str) -> None:
        if name == self.config.settings.time:
            raise InputError(
                f"`{name}` is ambiguous: `{self.surveys[name].example}` may have the day or the "
                f'month first. Give its format, such as `read: {{dates: {{"{name}": "%d/%m/%Y"}}}}`.',
                self.config.where("time"),
            )
        self.guesses.about(name, AMBIGUOUS_DATES)


STRAYS = "Read a few words in {} as gaps; `categorical` keeps them."
CODES = "Read {} as categories, because of leading zeros; `read.numbers` overrides this."
DECIMAL_COMMA = "Read the comma in {} as a decimal mark; `read.decimal` overrides this."
THOUSANDS = "Read the comma in {} as a thousands mark; `read.decimal` overrides this."
DATE_ORDER = "Read the dates in {} with the ORDER; `read.dates` overrides this."
AMBIGUOUS_DATES = (
    "Read the dates in {} as categories, because either the day or the month may come first; "
    "give the format under `read.dates`."
)
