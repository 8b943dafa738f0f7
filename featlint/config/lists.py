"""Finds a feature list in a file: a key in YAML, JSON or TOML, or one name a line."""

import re
from bisect import bisect
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from featlint.config.document import Document, Scalar
from featlint.core.errors import InputError, suggestion
from featlint.core.findings import Location

STRUCTURED = {".yaml", ".yml", ".json", ".toml"}
COMMENT = re.compile(r"\s#\s|\s\s#|\t#")  # `Order #` and `item #2` are names
TOML_TOKEN = re.compile(r"""#.*|(?P<name>"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,#\]]+)""")


def find(text: str, name: str, key: str | None) -> list[Scalar]:
    """The names in the file called `name`, each with its span in `text`."""
    suffix = PurePath(name).suffix.lower()
    if suffix == ".toml":
        return _in_toml(text, name, key)
    if suffix in STRUCTURED or key:
        return _follow(Document(text, name, any_tag=True).content, name, key)
    found = []
    for line in re.finditer(r"(?m)^\ufeff?+[ \t]*([^#\s].*)", text):
        bare = COMMENT.split(line[1].rstrip())[0].rstrip()
        found.append(_spanning(bare, line.start(1), line.start(1) + len(bare)))
    return found


def the_rest(text: str, name: str, key: str | None) -> Any:
    """All that the file says but the list, with aliases expanded."""
    if not key:
        return None
    if PurePath(name).suffix.lower() == ".toml":
        import tomllib

        content: Any = tomllib.loads(text.removeprefix("\ufeff"))
    else:
        content = Document(text, name, any_tag=True).content
    inner = content
    while key not in inner and "." in key:
        step, _, key = key.partition(".")
        inner = inner[step]
    inner.pop(key, None)
    return content


def places(text: str, name: str, names: list[Scalar]) -> Iterator[Location]:
    breaks = [found.end() for found in re.finditer(r"\r\n?|\n", text)]
    return (Location(name, bisect(breaks, each.start) + 1) for each in names)


def _follow(content: Any, name: str, key: str | None) -> list[Any]:
    """The list under a dotted key. A key that itself holds dots is matched whole first."""
    rest = key
    while rest:
        keys = content if isinstance(content, dict) else {}
        step, _, rest = (rest, "", "") if rest in keys else rest.partition(".")
        if step not in keys:
            raise InputError(f"{name} has no key `{key}`.{suggestion(step, keys)}")
        content = keys[step]
    if not isinstance(content, list) or any(isinstance(item, dict | list) for item in content):
        if key:
            raise InputError(f"`{key}` in {name} is not a list of names.")
        raise InputError(f"{name} is not a list of names. Say where the list is with `key`.")
    return content


def _in_toml(text: str, name: str, key: str | None) -> list[Scalar]:
    import tomllib

    def parsed(source: str) -> list[Any]:
        return _follow(tomllib.loads(source.removeprefix("\ufeff")), name, key)

    try:
        names = parsed(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None
    # tomllib gives no positions, so each array that could be the one gets its own as a first item.
    last = re.escape((key or "").rpartition(".")[2])
    opening = rf"""{last}["']?[ \t]*=[ \t]*\["""
    marked = parsed(re.sub(opening, lambda found: f"{found[0]}{found.end()},", text))
    if len(marked) == len(names):
        raise InputError(f"Write `{key}` in {name} as a plain key with an array of names.")
    tokens = (token for token in TOML_TOKEN.finditer(text, marked[0]) if token["name"])
    return [_spanning(str(each), *token.span()) for each, token in zip(names, tokens, strict=False)]


def _spanning(text: str, start: int, end: int) -> Scalar:
    scalar = Scalar(text)
    scalar.value, scalar.start, scalar.end = text, start, end
    return scalar
