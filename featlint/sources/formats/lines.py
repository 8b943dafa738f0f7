"""The rows of a delimited file, a batch of lines at a time."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.csv

from featlint.core.errors import InputError
from featlint.sources.files import File
from featlint.sources.formats.layout import filled
from featlint.sources.formats.text import open_text, undecodable
from featlint.sources.table import LEAST_BATCH_ROWS, Batch, reading, text_column

BATCH_CHARACTERS = 2**24
SHORT = "Read the fields that some lines lack at their end as missing (first on line {})."
NOTE = "Skipped lines that are notes or repeat the header (first on line {})."


@dataclass(frozen=True)
class Lines:
    """A `Part`. pyarrow parses it, but for a batch with ragged lines, which it cannot pad."""

    file: File
    encoding: str
    separator: str
    start: int  # the first line of data, counting from 1
    names: tuple[str, ...]
    repairs: dict[str, int] = field(default_factory=dict, compare=False)

    def batches(self, columns: Sequence[str]) -> Iterator[Batch]:
        line = self.start
        with reading(self.file.shown), open_text(self.file, self.encoding) as stream:
            try:
                for _ in range(line - 1):
                    stream.readline()
                size = max(BATCH_CHARACTERS, len(self.names) * LEAST_BATCH_ROWS * 8)
                while text := _next_batch(stream, size):
                    yield partial(self._parse, text, line, columns)
                    line += text.count("\n")
            except UnicodeError:
                raise undecodable(self.file) from None

    def _parse(self, text: str, line: int, columns: Sequence[str]) -> pa.Table:
        if not self._is_irregular(text):
            with suppress(pa.ArrowInvalid):  # rows of different lengths
                return self._parse_regular(text.encode(), columns)
        with reading(self.file.shown):
            rows = list(self._mended_rows(text, line))
        places = {name: at for at, name in enumerate(self.names)}
        arrays = [text_column([row[places[name]] for row in rows]) for name in columns]
        return pa.Table.from_arrays(arrays, list(columns))

    def _is_irregular(self, text: str) -> bool:
        """Whether Arrow would misread it without complaint."""
        if '"' in text and (text.count('"') % 2 or f'{self.separator} "' in text[:100_000]):
            return True
        header = self.separator.join(self.names)
        return header in text or '"{}"'.format(f'"{self.separator}"'.join(self.names)) in text

    def _parse_regular(self, block: bytes, columns: Sequence[str]) -> pa.Table:
        return pa.csv.read_csv(
            pa.BufferReader(block),
            pa.csv.ReadOptions(
                use_threads=False, block_size=len(block) + 1, column_names=self.names
            ),
            pa.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(columns, pa.string()),
                include_columns=columns,
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    def _mended_rows(self, text: str, first_line: int) -> Iterator[list[str]]:
        width, header = len(self.names), list(self.names)
        lines = io.StringIO(text).readlines()
        reader = split_fields([*lines, "\n"], self.separator)
        end = 0
        for row in reader:
            line, spanned, end = first_line + end, reader.line_num - end, reader.line_num
            place = f"Line {line} of `{self.file.shown}`"
            if spanned > 1 and (len(row) != width or end > len(lines)):
                raise InputError(f"{place} opens a quote that does not close. Mend that line.")
            if len(row) > width and filled(row[width:]):
                raise InputError(
                    f"{place} has {len(row)} fields, but the header has {width}. Mend that line, "
                    "or set `read.separator` or `read.header_row`."
                )
            if not any(row) or (len(row) == 1 and not row[0].strip(" \t\x1a")):
                continue
            note = row[0].startswith("#") or (len(row) == 1 and width > 2)
            if row == header or (note and len(row) < width):
                self._record(NOTE, line)
                continue
            if len(row) < width:
                self._record(SHORT, line)
            yield row + [""] * (width - len(row))

    def _record(self, repair: str, line: int) -> None:
        self.repairs[repair] = min(line, self.repairs.get(repair, line))


def split_fields(lines: Sequence[str], separator: str) -> Any:
    csv.field_size_limit(2**31 - 1)  # the default refuses a long document in one cell
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ")


def _next_batch(stream: TextIO, size: int) -> str:
    """Text up to a line end that is outside quotes; a stray quote only delays the cut."""
    parts = [stream.read(size), stream.readline()]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    while quotes % 2 and parts[-1] and len(parts) < 1000:
        parts.append(stream.readline())
        quotes += parts[-1].count('"')
    return "".join(parts)
