"""Local files: one, a folder or a glob."""

from __future__ import annotations

import glob
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from featlint.config.paths import resolve
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent, InputError
from featlint.core.files import blocks
from featlint.sources import pointers

if TYPE_CHECKING:
    from featlint.sources.table import Table

PARQUET = (".parquet", ".parq", ".pq")


@dataclass(frozen=True)
class File:
    path: Path  # absolute, since a worker on a cluster has another working folder
    shown: str
    keys: tuple[tuple[str, str], ...] = ()  # from folders named `column=value`


@dataclass(frozen=True)
class Files:
    """A `Source`."""

    config: Config
    shown: str
    key: tuple[str, ...]  # where the config names it

    @property
    def path(self) -> Path:
        return resolve(self.config, self.shown)

    def require(self) -> None:
        self.locate()

    def fingerprint(self) -> Iterator[bytes]:
        for file in self.locate():
            yield "".join(f"{key}={value}/" for key, value in file.keys).encode()
            yield from blocks(file.path)

    def tables(self) -> list[Table]:
        from featlint.sources.formats import read_file

        return [read_file(file, self.config.settings) for file in self.locate()]

    def locate(self) -> list[File]:
        where, text = self.config.where(*self.key), self.shown
        if not text:
            raise InputError("`data` must name the table's file.", where)
        if "://" in text:
            raise InputError("featlint reads local files only. Download the data first.", where)
        try:
            found = list(_expand(self.path.absolute(), text))
            if pointer := next((file for file in found if pointers.lfs_object(file.path)), None):
                message = f"`{pointer.shown}` is a Git LFS pointer. Run `git lfs pull`."
                raise DataAbsent(message, where)
            if found:
                return found
            problem = "holds no Parquet files" if self.path.is_dir() else "does not exist"
            if any(pointers.dvc_entries(self.path)):
                problem = "is tracked by DVC and not pulled. Run `dvc pull`"
        except OSError as error:
            raise InputError(f"Cannot read `{text}`: {error.strerror}.", where) from None
        raise DataAbsent(f"The data `{text}` {problem}.", where)


def _expand(path: Path, text: str) -> Iterator[File]:
    if path.is_file():
        yield File(path, text)
        return
    root = next(place for place in (path, *path.parents) if place.is_dir())
    if root == path:
        every = list(path.rglob("*"))
        paths = [each for each in every if each.suffix.lower() in PARQUET]
        paths = paths or [each for each in every if not each.suffix]  # as Hive and Athena write
    else:
        names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        paths = [root / name for name in names if not name.endswith(".dvc")]
    for each in sorted(paths):
        parts = each.relative_to(root).parts
        # Spark and others keep their own records in names such as _SUCCESS and .part.crc.
        if each.is_file() and not any(part[0] in "._" and "=" not in part for part in parts):
            keys = tuple(part.partition("=")[::2] for part in parts[:-1] if "=" in part)
            yield File(each, text if "$" in text else f"{text} ({each.name})", keys)
