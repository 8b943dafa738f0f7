"""Finds the table among the titles and totals of a sheet or a text file."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from featlint.config.roles import named_columns
from featlint.config.schema import Settings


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
