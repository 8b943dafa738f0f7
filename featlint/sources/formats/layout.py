"""Finds the table among the titles and totals of a sheet or a text file."""

import re
from collections.abc import Sequence
from itertools import filterfalse, takewhile, zip_longest

import pyarrow as pa
import pyarrow.compute as pc

from featlint.config.roles import named_columns
from featlint.config.schema import Settings
from featlint.core.text import counted

MOST_LABEL_ROWS = 3
LEAST_ROWS = 10  # that show what a column holds
FEW_VALUES = 0.2  # distinct ones, as a share of the rows
NUMBER = re.compile(r"\W*\d[\W\dETZe]*")  # or a date
NO_VALUE = re.compile(r"(?i)\W*|#?n/?a|nan|null|none")


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def names_target(row: Sequence[str], settings: Settings) -> bool:
    return settings.target.strip().casefold() in (cell.strip().casefold() for cell in row)


def trimmed(header: Sequence[str], settings: Settings) -> list[str]:
    """Names without stray spaces, unless the config spells them with those."""
    spelt = {name.strip(): name for _, name in named_columns(settings)}
    return [spelt.get(cell.strip(), cell.strip()) for cell in header]


def find_header(rows: Sequence[Sequence[str]], settings: Settings) -> int:
    """The first row that is about as full as the data; of such rows, one that names the target."""
    counts = [filled(row) for row in rows]
    usual = sorted(filter(None, counts))
    median = usual[len(usual) // 2] if usual else 0
    # A saved index leaves one name blank.
    full = [
        at for at, count in enumerate(counts) if count > 0.7 * median or count == median - 1 > 1
    ]
    # A title such as "Target: churn" may name it too, so the fullest of them wins.
    named = [at for at in full[:10] if names_target(rows[at], settings)]
    return max(named, key=counts.__getitem__) if named else next(iter(full), 0)


def label_rows(rows: Sequence[Sequence[str]], guesses: list[str]) -> int:
    """How many of these rows, the first under a header, only describe the columns."""
    body = [row for row in rows[MOST_LABEL_ROWS:] if filled(row)]
    count = len(list(takewhile(lambda row: _are_labels(row, body), rows[:MOST_LABEL_ROWS])))
    if count:
        guesses.append(f"Skipped {counted(count, 'row')} of questions or units under the header.")
    return count


def _are_labels(row: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """No cell is a number or occurs again, and some stand above numbers or above a few values."""
    above_numbers = above_few = 0
    for column in zip_longest(row, *body, fillvalue=""):
        cell, *below = map(str.strip, column)
        if NO_VALUE.fullmatch(cell):
            continue
        if cell in below or NUMBER.fullmatch(cell):
            return False
        if len(below := list(filterfalse(NO_VALUE.fullmatch, below))) >= LEAST_ROWS:
            numbers = all(map(NUMBER.fullmatch, below))
            above_numbers += numbers
            above_few += not numbers and len(set(below)) <= FEW_VALUES * len(below)
    # A word above numbers is twice the evidence that a rare label is.
    return 2 * above_numbers + above_few >= 3


def without_total(rows: pa.Table, guesses: list[str]) -> pa.Table:
    """The rows, less a last one that a spreadsheet's author added to sum them."""
    for column in rows.columns[:3] if len(rows) > 2 else ():
        totals = pc.match_substring_regex(column, r"(?i)^\s*(grand )?(totals?|sum):?\s*$")
        if totals[-1].as_py() and pc.sum(totals).as_py() == 1:
            guesses.append("Left out the last row, which holds totals.")
            return rows.slice(0, len(rows) - 1)
    return rows


def header_guess(row: int) -> str:
    return f"Took row {row} as the header; `read.header_row` overrides this."
