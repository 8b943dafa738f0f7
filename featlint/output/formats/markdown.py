"""A pull-request comment. Users' text makes no mention, link, emoji or HTML."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from featlint.core.findings import Finding, Location
from featlint.core.result import Result
from featlint.output.formats import wording
from featlint.output.formats.groups import Group, grouped
from featlint.output.formats.table import tabulated
from featlint.output.safe import visible

LIMIT = 60_000  # bytes; GitHub takes 65,536 characters, and a workflow may add a few lines
LONGEST_TEXT = 8000  # characters; a list of several hundred columns fits
CUT_SHORT = "\n\n**Cut short to fit in a comment.** The text and JSON formats hold everything."
# Hosts turn these into mentions, references, links, emoji and formulas even after a backslash.
# Only a code span stops them.
ACTIVE = re.compile(r"[@#$]|:\S|www\.|[!%&~]\w|GH-\d|\b[0-9a-f]{7,40}\b", re.IGNORECASE)
MARKUP = re.compile(r"[\\`*_\[\]<>&~|]")


def render(results: list[Result]) -> str:
    """Each result has an equal share of the limit, and its verdict comes first."""
    share = LIMIT // max(len(results), 1) - len(CUT_SHORT) - 2
    return "\n\n".join(_within(share, _pieces(result)) for result in results)


def _within(room: int, pieces: Iterator[str]) -> str:
    kept: list[str] = []
    for piece in pieces:
        room -= len(piece.encode())
        if room < 0:
            folded = sum(p.count("\n<details>") - p.count("\n</details>") for p in kept)
            return "".join(kept) + "\n\n</details>" * folded + CUT_SHORT
        kept.append(piece)
    return "".join(kept)


def _pieces(result: Result) -> Iterator[str]:
    subject = wording.subject(result)
    name = f" for {_code(_line(subject))}" if subject else ""
    yield f"### featlint{name}: {result.verdict}\n\n{wording.tally(result).capitalize()}."
    sections = wording.sections(result)
    for section in sections:
        if section.urgent:
            yield from _section(section)
    for asks, groups in groupby(grouped(result), lambda group: bool(group.first.question)):
        yield f"\n\n**{wording.QUESTIONS if asks else 'Findings'}**\n"
        for group in groups:
            yield from _table(group) if group.is_table else map(_finding, group.rows[0].findings)
    if rest := [section for section in sections if not section.urgent]:
        yield "\n\n<details><summary>Waivers, notes and what did not run</summary>"
        for section in rest:
            yield from _section(section)
        yield "\n\n</details>"


def _section(section: wording.Section) -> Iterator[str]:
    yield f"\n\n**{_prose(section.title)}**\n"
    for line in section.lines:
        # A leading dash or number would open a list within the list.
        yield "\n- " + re.sub(r"^(\d*)([-+]|[.)](?= |$))", r"\1\\\2", _prose(line))


def _finding(finding: Finding) -> str:
    texts = [
        _prose(text, finding.features) for text in (finding.message, *wording.details(finding))
    ]
    return "<br>".join([_bullet(finding, finding.location), *texts])


def _bullet(finding: Finding, location: Location | None) -> str:
    place = f" at {_code(_line(str(location)))}" if location else ""
    return f"\n- **{finding.severity}** {_code(finding.rule)}{place}"


def _table(group: Group) -> Iterator[str]:
    table = tabulated(group)
    texts = map(_prose, (table.title, *table.footnotes))
    yield "<br>".join([_bullet(group.first, group.location), *texts])
    noted = any(line.notes for line in table.lines)
    headings = [*table.headings, *["Cost and action"] * noted]
    yield f"\n\n  | | {' | '.join(headings)} |\n  |--:{'|---' * len(headings)}|"
    for row, line in zip(group.rows, table.lines, strict=True):
        prose = partial(_prose, names=row.finding.features)
        cells = [*map(prose, line.cells), *["<br>".join(map(prose, line.notes))] * noted]
        # A table is split at its bars before anything else is read, even inside a code span.
        yield f"\n  | {line.number} | " + " | ".join(c.replace("|", r"\|") for c in cells) + " |"
    yield "\n"


def _prose(text: str, names: Sequence[str] = ()) -> str:
    """Names and active words become code spans; the rest is escaped."""
    ticked = [re.escape(f"`{visible(name)}`") for name in names if "`" in name]
    tokens = re.findall("|".join([*ticked, "`[^`]+`", r"[^\s`]+", "."]), _line(text).strip())
    parts = [
        (True, token[1:-1]) if len(token) > 2 and token[0] == "`" else (_active(token), token)
        for token in tokens
    ]
    # Two code spans must not touch, or their backticks would pair up differently.
    runs = ((code, "".join(t for _, t in run)) for code, run in groupby(parts, lambda p: p[0]))
    return "".join(_code(run) if code else MARKUP.sub(r"\\\g<0>", run) for code, run in runs)


def _active(word: str) -> bool:
    return word == "`" or bool(ACTIVE.search(word))


def _code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    pad = " " if text.strip() and text.strip("` ") != text else ""
    return visible(f"{fence}{pad}{text}{pad}{fence}")


def _line(text: str) -> str:
    return visible(text[:LONGEST_TEXT]) + ("…" if len(text) > LONGEST_TEXT else "")
