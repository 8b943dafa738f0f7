"""Files that a command writes. Each is checked before the work starts."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from featlint import sources
from featlint.config import paths
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.files import refuse_input
from featlint.core.result import Result


def inputs(config: Config) -> list[Path]:
    """Every file that a run reads."""
    found = paths.inputs(config)
    for source in sources.files(config):
        with suppress(InputError):  # the run itself says so, and a frame has no files
            found += [file.path for file in source.locate()]
    overrides = templates(config)
    return [path.absolute() for path in (*found, *(overrides.rglob("*.*") if overrides else ()))]


def check_writable(config: Config, path: Path) -> None:
    refuse_input(path, inputs(config))
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write {path}: it is not a regular file.")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: its folder cannot be made or written to.")


def check_reports(config: Config, reports: Sequence[Path]) -> None:
    for path in reports:
        from featlint.output import report

        report.check(path)
        check_writable(config, path)


def save_report(config: Config, result: Result, path: Path) -> None:
    from featlint.output import report

    report.save(result, path, templates(config))


def templates(config: Config) -> Path | None:
    text = config.settings.templates
    folder = paths.resolve(config, text) if text else None
    if folder and not folder.is_dir():
        raise InputError(f"There is no folder `{text}`.", config.where("templates"))
    return folder
