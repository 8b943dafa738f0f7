"""Finds the configs among a project's files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from featlint.commands import lockfile
from featlint.config import document
from featlint.config.load import DEFAULT, Incomplete, load
from featlint.config.schema import Config
from featlint.core.errors import InputError

Found = dict[Path, Config | InputError]
FOREIGN = ("__pycache__", "node_modules", "site-packages")


def below(folder: Path) -> Found:
    """Those in a folder and its subfolders, less hidden ones and virtual environments."""
    if not (found := among(_walk(folder))):
        raise InputError(
            f"{folder} holds no {DEFAULT}. For a table, run `featlint check DATA --target COLUMN`."
        )
    return found


def among(files: Iterable[Path], named: Sequence[Path] = ()) -> Found:
    """Each config, or why it cannot be read. A base that only shares its keys is not one."""
    paths = list(named)
    for path in files:
        if path.name == lockfile.NAME:
            with suppress(lockfile.Unreadable):
                locked = (path.parent / name for name in lockfile.sections(path))
                paths += filter(Path.is_file, locked)
        elif _looks_like_a_config(path):
            paths.append(path)
    found = {path: _loaded(path) for path in sorted(set(paths))}
    extended = {base.resolve() for c in found.values() if isinstance(c, Config) for base in c.bases}

    def is_base(path: Path) -> bool:
        """Any one sign alone also fits a model's config, which must not go unchecked."""
        called_so = "base" in re.split(r"[._-]", path.name)
        return called_so + isinstance(found[path], Incomplete) + (path.resolve() in extended) >= 2

    return {path: each for path, each in found.items() if path in named or not is_base(path)}


def start_of(path: Path) -> bytes:
    try:
        return document.read(path)
    except OSError:
        return b""


def _loaded(path: Path) -> Config | InputError:
    try:
        return load(path)
    except InputError as error:
        return error


def _looks_like_a_config(path: Path) -> bool:
    """A CI job may be called featlint.yaml too, so that name alone is not always enough."""
    if "featlint" not in path.name or path.suffix not in (".yaml", ".yml") or not path.is_file():
        return False
    parents = Path(os.path.relpath(path)).parent.parts
    if path.name == DEFAULT.name and not any(re.match(r"\.[^.]", part) for part in parents):
        return True
    keys = set(re.findall(rb"(?m)(?:^|\")(data|target|extends)\"?:", start_of(path)))
    return b"extends" in keys or keys == {b"data", b"target"}


def _walk(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if name[0] != "." and name not in FOREIGN]
        if "pyvenv.cfg" in names and Path(folder) != top:
            inner.clear()
        yield from (Path(folder, name) for name in names if "featlint" in name)
