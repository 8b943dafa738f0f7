"""The result, field for field: one object, or a list for several. NaN and infinity become null."""

import json
import re
from typing import Any

import msgspec

from featlint.core.result import Result
from featlint.output.safe import LOG_COMMAND, hidden


def render(results: list[Result]) -> str:
    return dump(results[0] if len(results) == 1 else results)


def dump(value: Any) -> str:
    """Indented JSON that is inert in a log, yet parses back to the very same names."""
    # A rule's evidence may hold numpy's numbers and arrays.
    encoded = msgspec.json.encode(value, enc_hook=lambda array: array.tolist())
    text = msgspec.json.format(encoded, indent=2).decode()
    text = re.sub(r"[^\n -~]", lambda c: json.dumps(c[0])[1:-1] if hidden(c[0]) else c[0], text)
    return re.sub(LOG_COMMAND, r"\\u0023", text)
