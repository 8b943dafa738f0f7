"""Local files: one, a folder or a glob."""

from __future__ import annotations

import glob
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from featlint.config.paths import resolve
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent, InputError
from featlint.core.files import blocks
from featlint.sources import pointers, session

if TYPE_CHECKING:
    from featlint.sources.table import Table

PARQUET = (".parquet", ".parq", ".pq")
DELTA_LOG = "_delta_log"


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
        from featlint.sources.formats import delta, read_file, read_once

        if (self.path / DELTA_LOG).is_dir():
            return [delta.read(self.path.absolute(), self.shown)]
        read = read_once if self.path.resolve() in session.current().shared else read_file
        return [read(file, self.config.settings) for file in self.locate()]

    def locate(self) -> list[File]:
        """The files, if all are here. Those of a Delta table are its log."""
        found, where = self.listed(), self.config.where(*self.key)
        if pointer := next((file for file in found if pointers.lfs_object(file.path)), None):
            raise DataAbsent(f"`{pointer.shown}` is a Git LFS pointer. Run `git lfs pull`.", where)
        if self.path.is_file():
            return found
        problem = "holds no Parquet files" if self.path.is_dir() else "does not exist"
        tracked = [file for file, _ in pointers.dvc_entries(self.path)]
        if tracked and not (
            found and all(f.with_suffix("").exists() for f in tracked if f.suffix == ".dvc")
        ):
            problem, found = "is tracked by DVC and not pulled. Run `dvc pull`", []
        if not found:
            raise DataAbsent(f"The data `{self.shown}` {problem}.", where)
        return found

    def listed(self) -> list[File]:
        """The files that are there, pointers included."""
        where, text = self.config.where(*self.key), self.shown
        if not text:
            raise InputError("`data` must name the table's file.", where)
        try:
            return list(_expand(self.path.absolute(), text))
        except OSError as error:
            raise InputError(f"Cannot read `{text}`: {error.strerror}.", where) from None


def _expand(path: Path, text: str) -> Iterator[File]:
    if path.is_file():
        path.open("rb").close()
        yield File(path, text)
        return
    root = next(place for place in (path, *path.parents) if place.is_dir())
    if (path / DELTA_LOG).is_dir():
        root = path / DELTA_LOG
        paths = [each for each in root.iterdir() if each.suffix in (".json", ".parquet")]
    else:
        pattern = "**" if root == path else str(path.relative_to(root))
        names = glob.glob(pattern, root_dir=root, recursive=True)  # noqa: PTH207
        paths = [root / name for name in names if not name.endswith(".dvc")]
        folders = {folder for each in paths for folder in each.parents}
        refuse_table_formats(folders, text, lambda folder, name: any(folder.glob(name)))
    for each in sorted(paths, key=str):  # as pyarrow orders them
        parts = each.relative_to(root).parts
        if each.is_file() and not is_hidden(parts) and (root != path or _is_parquet(each)):
            keys = partition_keys(parts)
            yield File(each, text if "$" in text else f"{text} ({each.name})", keys)


def _is_parquet(path: Path) -> bool:
    """Hive, Athena and Spark write parts with no suffix, or with one such as .c000."""
    with path.open("rb") as file:
        named = path.suffix.lower() in PARQUET or file.read(4) == b"PAR1"
    return named or (not path.suffix and pointers.lfs_object(path) is not None)


def is_hidden(parts: Sequence[str]) -> bool:
    """Spark and others keep their own records in names such as _SUCCESS and .part.crc."""
    return any(part[0] in "._" and "=" not in part for part in parts)


def partition_keys(parts: Sequence[str]) -> tuple[tuple[str, str], ...]:
    return tuple(part.partition("=")[::2] for part in parts[:-1] if "=" in part)


def refuse_table_formats(
    folders: Iterable[Any], text: str, has: Callable[[Any, str], bool]
) -> None:
    """These keep replaced and deleted rows beside the others, so their files are not the table."""
    for folder in folders:
        if has(folder, DELTA_LOG):
            raise InputError(
                f"`{text}` is among the files of a Delta table. Name the table's own folder."
            )
        iceberg = has(folder, "metadata/*.metadata.json")
        if iceberg or has(folder, ".hoodie"):
            kind = "an Iceberg" if iceberg else "a Hudi"
            raise InputError(
                f"`{text}` is {kind} table, which featlint does not read. Export it to Parquet."
            )
