"""`extends`: a config's keys laid over those of a base, each with the line that it came from."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from featlint.config import addresses
from featlint.config.convert import is_null
from featlint.config.document import Key, Scalar
from featlint.core.errors import InputError
from featlint.core.findings import Location

# Statements about columns and code add up, so a config cannot lose one of its base's by accident.
ADDED = (
    "available",
    "unavailable",
    "exclude",
    "keep",
    "protected",
    "categorical",
    "code",
    "waivers",
)
# A section that names another kind starts afresh, since the base's other keys would not fit it.
KINDS = {
    "split": ("method",),
    "model": ("class", "factory", "path", "callable"),
    "build": ("function", "sql", "command"),
    "features": ("from",),
}
TABLES = ("data", "split.test", "serving.data", "build.sources.*.data")
PATHS = (
    *(table + part for table in TABLES for part in ("", ".connection", ".sql")),
    *("features.from", "model.path", "build.sql", "code.*", "baseline", "templates"),
)


@dataclass
class Layer:
    keys: dict[str, Any]
    lines: dict[Key, Location]


def merged(base: Layer, own: Layer) -> Layer:
    lines: dict[Key, Location] = {(): own.lines[()]}

    def take(layer: Layer, key: Key, to: Key) -> None:
        size = len(key)
        lines.update({(*to, *k[size:]): v for k, v in layer.lines.items() if k[:size] == key})

    def value(old: Any, new: Any, key: Key) -> Any:
        if isinstance(old, dict) and isinstance(new, dict) and _same_kind(old, new, key):
            lines[key] = own.lines[key]
            for name in old.keys() ^ new.keys():
                take(base if name in old else own, (*key, name), (*key, name))
            both = {n: value(old[n], new[n], (*key, n)) for n in new if n in old}
            return old | new | both
        if len(key) == 1 and key[0] in ADDED and isinstance(old, list):
            new = [] if is_null(new) else new
            if isinstance(new, list):
                take(base, key, key)
                lines[key] = own.lines[key]
                for at in range(len(new)):
                    take(own, (*key, at), (*key, len(old) + at))
                return old + new
        take(own, key, key)
        return new

    return Layer(value(base.keys, own.keys, ()), lines)


def _same_kind(old: dict[str, Any], new: dict[str, Any], key: Key) -> bool:
    names = KINDS.get(str(key[0]), ()) if key else ()
    return all(old.get(name) == new[name] for name in names if name in new)


def move(layer: Layer, folder: Path, to: Path) -> None:
    """Make the relative paths of a base in `folder` start at the folder `to`."""
    if (step := os.path.relpath(folder, to)) == os.curdir:
        return

    def moved(text: str) -> str:
        if not text or addresses.in_registry(text) or text.startswith(("${", "~")):
            return text
        return Path(os.path.normpath(Path(step, text))).as_posix()

    for pattern in PATHS:
        for holder, name in _places(layer.keys, pattern.split(".")):
            if name != "sql" or addresses.is_file(holder[name]):
                holder[name] = moved(holder[name])
    functions = [*_places(layer.keys, ["build", "function"]), *_functions(layer.keys.get("model"))]
    for holder, name in functions:
        file, _, function = holder[name].rpartition(":")
        holder[name] = f"{moved(file)}:{function}" if file.endswith(".py") else holder[name]
    if any(_places(layer.keys, ["build", "command"])):
        raise InputError(
            "A command runs in its config's folder, so a config in another cannot inherit it.",
            layer.lines["build", "command"],
        )


def _places(holder: Any, steps: list[str]) -> Iterator[tuple[Any, Any]]:
    """Each container and key that this pattern leads to, if it holds text."""
    names = holder if isinstance(holder, dict) else range(len(holder) * isinstance(holder, list))
    for name in (name for name in names if steps[0] in ("*", name)):
        if steps[1:]:
            yield from _places(holder[name], steps[1:])
        elif isinstance(holder[name], str) and not _is_empty(holder[name]):
            yield holder, name


def _is_empty(text: str) -> bool:
    return isinstance(text, Scalar) and text.value is None


def _functions(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        yield from (*_places(value, ["factory"]), *_places(value, ["callable"]))
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _functions(item)
