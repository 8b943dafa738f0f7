"""Which files hold the data. The hook calls this, so it imports no numeric library."""

import glob
import hashlib
from dataclasses import dataclass
from pathlib import Path

from featlint.config.paths import resolve
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent, InputError

PARQUET = (".parquet", ".parq", ".pq")
LFS_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class File:
    path: Path
    shown: str  # for messages: as the config wrote it, with variables unexpanded
    keys: tuple[tuple[str, str], ...] = ()  # from folders named `column=value`

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # A worker on a cluster has another working folder.
        return File, (self.path.absolute(), self.shown, self.keys)


def files(config: Config) -> list[Path]:
    return [file.path for file in (*data_files(config), *held_out_files(config))]


def fingerprint(config: Config) -> str:
    """The SHA-256 of the files' bytes in turn; for one file, what `sha256sum` prints."""
    digest = hashlib.sha256()
    for file in (*data_files(config), *held_out_files(config)):
        digest.update("".join(f"{key}={value}/" for key, value in file.keys).encode())
        with file.path.open("rb") as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()


def data_files(config: Config) -> list[File]:
    if not config.settings.data:
        raise InputError("`data` must name the table's file.", config.where("data"))
    return _locate(config, config.settings.data, "data")


def held_out_files(config: Config) -> list[File]:
    split = config.settings.split
    if split.method != "files":
        return []
    if not split.test:
        raise InputError("A `files` split needs `test`, the test file.", config.where("split"))
    return _locate(config, split.test, "split", "test")


def _locate(config: Config, text: str, *key: str) -> list[File]:
    where = config.where(*key)
    if "://" in text:
        raise InputError("featlint reads local files only. Download the data first.", where)
    path = resolve(config, text)
    try:
        found = _expand(path, text)
        for file in found:
            with file.path.open("rb") as stream:
                if stream.read(len(LFS_POINTER)) == LFS_POINTER:
                    message = f"`{file.shown}` is a Git LFS pointer. Run `git lfs pull`."
                    raise DataAbsent(message, where)
        if found:
            return found
        if _tracked_by_dvc(path):
            raise DataAbsent(f"`{text}` is tracked by DVC and not pulled. Run `dvc pull`.", where)
        problem = "holds no Parquet files" if path.is_dir() else "does not exist"
    except OSError as error:
        raise InputError(f"Cannot read `{text}`: {error.strerror}.", where) from None
    raise DataAbsent(f"The data `{text}` {problem}.", where)


def _expand(path: Path, text: str) -> list[File]:
    if path.is_file():
        return [File(path, text)]
    root = next(place for place in (path, *path.parents) if place.is_dir())
    if root == path:
        every = list(path.rglob("*"))
        paths = [each for each in every if each.suffix.lower() in PARQUET]
        paths = paths or [each for each in every if not each.suffix]  # as Hive and Athena write
    else:
        names = glob.glob(str(path.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
        paths = [root / name for name in names if not name.endswith(".dvc")]
    found = []
    for each in sorted(paths):
        parts = each.relative_to(root).parts
        # Spark and others keep their own records in names such as _SUCCESS and .part.crc.
        if each.is_file() and not any(part[0] in "._" and "=" not in part for part in parts):
            keys = tuple(part.partition("=")[::2] for part in parts[:-1] if "=" in part)
            found.append(File(each, text if "$" in text else f"{text} ({each.name})", keys))
    return found


def _tracked_by_dvc(path: Path) -> bool:
    """Whether a pointer stands for the path or a folder above it, or a pipeline writes it."""
    for place in (path, *path.parents):
        if Path(f"{place}.dvc").is_file() and place.name:
            return True
        lock = place / "dvc.lock"
        if place != path and lock.is_file():
            outputs = lock.read_bytes().splitlines()
            inner = path.relative_to(place)
            entries = [f"path: {each.as_posix()}".encode() for each in (inner, *inner.parents)]
            if any(line.strip(b" -") in entries for line in outputs):
                return True
    return False
