"""featlint.lock: JSON with one entry a line, and a section for each config in its folder."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from featlint.config.schema import Config
from featlint.core import files
from featlint.core.errors import InputError
from featlint.core.facts import Facts

NAME = "featlint.lock"
FORMAT = 1
DEEPEST = 5  # the lists of verdicts are spread over lines; each of their entries takes one


class Data(Struct, kw_only=True, omit_defaults=True):
    path: str  # as the config spells it
    sha256: str
    files: list[str] = []  # each file's own SHA-256, if there are several
    remote: str | None = None  # a hash of the queries and URLs, which the hook does not follow
    local: str | None = None  # beside those, the SHA-256 of the local files alone
    dvc: str | None = None
    links: str | None = None  # a hash of the symbolic links and submodules that lead to it


class Lock(Struct, kw_only=True, omit_defaults=True):
    """What was measured for one config, and from what."""

    featlint: str
    data: Data
    settings: dict[str, str]  # a hash of each key that the facts depend on
    unavailable: list[str] = []  # the columns that were not measured, because declared so
    left_out: list[str] = []  # the other such columns: excluded, or with a role
    choice: str | None = None  # with no `features`: a hash of the keys that chose the list
    build: str | None = None  # a hash of the feature code, and of what it may know
    facts: Facts = field(name="verdicts")


class Contents(Struct):
    format: int
    configs: dict[str, Any] = {}


class Unreadable(InputError):
    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path.as_posix()} {problem}. Run `featlint lock` where the data is.")


def path_of(config: Config) -> Path:
    return config.folder / NAME


def sections(path: Path) -> dict[str, Any]:
    """Each config's file name, with its section as plain values."""
    if not path.is_file():
        return {}
    try:
        contents = msgspec.json.decode(path.read_bytes(), type=Contents)
    except (msgspec.DecodeError, ValueError, RecursionError, OSError):
        raise Unreadable(path, "is damaged, as by a merge conflict") from None
    if contents.format != FORMAT:
        raise Unreadable(path, f"has format {contents.format}, and this featlint reads {FORMAT}")
    return contents.configs


def read(config: Config) -> Lock | None:
    assert config.path
    try:
        return msgspec.convert(
            _migrated(sections(path_of(config)).get(config.path.name)), Lock | None
        )
    except msgspec.ValidationError as error:
        raise Unreadable(path_of(config), f"is damaged: {error}") from None


def _migrated(section: Any) -> Any:
    """featlint 0.1 stored the count of shared rows beside the count that chance explains."""
    with suppress(KeyError, TypeError, ZeroDivisionError):
        held = section["verdicts"]["holdout"]
        if (shared := held["shared_rows"]) > max(held.get("chance_rows", 0), 4):
            held["overlap"] = {
                "rows": shared,
                "distinct": shared,
                "share": shared / held["test_rows"],
            }
    return section


def write(config: Config, lock: Lock, others: dict[str, Any]) -> None:
    assert config.path
    kept = {name: each for name, each in others.items() if (config.folder / name).is_file()}
    contents = Contents(FORMAT, dict(sorted((kept | {config.path.name: lock}).items())))
    plain = msgspec.to_builtins(contents, enc_hook=lambda number: number.item())  # from numpy
    files.write(path_of(config), f"{_lines(plain, 0)}\n".encode())


def _lines(value: Any, depth: int) -> str:
    if depth == DEEPEST or not value or not isinstance(value, dict | list):
        return _line(value)
    if isinstance(value, dict):
        entries = [f"{_line(key)}: {_lines(item, depth + 1)}" for key, item in value.items()]
    else:
        entries = [_line(item) for item in value]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    indent = "\n" + "  " * depth
    return opening + ",".join(f"{indent}  {entry}" for entry in entries) + indent + closing


def _line(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(_rounded(value)), indent=0).decode()


def _rounded(value: Any) -> Any:
    """The last digits of a measurement differ between machines, and would fill each diff."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return round(value, 6) if isinstance(value, float) else value
