"""Text and numbers as the report sets them."""

import math
import re
from collections.abc import Iterable
from typing import TypeGuard
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from featlint.output.safe import hidden

NAME = re.compile("`([^`]*)`")
LONG_WORD = re.compile("[^ `]{44,}")


def visible(text: str) -> str:
    """Spell out control characters, and the marks that would reverse the text around a name."""
    if text.isprintable():
        return text
    return "".join(c.encode("unicode_escape").decode() if hidden(c) else c for c in text)


def prose(text: str) -> Markup:
    """Escaped text in which each name between backticks is code."""
    return Markup(NAME.sub(r"<code>\1</code>", str(escape(visible(text)))))


def plain(text: str) -> str:
    return NAME.sub(r"\1", visible(text))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "…")) else ".")


def width(text: str) -> float:
    """A generous guess at the width of a line, in ems. The fonts are the reader's own."""
    return sum(map(_width, text))


def _width(letter: str) -> float:
    if letter in "mwMW@%…" or east_asian_width(letter) in "WF":
        return 1.0
    if letter in "ijlt.,:;' ()":
        return 0.35
    return 0.73 if letter.isupper() else 0.63


def _head(text: str, ems: float) -> str:
    for count, letter in enumerate(text):
        ems -= _width(letter)
        if ems < 0:
            return text[:count]
    return text


def short(name: str, ems: float) -> str:
    """Cut the middle from a long name, since its relatives usually differ at one end."""
    if width(name) <= ems + 1e-6:
        return name
    half = (ems - 1) / 2
    return f"{_head(name, half)}…{_head(name[::-1], half)[::-1]}"


def clipped(text: str, ems: float = 120) -> str:
    """The start of a message, cut between words, with its long names shortened."""
    text = NAME.sub(lambda match: f"`{short(match[1], 26)}`", text)
    text = LONG_WORD.sub(lambda match: short(match[0], 26), text)
    head = _head(text, ems)
    if head == text:
        return text
    head = head.rpartition("`")[0] if head.count("`") % 2 else head.rsplit(" ", 1)[0]
    return head.rstrip(" ,;:.") + " …"


def known(value: float | None) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def places(values: Iterable[float | None], digits: int = 3) -> int:
    """The decimal places that give the largest of the values this many digits."""
    largest = max((abs(value) for value in values if known(value)), default=0)
    whole = math.floor(math.log10(largest)) + 1 if largest else 0
    return min(max(digits - whole, 0), 9) if whole >= 0 else min(max(digits - whole - 1, 0), 9)


def fixed(value: float | None, places: int = 3, signed: bool = False) -> str:
    """A number with a true minus sign and no negative zero; a dash for one that is unknown."""
    if not known(value):
        return "–"
    if abs(value) >= 1e10:
        return f"{value:.3g}".replace("-", "−")
    sign = "+" if signed and round(value, places) else "-"
    return f"{value:{sign}z,.{places}f}".replace("-", "−")
