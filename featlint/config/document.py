"""Reads YAML and JSON into plain values that remember their spelling and their place."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import Node, ScalarNode, SequenceNode

from featlint.core.errors import InputError
from featlint.core.findings import Location

MOST_BYTES = 2_000_000
MOST_DEPTH = 32
MOST_VALUES = 100_000
TOO_DEEP = f"The file is nested past the limit of {MOST_DEPTH} levels."
TOO_MANY = f"The file is past the limit of {MOST_VALUES:,} lines or values, with aliases expanded."

Key = tuple[str | int, ...]
TYPED = {"int", "float", "bool", "null"}
TAGS = TYPED | {"str", "seq", "map", "merge", "value", "timestamp"}


class Scalar(str):
    """A scalar's text, so that the names `no` and `010` survive, with what YAML takes it for."""

    value: Any
    start: int
    end: int


def read(path: Path) -> bytes:
    """The start of a file: enough for `decode` to tell that it is too long."""
    if not path.is_file():
        raise FileNotFoundError(0, "there is no such file")
    with path.open("rb") as file:
        return file.read(MOST_BYTES + 1)


def decode(content: bytes, name: str) -> str:
    if len(content) > MOST_BYTES:
        raise InputError(f"{name} is over {MOST_BYTES:,} bytes, the limit for a config or a list.")
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        place = Location(name, content.count(b"\n", 0, error.start) + 1)
        raise InputError("This is not UTF-8 text. Save the file as UTF-8.", place) from None


class Document:
    """`content` is made of dicts, lists and Scalars; `lines` has the line of each."""

    def __init__(self, text: str, name: str, *, any_tag: bool = False) -> None:
        self.name = name
        self.lines: dict[Key, Location] = {}
        self._any_tag = any_tag  # a file that another tool owns may use that tool's tags
        self._yaml = YAML(typ="safe", pure=True)
        self._yaml.composer.warn_double_anchors = False
        self._values = 0
        if max(text.count(","), text.count("\n")) > MOST_VALUES:  # parsing these would be slow
            raise InputError(TOO_MANY, Location(name, 1))
        try:
            self.root: Node | None = self._yaml.compose(text)
        except RecursionError:
            raise InputError(TOO_DEEP, Location(name, 1)) from None
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            mark = getattr(error, "problem_mark", None)
            line = mark.line if mark else text.count("\n", 0, getattr(error, "position", 0))
            problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
            context = getattr(error, "context", None)
            cause = f"{context}, {problem}" if context else problem
            raise InputError(
                f"This is not valid YAML: {cause}.", Location(name, line + 1)
            ) from None
        self.content = self._plain(self.root, (), 0) if self.root else None

    def _plain(self, node: Node, key: Key, depth: int) -> Any:
        place = self.lines.setdefault(key, self._place(node))
        self._values += 1
        if depth > MOST_DEPTH:
            raise InputError(TOO_DEEP, place)
        if self._values > MOST_VALUES:
            raise InputError(TOO_MANY, place)
        tag = str(node.tag).removeprefix("tag:yaml.org,2002:")
        if tag not in TAGS and not self._any_tag:
            raise InputError(f"The YAML tag `{tag}` is not allowed. Write a plain value.", place)
        if isinstance(node, ScalarNode):
            return self._scalar(node, tag)
        if isinstance(node, SequenceNode):
            return [self._plain(item, (*key, at), depth + 1) for at, item in enumerate(node.value)]
        return self._mapping(node, key, depth + 1)

    def _mapping(self, node: Node, key: Key, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: list[Node] = []
        for label, value in node.value:
            place = self._place(label)
            if not isinstance(label, ScalarNode):
                raise InputError("A key must be plain text. Put this one in quotes.", place)
            name = str(self._scalar(label, "str"))
            if name == "<<" and not label.style:
                merged += value.value if isinstance(value, SequenceNode) else [value]
            elif name in own:
                first = self.lines[*key, name].line
                raise InputError(f"`{name}` is already set on line {first}. Keep one.", place)
            else:
                self.lines.setdefault((*key, name), place)
                own[name] = self._plain(value, (*key, name), depth)
        for value in merged:
            defaults = self._plain(value, key, depth)
            if not isinstance(defaults, dict):
                raise InputError("`<<` can only merge a mapping.", self._place(value))
            own = defaults | own
        return own

    def _scalar(self, node: Node, tag: str) -> Scalar:
        try:
            # JSON spells a character such as an emoji as two escapes, which YAML leaves apart.
            scalar = Scalar(node.value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeError:
            raise InputError("This text has a broken `\\u` escape.", self._place(node)) from None
        try:
            typed = tag in TYPED
            scalar.value = self._yaml.constructor.construct_object(node) if typed else str(scalar)
        except (ValueError, LookupError):
            scalar.value = str(scalar)
        scalar.start, scalar.end = node.start_mark.index, node.end_mark.index
        return scalar

    def _place(self, node: Node) -> Location:
        return Location(self.name, node.start_mark.line + 1)
