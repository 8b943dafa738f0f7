"""The rows of a query. It runs once, into a local copy."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from featlint.config import addresses, paths
from featlint.config.load import text_of
from featlint.core.errors import InputError
from featlint.sources import session
from featlint.sources.remote import Remote

if TYPE_CHECKING:
    from featlint.sources.copies import Copy
    from featlint.sources.table import Table

COMMENT = r"--[^\n]*|/\*.*?\*/"
QUOTED = r"""\b[Ee]'(?:\\.|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`|(?P<tag>\$\w*\$).*?(?P=tag)"""
READS = re.compile(r"(?i)[\s(]*(select|with|from|table|values|pivot|unpivot)\b")
NESTED = ("serving", "build")  # their tables lie under a further `data`
UNORDERED = (
    "The query has no `ORDER BY`, so its rows may come in another order each time, and a split by "
    "position may hold out other rows than your code did. Order by a unique key in both."
)


@dataclass(frozen=True)
class Queried(Remote):
    """A `Source`."""

    sql: str | None  # the text, or its file; None for the one table of a database file
    connection: str  # as written; empty for a DuckDB in memory

    def identity(self) -> str:
        return f"{self.shown}\n{' '.join(self._text().split())}"

    def fingerprint(self) -> Iterator[bytes]:
        yield self._text().encode()
        yield self._copy().fingerprint()

    def tables(self) -> list[Table]:
        table = self._copy().table(self.shown)
        by_position = self.config.settings.split.method in ("random", "cv")
        if by_position and self.sql and not _ordered(self._text()):
            table.guesses.append(UNORDERED)
        return [table]

    def _text(self) -> str:
        if not self.sql or not addresses.is_file(self.sql):
            return self.sql or ""
        try:
            text = text_of(paths.resolve(self.config, self.sql), paths.shown(self.config, self.sql))
        except InputError as error:
            raise InputError(str(error), self.config.where(*self.key)) from None
        return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))

    def _copy(self) -> Copy:
        from featlint.sources import copies, databases

        with self.connecting(self.connection):
            sql = None if self.sql is None else _statement(self._text())
            place = self.config.where(*self.key, *["data"] * (self.key[0] in NESTED), "sql")
            folder = Path(place.path if place else "").parent  # of the config or of its base
            names_files = re.search(r"""['"][^'"]*[./]""", sql or "")
            database = databases.named(
                self.config, self.connection, folder if names_files else None
            )

            def fetch() -> Copy:
                with closing(databases.batches(database, sql)) as batches:
                    return copies.of_batches(batches)

            copy = session.current().once((database, sql), fetch)
            if not copy.rows:
                raise ValueError("the result has no rows")
            return copy


def _code(text: str) -> str:
    """The query with its comments and quoted parts blanked out, at the same length."""

    def blanked(found: re.Match[str]) -> str:
        return (" " if found[0].startswith(("--", "/*")) else "_") * len(found[0])

    return re.sub(f"(?s){COMMENT}|{QUOTED}", blanked, text)


def _statement(text: str) -> str:
    """Less a closing semicolon or comment, since a driver may wrap it in brackets."""
    code = _code(text).rstrip("; \t\r\n")
    if ";" in code or not READS.match(code):
        raise ValueError("the query must be one statement that only reads, such as a `SELECT`")
    return text[: len(code)].strip()


def _ordered(text: str) -> bool:
    """An `ORDER BY` in a window or a subquery does not count."""
    code, inner = _code(text), 1
    while inner:
        code, inner = re.subn(r"\([^()]*\)", " ", code)
    return bool(re.search(r"(?i)\border\s+by\b", code))
