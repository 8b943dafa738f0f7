"""Many findings of one rule as one table of plain text, which each format sets in its own way."""

import re
from collections import Counter
from typing import NamedTuple

import msgspec

from featlint.core.findings import Finding
from featlint.output.formats import wording
from featlint.output.formats.groups import GLOSS, TWINS, Group, Row

REPEATED = 3  # rows with the same words, which are then given once below the table
FIRST_SENTENCE = re.compile(r"(`[^`]*`|[^`])*?\.( |$)")


class Line(NamedTuple):
    number: int
    cells: list[str]
    notes: list[str]  # its cost and action, and what is shown with it


class Table(NamedTuple):
    title: str
    headings: list[str]
    lines: list[Line]
    footnotes: list[str]


def tabulated(group: Group) -> Table:
    count = len(group.rows)
    if group.first.rule == TWINS and all(row.finding.remove for row in group.rows):
        title, headings = f"{count:,} sets of twins{GLOSS}.", ["Association", "Keep", "Drop"]
        lines = list(map(_twins, group.rows))
    else:
        title, headings = f"{count:,} findings. {group.summary}".strip(), ["Finding"]
        lines = [_any(row, placed=not group.location) for row in group.rows]
    counts = Counter(note for line in lines for note in set(line.notes))
    shared = {
        note: [line.number for line in lines if note in line.notes]
        for note in dict.fromkeys(note for line in lines for note in line.notes)
        if counts[note] >= REPEATED
    }
    return Table(
        title,
        headings,
        [line._replace(notes=[n for n in line.notes if n not in shared]) for line in lines],
        [
            f"For {'each' if len(numbers) == count else _runs(numbers)}: {note}"
            for note, numbers in shared.items()
        ],
    )


def _any(row: Row, *, placed: bool) -> Line:
    finding = row.finding
    place = f"{finding.location}: " if finding.location and placed else ""
    return Line(row.number, [place + finding.message], [*wording.details(finding), *_beside(row)])


def _twins(row: Row) -> Line:
    """The cells stand for the first sentence of the message and of the advice."""
    finding = row.finding
    keep = [name for name in finding.features if name not in finding.remove]
    names = (", ".join(f"`{name}`" for name in each) for each in (keep, finding.remove))
    rest = (FIRST_SENTENCE.sub("", text, count=1) for text in (finding.message, finding.advice))
    notes = [text for text in (*rest, finding.cost) if text]
    return Line(row.number, [_association(finding), *names], [*notes, *_beside(row)])


def _association(finding: Finding) -> str:
    """Of the loosest pair, where there are several."""
    pairs = msgspec.to_builtins(finding.evidence.get("pairs", []))
    sizes = [abs(pair["value"]) for pair in pairs]
    return f"{min(sizes):.3f}{' or more' * (len(sizes) > 1)}" if sizes else ""


def _beside(row: Row) -> list[str]:
    """A companion's message would only name the row's columns again."""
    pairs = ((f"{c.rule}: {c.cost or c.message}", c.advice) for c in row.companions)
    return [text for pair in pairs for text in pair]


def _runs(numbers: list[int]) -> str:
    """Such as "1 to 4, 7"."""
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    runs = zip(starts, ends, strict=True)
    return ", ".join(f"{start} to {end}" if end > start else str(start) for start, end in runs)
