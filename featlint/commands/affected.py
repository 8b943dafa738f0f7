"""Which configs a set of changed files affects."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from featlint.commands import configs, lockfile
from featlint.commands.lock import data_paths
from featlint.config import paths
from featlint.config.load import DEFAULT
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
    named = [Path(os.path.relpath(path)) for path in named]
    for path, config in configs.among(_candidates(changed), named).items():
        if isinstance(config, InputError):
            # A broken config must not block commits that have nothing to do with it.
            text = configs.start_of(path)
            mentioned = any(os.fsencode(each.name) in text for each in changed)
            if path in named or os.path.realpath(path) in touched or mentioned:
                yield config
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


def _candidates(changed: Sequence[Path]) -> set[Path]:
    folders = {folder for path in changed for folder in Path(os.path.relpath(path)).parents}
    nearby = [folder / name for folder in folders for name in (DEFAULT, lockfile.NAME)]
    every = (*git.tracked(Path(), "*featlint*"), *changed, *nearby)
    return {Path(os.path.relpath(path)) for path in every}
