"""Adds to a top-level list of a config, and leaves the rest of its text as it was."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml.nodes import Node, SequenceNode

from featlint.config.document import Document
from featlint.core.errors import InputError

Entry = str | Mapping[str, Any]


def quoted(name: str) -> str:
    """A name that YAML, JSON and TOML all read back as the same text."""
    text = json.dumps(name, ensure_ascii=False)
    unsafe = r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return re.sub(unsafe, lambda found: f"\\u{ord(found[0]):04x}", text)


def spelt(value: Any, as_json: bool = False) -> str:
    """Text, or lists and mappings of it, on one line."""
    if isinstance(value, Mapping):
        pairs = (f"{quoted(k) if as_json else k}: {spelt(v, as_json)}" for k, v in value.items())
        return f"{{{', '.join(pairs)}}}"
    return f"[{', '.join(map(quoted, value))}]" if isinstance(value, list) else quoted(value)


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def with_entries(text: str, name: str, key: str, entries: Sequence[Entry]) -> str:
    """Raises `InputError` unless the new text says all that the old did, and these entries too."""
    old = Document(text, name)
    root: Any = old.root
    assert old.content
    before = old.content.get(key)
    expected = old.content | {key: [*(before if isinstance(before, list) else ()), *entries]}
    try:
        edited = _inserted(text, root, key, [spelt(e, root.flow_style) for e in entries])
        if Document(edited, name).content == expected:
            return edited
    except InputError:
        pass
    raise InputError(
        f"`{key}` in {name} cannot be edited without changing something else there, as when a "
        "YAML alias or merge key shares it. Edit it by hand."
    )


def _inserted(text: str, root: Any, key: str, items: list[str]) -> str:
    newline, inline = newline_of(text), ", ".join(items)
    found = [(label, value) for label, value in root.value if label.value == key]
    if not found and root.flow_style:
        at = root.start_mark.index + 1
        return f'{text[:at]}"{key}": [{inline}], {text[at:]}'
    if not found:
        at, indent = root.end_mark.index, " " * root.start_mark.column
        block = "".join(
            f"{indent}{line}{newline}" for line in (f"{key}:", *(f"  - {e}" for e in items))
        )
        return text[:at] + ("" if text[:at].endswith("\n") else newline) + block + text[at:]
    label, value = found[0]
    if not isinstance(value, SequenceNode) or not value.value:  # present, with no value
        has_text = isinstance(value, SequenceNode) or value.value
        end = value.end_mark.index if has_text else text.index(":", label.end_mark.index) + 1
        return f"{text[: label.end_mark.index]}: [{inline}]{text[end:]}"
    at = _end(value.value[-1])
    if value.flow_style:
        return f"{text[:at]}, {inline}{text[at:]}"
    if not text[:at].endswith("\n"):  # a block of text ends after its last line
        at += len(re.split(r"\r?\n", text[at:], maxsplit=1)[0])
    else:
        at -= len(newline)
    first = value.value[0].start_mark.index
    dash = text.rindex("-", 0, first)
    indent = " " * (dash - text.rfind("\n", 0, dash) - 1)
    return text[:at] + "".join(f"{newline}{indent}- {item}" for item in items) + text[at:]


def _end(node: Node) -> int:
    """A block's own mark lies beyond the comments that follow it."""
    while isinstance(node.value, list) and node.value and not getattr(node, "flow_style", True):
        last = node.value[-1]
        node = last[1] if isinstance(last, tuple) else last
    return int(node.end_mark.index)
