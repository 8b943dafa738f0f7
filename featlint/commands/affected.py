"""Which configs a set of changed files affects."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from featlint.commands import lockfile
from featlint.commands.lock import data_paths
from featlint.config import document, paths
from featlint.config.load import DEFAULT, load
from featlint.config.schema import Config
from featlint.core import git
from featlint.core.errors import InputError
from featlint.sources.pointers import dvc_entries


def affected(changed: Sequence[Path], named: Sequence[Path] = ()) -> Iterator[Config | InputError]:
    """Each such config, or why it cannot be read. `named` are configs with other file names."""
    # pre-commit passes no deleted file, symbolic link or submodule.
    changed = [
        *changed,
        *(path for path in git.staged() if path.is_symlink() or not path.is_file()),
    ]
    touched = {form(path) for path in changed for form in (os.path.realpath, os.path.abspath)}
    for path in _configs(changed, named):
        try:
            config = load(path)
        except InputError as error:
            # A broken config must not block commits that have nothing to do with it.
            text = _start(path)
            mentioned = any(os.fsencode(each.name) in text for each in changed)
            if path in named or os.path.realpath(path) in touched or mentioned:
                yield error
            continue
        watched = [
            *paths.inputs(config),
            *(file for each in data_paths(config) for file, _ in dvc_entries(each)),
        ]
        watched.append(lockfile.path_of(config))
        if config.settings.build:
            from featlint.replay.code_files import code_files, named_files

            watched += [*named_files(config), *code_files(config)]
        real = [
            Path(form(each)) for each in watched for form in (os.path.realpath, os.path.abspath)
        ]
        above = {str(folder) for each in real for folder in each.parents}
        if touched & above or any(paths.covers(each, name) for each in real for name in touched):
            yield config


def _configs(changed: Sequence[Path], named: Sequence[Path]) -> list[Path]:
    folders = {folder for path in changed for folder in Path(os.path.relpath(path)).parents}
    nearby = [folder / name for folder in folders for name in (DEFAULT, lockfile.NAME)]
    found = list(named)
    for path in {*git.tracked(Path(), "*featlint*"), *changed, *nearby}:
        if path.name == lockfile.NAME:
            with suppress(lockfile.Unreadable):
                locked = (path.parent / name for name in lockfile.sections(path))
                found += filter(Path.is_file, locked)
        elif _looks_like_a_config(path):
            found.append(path)
    return sorted({Path(os.path.relpath(path)) for path in found})


def _looks_like_a_config(path: Path) -> bool:
    """A CI job may be called featlint.yaml too, so that name alone is not always enough."""
    if "featlint" not in path.name or path.suffix not in (".yaml", ".yml") or not path.is_file():
        return False
    hidden = any(part.startswith(".") for part in Path(os.path.relpath(path)).parent.parts)
    if path.name == DEFAULT.name and not hidden:
        return True
    return all(re.search(rb"(?m)(^|\")%s\"?:" % key, _start(path)) for key in (b"data", b"target"))


def _start(path: Path) -> bytes:
    try:
        return document.read(path)
    except OSError:
        return b""
