"""Hashing files, and writing them so that nothing is lost."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from featlint.core.errors import InputError


def blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(lambda: file.read(2**20), b"")


def sha256(content: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for block in content:
        digest.update(block)
    return digest.hexdigest()


def refuse_input(path: Path, inputs: Iterable[Path]) -> None:
    """Stop an output from replacing a file that the run reads."""
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise InputError(f"{path} is an input of this run, so it will not be overwritten.")


def write(path: Path, content: bytes) -> None:
    """Replace the file whole or not at all, keeping its permissions and any link to it."""
    real = path.resolve()
    draft = real.with_name(f".{real.name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content)
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
