"""One reader for each format, chosen by the file's suffix."""

from dataclasses import replace

from featlint.config.roles import named_columns
from featlint.config.schema import Settings
from featlint.core.errors import InputError
from featlint.sources import copies, session
from featlint.sources.files import PARQUET, File
from featlint.sources.formats import delimited, others, parquet
from featlint.sources.formats.text import COMPRESSED
from featlint.sources.table import Table, reading

READERS = {
    **dict.fromkeys(PARQUET, parquet.read),
    **dict.fromkeys((".feather", ".arrow", ".arrows", ".ipc"), others.feather),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), others.json_lines),
    **dict.fromkeys((".xlsx", ".xlsm"), others.workbook),
}
UNSUPPORTED = ".xls .xlsb .ods .pkl .pickle .joblib .npy .npz .h5 .orc .dta .sav .rds .db .sqlite"


def read_once(file: File, settings: Settings) -> Table:
    """For a file that several configs name. A typed format is as quick to read as a copy is."""

    def parsed() -> Table | None:
        table = read_file(file, settings)
        return copies.of_table(table) if table.pandas is None else None

    # The target picks a workbook's sheet, and the config's names settle how a header is spelt.
    sheet = READERS.get(file.path.suffix.lower()) is others.workbook and settings.target
    table = session.current().once((file.path.resolve(), repr(settings.read), sheet), parsed)
    if table is None or any(name not in table.schema for _, name in named_columns(settings)):
        return read_file(file, settings)
    return replace(table, shown=file.shown)


def read_file(file: File, settings: Settings) -> Table:
    suffix = file.path.suffix.lower()
    if suffix in COMPRESSED:
        suffix = file.path.with_suffix("").suffix.lower()
    if suffix in UNSUPPORTED.split():
        raise InputError(
            f"featlint does not read the format of `{file.shown}`. "
            "Save it as Parquet, CSV, Feather, JSON Lines or xlsx."
        )
    with reading(file.shown):
        with file.path.open("rb") as stream:
            start = stream.read(4)
        if not start:
            raise InputError(f"`{file.shown}` is empty.")
        reader = parquet.read if start == b"PAR1" else READERS.get(suffix, delimited.read)
        return reader(file, settings)
