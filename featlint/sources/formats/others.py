"""Feather, JSON Lines and Excel files, which are read whole."""

import json
import warnings
from typing import Any

import pyarrow as pa

from featlint.config.schema import Settings
from featlint.core.errors import InputError, suggestion
from featlint.sources.files import File
from featlint.sources.formats.layout import (
    find_header,
    header_guess,
    label_rows,
    names_target,
    trimmed,
    without_total,
)
from featlint.sources.formats.text import find_encoding, open_text
from featlint.sources.table import Table, cell_column, column_names, in_memory, text_column


def feather(file: File, settings: Settings) -> Table:
    content = pa.memory_map(str(file.path)).read_buffer()
    is_file = content[:6].to_pybytes() == b"ARROW1"  # or else it is Arrow's streaming format
    rows = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(content).read_all()
    return in_memory(rows, file.shown, pandas=rows.schema.pandas_metadata or {})


def json_lines(file: File, settings: Settings) -> Table:
    encoding, guesses = find_encoding(file, settings.read.encoding)
    with open_text(file, encoding) as stream:
        text = stream.read()
    records: list[Any] = []
    # One array of records is as common as one record a line.
    for number, line in enumerate([text] if text.lstrip()[:1] == "[" else text.split("\n")):
        try:
            found = json.loads(line) if line.strip() else []
        except json.JSONDecodeError as error:
            place = f"Line {number + error.lineno} of `{file.shown}`"
            raise InputError(f"{place} is not JSON. Write one object a line.") from None
        records += found if isinstance(found, list) else [found]
    if not all(isinstance(record, dict) for record in records):
        raise InputError(f"Each record of `{file.shown}` must be a JSON object.")
    keys = list({key: None for record in records for key in record})
    names = column_names(keys, file.shown)
    columns = [cell_column([record.get(key) for record in records]) for key in keys]
    return in_memory(pa.Table.from_arrays(columns, names), file.shown, guesses=guesses)


def workbook(file: File, settings: Settings) -> Table:
    import openpyxl

    read, guesses = settings.read, []
    with warnings.catch_warnings(), file.path.open("rb") as stream:
        warnings.simplefilter("ignore")  # about styles and other things that do not matter here
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        if read.sheet is not None and read.sheet not in sheets:
            hint = suggestion(read.sheet, sheets)
            raise InputError(f"`{file.shown}` has no sheet `{read.sheet}`.{hint}")
        title = read.sheet or max(
            sheets, key=lambda title: _promise(_rows(sheets[title], 60), settings)
        )
        rows = _rows(sheets[title])
    if len(sheets) > 1 and not read.sheet:
        guesses.append(f"Read the sheet `{title}`; `read.sheet` overrides this.")
    at = read.header_row - 1 if read.header_row else find_header(rows[:60], settings)
    if at and not read.header_row:
        guesses.append(header_guess(at + 1))
    del rows[at + 1 : at + 1 + label_rows(rows[at + 1 : at + 60], guesses)]
    width = max(map(len, rows[at:]), default=0)
    padded = [row + [""] * (width - len(row)) for row in rows[at:]]
    columns = [cells for cells in zip(*padded, strict=True) if any(cells)]
    names = column_names(trimmed([cells[0] for cells in columns], settings), file.shown)
    body = pa.Table.from_arrays([text_column(cells[1:]) for cells in columns], names)
    return in_memory(without_total(body, guesses), file.shown, guesses=guesses)


def _rows(sheet: Any, most: int | None = None) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size
    rows = sheet.iter_rows(max_row=most, values_only=True)
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def _promise(rows: list[list[str]], settings: Settings) -> tuple[bool, int]:
    """Ranks sheets: one whose header names the target, then one with many rows."""
    named = bool(rows) and names_target(rows[find_header(rows, settings)], settings)
    return named, sum(map(any, rows))
