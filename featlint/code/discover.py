"""Finds a project's training code, for `init`."""

import os
import re
from contextlib import suppress
from pathlib import Path

from featlint.code import source
from featlint.config.paths import SUFFIXES
from featlint.core.errors import InputError

MOST_SEARCHED = 2000  # files; `init` may be run in a home folder
MOST_FOUND = 20
NOT_THE_PROJECT = ("site-packages", "node_modules", "build", "dist", "test", "tests", "mlruns")
ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
TRAINS = re.compile(r"\.fit(_transform|_resample)?\(|\.train\(|train_test_split\(|cross_val\w+\(")
IMPORT = re.compile(r"^\s*(?:from +([\w.]+) +)?import +\(?([\w., ]*)", re.MULTILINE)


def training_code(folder: Path, target: str) -> list[str]:
    """The files that train a model and name the target, with the project's files that they import.

    The name may stand in an imported file. A file that cannot be read as Python is left out.
    """
    code = {}
    for name in _names(folder):
        with suppress(InputError):
            code[name] = "\n".join(source.texts(folder / name, name).values())
    column = re.compile(rf"""["'.]{re.escape(target)}(?!\w)""")
    found: dict[str, None] = {}
    for name in (name for name in code if TRAINS.search(code[name])):
        together = _with_imports(name, code)
        if any(column.search(code[each]) for each in together):
            found |= dict.fromkeys(each for each in together if _parses(folder, each))
    return sorted(list(found)[:MOST_FOUND])


def _names(folder: Path) -> list[str]:
    names: list[str] = []
    for root, folders, files in os.walk(folder):
        if any(name in ENVIRONMENT for name in (*files, *folders)):
            folders.clear()
            continue
        folders[:] = sorted(f for f in folders if f[0] != "." and f not in NOT_THE_PROJECT)
        paths = (Path(root, name) for name in sorted(files) if name.endswith(SUFFIXES))
        names += (path.relative_to(folder).as_posix() for path in paths if path.is_file())
        if len(names) > MOST_SEARCHED:
            break
    return [name for name in names if "${" not in name]  # a config would expand that


def _with_imports(first: str, code: dict[str, str]) -> list[str]:
    found = [first]
    for name in found:
        for package, members in IMPORT.findall(code[name]):
            modules = [package, *(f"{package}.{each}" for each in re.findall(r"[\w.]+", members))]
            ends = tuple(f"/{each.strip('.').replace('.', '/')}.py" for each in modules)
            found += [each for each in code if f"/{each}".endswith(ends) and each not in found]
    return found


def _parses(folder: Path, name: str) -> bool:
    try:
        source.cells(folder / name, name)
    except InputError:
        return False
    return True
