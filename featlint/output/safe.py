"""Keeps users' text from acting on a terminal or a CI runner."""

import re
import unicodedata

# Runners obey `##[`, `##vso[` and `##teamcity[` anywhere in a line. This finds the second #.
LOG_COMMAND = r"(?<=#)#(?=\w*\[)"
# GitHub also obeys a line that starts with `::`.
_ACTIVE = re.compile(rf"{LOG_COMMAND}|^( *):(?=:)")
_JOINERS = "\u200c\u200d"  # part of ordinary spelling in Persian, Indic scripts and emoji


def hidden(character: str) -> bool:
    """Whether it is a control, a bidi override, a line break or otherwise has no glyph."""
    return not (
        character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs"
    )


def visible(line: str) -> str:
    """One inert line: hidden characters and CI commands are spelt out as Python escapes."""
    if not line.isprintable():
        # A runner trims every kind of space from the start of a line.
        indent = len(line) - len(line.lstrip())
        line = "".join(
            c.encode("unicode_escape").decode() if at < indent or hidden(c) else c
            for at, c in enumerate(line)
        )
    return _ACTIVE.sub(lambda found: f"{found[1] or ''}\\x{ord(found[0][-1]):02x}", line)
