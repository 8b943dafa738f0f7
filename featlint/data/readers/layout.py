"""Finds the header among the first rows of a sheet or a text file."""

from collections.abc import Sequence

from featlint.config.schema import Settings


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def names_target(row: Sequence[str], settings: Settings) -> bool:
    return settings.target in map(str.strip, row)


def find_header(rows: Sequence[Sequence[str]], settings: Settings) -> int:
    """The first row that is about as full as the data; of such rows, one that names the target."""
    counts = [filled(row) for row in rows]
    usual = sorted(filter(None, counts))
    least = 0.7 * usual[len(usual) // 2] if usual else 0
    full = [at for at, count in enumerate(counts) if count > least or count + 1 == least / 0.7 > 2]
    # A title such as "Target: churn" may name it too, so the fullest of them wins.
    named = [at for at in full[:10] if names_target(rows[at], settings)]
    return max(named, key=counts.__getitem__) if named else next(iter(full), 0)


def header_guess(row: int) -> str:
    return f"Took row {row} as the header; `read.header_row` overrides this."
