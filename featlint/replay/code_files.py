"""The files of a build's code. The hook asks here too, so nothing numeric is imported."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from featlint.code.source import texts
from featlint.config.schema import Config
from featlint.core import files, git
from featlint.core.errors import InputError
from featlint.core.findings import Location
from featlint.sources import of_build
from featlint.sources.remote import Remote

SUFFIXES = (".py", ".ipynb", ".sql", ".sh", ".r", ".jl")
IMPORT = re.compile(r"(?m)(?:^|\")\s*(?:from +([\w.]+) +)?import +\(?([\w., ]*)")
MOST_FILES = 200
# Ways in which code gives a column its name, the surest first.
MAKES = (
    r"""\[\s*["']NAME["']\s*\]\s*=[^=]|alias\(\s*["']NAME["']|(?i:\bas)\s+["`]?NAME(?!\w)""",
    r"""(?<![\w.])NAME\s*=[^=]|["']NAME["']\s*:""",
    r"""["']NAME["']""",
)


def named_files(config: Config) -> list[Path]:
    """The files that `build` names, whether or not they exist."""
    return [config.folder / name for name in _names(config) if Path(name).suffix in SUFFIXES]


def _names(config: Config) -> list[str]:
    build = config.build
    named = [build.sql or "", (build.function or "").rpartition(":")[0]]
    with suppress(ValueError):
        named += shlex.split(build.command or "")
    return list(filter(None, named))


def code_files(config: Config) -> list[Path]:
    """Those that `build` names, and the project's own modules that they import."""
    build = config.build
    folder = config.folder
    found = [path for name in _names(config) for path in _files(name, [folder])]
    if build.command and not found:  # as with `make`
        found = [folder / each for each in git.tracked(folder) if _is_code(folder / each)]
    for path in found:  # which grows on the way
        if len(found) < MOST_FILES:
            found += [each for each in dict.fromkeys(_imported(path, folder)) if each not in found]
    return found


def _files(name: str, roots: Sequence[Path]) -> Iterator[Path]:
    """The file of this name, or of this dotted module."""
    module = name.replace(".", "/")
    for root in roots:
        for each in (name, f"{module}.py", f"{module}/__init__.py"):
            if not Path(each).is_absolute() and _is_code(
                path := Path(os.path.normpath(root / each))
            ):
                yield path


def _is_code(path: Path) -> bool:
    return (path.suffix.lower() in SUFFIXES or path.name == "Makefile") and os.path.isfile(path)  # noqa: PTH113


def _imported(path: Path, folder: Path) -> Iterator[Path]:
    for package, names in IMPORT.findall(path.read_text("utf-8", "replace")):
        dots = len(package) - len(package := package.lstrip("."))
        roots = (
            [path.parent.joinpath(*[".."] * (dots - 1))]
            if dots
            else [path.parent, folder, folder / "src"]
        )
        modules = [
            f"{package}.{each.split()[0]}".lstrip(".") for each in names.split(",") if each.strip()
        ]
        yield from (
            file for module in filter(None, (package, *modules)) for file in _files(module, roots)
        )


def fingerprint(config: Config) -> str | None:
    """Of the code, and of the keys that say what it may know."""
    settings = config.settings
    if settings.build is None:
        return None
    keys = msgspec.json.encode([settings.build, settings.horizon], order="sorted")
    code = (path.read_bytes().replace(b"\r\n", b"\n") for path in code_files(config))
    queries = (e.identity().encode() for e in of_build(config).values() if isinstance(e, Remote))
    return files.sha256([keys, *code, *queries])[:16]


def line_of(name: str, paths: Sequence[Path]) -> tuple[Location, str] | None:
    """Where the code makes this column, with that line's text."""
    lines = []
    for path in paths:
        shown = Path(os.path.relpath(path)).as_posix()
        with suppress(InputError):
            for cell, text in texts(path, shown).items():
                lines += [
                    (Location(shown, at, cell), e) for at, e in enumerate(text.split("\n"), 1)
                ]
    patterns = (re.compile(each.replace("NAME", re.escape(name))) for each in MAKES)
    return next((line for pattern in patterns for line in lines if pattern.search(line[1])), None)
