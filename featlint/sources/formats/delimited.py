"""CSV and its relatives. Every cell is read as text, and typed later from the whole column."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa

from featlint.config.schema import Settings
from featlint.core.errors import InputError
from featlint.sources.files import File
from featlint.sources.formats.layout import (
    filled,
    find_header,
    header_guess,
    label_rows,
    names_target,
    trimmed,
    without_total,
)
from featlint.sources.formats.lines import Lines, split_fields
from featlint.sources.formats.text import find_encoding, open_text, undecodable
from featlint.sources.table import Table, column_names, in_memory

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
HEAD_LINES = 60


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    header_line: int  # counting from 1
    rows: list[list[str]]  # the first that follow the header
    starts: list[int]  # the line of each, and of the next
    width: int  # of most rows
    score: tuple[Any, ...]


def read(file: File, settings: Settings) -> Table:
    encoding, guesses = find_encoding(file, settings.read.encoding)
    try:
        with open_text(file, encoding) as stream:
            lines = list(islice(stream, (settings.read.header_row or 0) + HEAD_LINES))
    except UnicodeError:
        raise undecodable(file) from None
    given = settings.read.separator
    if given is not None and len((given := given.replace("\\t", "\t")).encode()) != 1:
        raise InputError("`read.separator` must be one ASCII character.")
    layouts = (_layout(lines, separator, settings) for separator in given or SEPARATORS)
    layout = max(layouts, key=lambda each: each.score)
    if not filled(layout.header):
        raise InputError(f"`{file.shown}` is empty.")
    if not given and layout.separator != ",":
        name = SEPARATORS[layout.separator]
        guesses.append(f"Split the columns at {name}; `read.separator` overrides this.")
    if layout.header_line > 1 and not settings.read.header_row:
        guesses.append(header_guess(layout.header_line))
    names = column_names(trimmed(layout.header, settings), file.shown)
    start = layout.starts[label_rows(layout.rows, guesses)]
    part = Lines(file, encoding, layout.separator, start, tuple(names))
    first = list(islice(part.batches(names), 2))
    if len(first) == 1:
        table = in_memory(without_total(first[0](), guesses), file.shown)
    else:
        table = Table(file.shown, dict.fromkeys(names, pa.string()), [part])
    table.separator, table.guesses, table.repairs = layout.separator, guesses, part.repairs
    return table


def _layout(lines: list[str], separator: str, settings: Settings) -> Layout:
    """How the first lines look when split at this separator, and how convincing that is."""
    skip = (settings.read.header_row or 1) - 1
    reader = split_fields(lines[skip:], separator)
    rows, ends = [], [skip]
    for row in reader:
        rows.append(row)
        ends.append(skip + reader.line_num)
    if not rows:
        return Layout(separator, [], 1, [], [2], 0, ())
    at = 0 if settings.read.header_row else find_header(rows, settings)
    header, body = rows[at], [row for row in rows[at + 1 :] if filled(row)]
    width, alike = (Counter(map(len, body)).most_common(1) or [(len(header), 0)])[0]
    if width == len(header) + 1 > 2:
        # Either each row ends in a separator, or R wrote row names and no header for them.
        trailing = not any(row[-1].strip() for row in body if len(row) == width)
        if trailing or len({row[0] for row in body}) == len(body):
            header = [*header, ""] if trailing else ["", *header]
    fits = len(header) >= width > 1
    score = (
        names_target(header, settings),
        fits,
        alike,
        len(header) > 1,
        separator == "," and not fits,
    )
    first, *starts = (end + 1 for end in ends[at:])
    return Layout(separator, header, first, rows[at + 1 :], starts, width, score)
