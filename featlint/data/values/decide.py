"""Picks how to read each column, and says what it guessed."""

from __future__ import annotations

from collections.abc import Mapping

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.data.guesses import Guesses
from featlint.data.values.cells import MISSING_LABELS, SPELLINGS, Coder
from featlint.data.values.numbers import parse_numbers
from featlint.data.values.survey import DATES, NUMBERS, Survey, parsers_for

STRAYS = "Read a few words in {} as missing; `categorical` keeps them."
INFINITE = "Read infinite values in {} as missing."
CODES = "Read {} as categories, because of leading zeros; `read.numbers` overrides this."
DECIMAL_COMMA = "Read the comma in {} as a decimal mark; `read.decimal` overrides this."
THOUSANDS = "Read the comma in {} as a thousands mark; `read.decimal` overrides this."
DATE_ORDER = "Read the dates in {} with the ORDER; `read.dates` overrides this."
AMBIGUOUS_DATES = (
    "Read the dates in {} as categories, because either the day or the month may come first; "
    "give the format under `read.dates`."
)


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
        if found.infinite:
            self.guesses.about(name, INFINITE)
        if found.missing_words and read.missing is None:
            self.guesses.missing_words |= found.missing_words
        if key == "comma" and not (read.decimal or read.thousands):
            self.guesses.about(name, DECIMAL_COMMA)
        if key in DATES and found.text and (found.example or len(found.fitting()) == 1):
            self.guesses.about(name, DATE_ORDER.replace("ORDER", key))
        kind = "date" if key == "format" else SPELLINGS[key][0]
        decimal = None if read.thousands else {"point": ".", "comma": ","}.get(key)
        return Coder(
            kind, parsers_for(name, settings).get(key, parse_numbers), read.missing, decimal
        )

    def _spelling(self, name: str) -> str | None:
        settings, found = self.config.settings, self.surveys[name]
        keys = found.fitting()
        if name in settings.read.dates and not keys:
            message = f"`{name}` has dates that do not fit `{settings.read.dates[name]}`."
            raise InputError(message, self.config.where("read", "dates", name))
        if name in settings.read.numbers and not {*keys} & {*NUMBERS}:
            return "comma" if "point" not in parsers_for(name, settings) else "point"
        if not keys or (
            not found.variety
            and found.missing_words - {*MISSING_LABELS, *(settings.read.missing or ())}
        ):
            return None
        if found.zeros and keys[0] in NUMBERS and name not in settings.read.numbers:
            self.guesses.about(name, CODES)
            return None
        if len(keys) == 1 or not found.example:
            return keys[0]
        if len(settled := self.proven.intersection(keys[:2])) == 1:
            return settled.pop()
        if keys[0] in NUMBERS:
            return self._number_mark(name)
        self._report_date_order(name)
        return None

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

    def _report_date_order(self, name: str) -> None:
        if name == self.config.settings.time:
            raise InputError(
                f"`{name}` is ambiguous: `{self.surveys[name].example}` may have the day or the "
                "month first. Give its format, such as `%d/%m/%Y`, under `read.dates`.",
                self.config.where("time"),
            )
        self.guesses.about(name, AMBIGUOUS_DATES)
