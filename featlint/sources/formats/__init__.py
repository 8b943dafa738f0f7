"""One reader for each format, chosen by the file's suffix."""

from featlint.config.schema import Settings
from featlint.core.errors import InputError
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
