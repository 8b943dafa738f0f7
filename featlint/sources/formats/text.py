"""Opens a text file, whatever its compression, encoding and line ends."""

import bz2
import gzip
import io
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
from charset_normalizer import from_bytes

from featlint.core.errors import InputError
from featlint.sources.files import File

SAMPLE_BYTES = 2**24
ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def _open_zip(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name[-1] != "/" and "__MACOSX" not in name]
        if len(names) != 1:
            raise InputError(f"The zip archive holds {len(names)} files. Extract the table first.")
        return archive.open(names[0])


COMPRESSED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
    ".zst": lambda path: pa.input_stream(path, "zstd"),
}


def _open_bytes(file: File) -> Any:
    opener = COMPRESSED.get(file.path.suffix.lower())
    return opener(file.path) if opener else file.path.open("rb")


def open_text(file: File, encoding: str) -> TextIO:
    name = encoding.lower().replace("_", "-")
    return io.TextIOWrapper(_open_bytes(file), "utf-8-sig" if name in ("utf-8", "utf8") else name)


def find_encoding(file: File, given: str | None) -> tuple[str, list[str]]:
    """The encoding, and a sentence if it is a guess worth stating."""
    if given:
        return given, []
    with _open_bytes(file) as stream:
        sample = stream.read(SAMPLE_BYTES)
    if len(sample) == SAMPLE_BYTES:
        sample = sample.rstrip(bytes(range(128, 256)))  # the cut may have split a character
    # With no chunk to rate as prose, the first that decodes wins, whatever the text says.
    options: dict[str, Any] = {"steps": 1, "chunk_size": 0, "preemptive_behaviour": False}
    if (best := from_bytes(sample, cp_isolation=ENCODINGS, **options).best()) is None:
        raise undecodable(file)
    name = best.encoding.replace("_", "-")
    guess = f"Read the text as {name}; `read.encoding` overrides this."
    return name, [] if name == "utf-8" else [guess]


def undecodable(file: File) -> InputError:
    return InputError(
        f"Cannot decode `{file.shown}`. If it is text, name its encoding with `read.encoding`."
    )
