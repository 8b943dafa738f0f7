"""For a terminal or a commit hook. Lines are not wrapped, so that they can be searched."""

import re
from collections.abc import Iterator
from typing import Any

import click

from featlint.core.findings import Finding, Location
from featlint.core.result import Result
from featlint.output.formats import wording
from featlint.output.formats.groups import Group, grouped
from featlint.output.formats.table import Table, tabulated
from featlint.output.safe import visible

INDENT = "    "
LINE = 80 - len(INDENT)
WIDEST = 32  # characters of a cell that still sets the width of its column
COLORS = {
    "error": "red",
    "warning": "yellow",
    "info": "cyan",
    "pass": "green",
    "fail": "red",
    "incomplete": "yellow",
}


def render(results: list[Result], color: bool = False) -> str:
    blocks = []
    for result in results:
        groups = grouped(result)
        blocks += [_group(group, color) for group in groups if not group.first.question]
        if questions := [_group(group, color) for group in groups if group.first.question]:
            blocks += [_paint(f"{wording.QUESTIONS}:", color, bold=True), *questions]
        blocks.append(context(result, color))
        blocks.append(verdict(result, color, named=len(results) > 1))
    if len(results) > 1:
        worst = max(results, key=lambda result: result.exit_code).verdict
        passed = sum(result.passed for result in results)
        blocks.append(f"{_level(worst, color)}: {passed} of {len(results)} configs pass")
    return "\n\n".join(filter(None, blocks))


def context(result: Result, color: bool = False) -> str:
    """Everything between the open findings and the verdict."""
    lines = []
    for section in wording.sections(result):
        title = _paint(f"{section.title}:", color, bold=True)
        gap = " " if len(section.lines) == 1 and not section.urgent else f"\n{INDENT}"
        lines.append(gap.join([title, *map(visible, section.lines)]))
    return "\n".join(lines)


def verdict(result: Result, color: bool = False, *, named: bool = False) -> str:
    name = _paint(f"{wording.subject(result) or 'table'}: ", color, bold=True) if named else ""
    return f"{name}{_level(result.verdict, color)}: {wording.tally(result)}"


def _group(group: Group, color: bool) -> str:
    if not group.is_table:
        first, *companions = group.rows[0].findings
        lines = [_headline(first, first.location, first.message, color), *_details(first)]
        for each in companions:
            lines += [INDENT + _headline(each, None, each.message, color), *_details(each, 2)]
        return "\n".join(lines)
    table = tabulated(group)
    lines = [visible(INDENT + line) for line in (*_table(table), *table.footnotes)]
    return "\n".join([_headline(group.first, group.location, table.title, color), *lines])


def _table(table: Table) -> Iterator[str]:
    """A numbered line a finding, with its notes below it. A long cell pushes the rest along."""
    rows = [(str(line.number), line.cells, line.notes) for line in table.lines]
    if table.headings[1:]:
        rows.insert(0, ("", table.headings, []))
    columns = zip(*(cells[:-1] for _, cells, _ in rows), strict=True)
    widths = [max(len(cell) for cell in column if len(cell) <= WIDEST) for column in columns]
    digits = len(rows[-1][0])
    indent = digits + sum(widths) + 2 * len(widths) + 2
    for number, cells, notes in rows:
        first, *rest = _runs(cells[-1], LINE - indent) if widths else cells
        yield "  ".join([number.rjust(digits), *map(str.ljust, cells, widths), first])
        yield from (" " * indent + run for run in rest)
        yield from (f"{'':{digits}}    {note}" for note in notes)


def _runs(names: str, room: int) -> list[str]:
    """A list broken between names, since a terminal would wrap it under the wrong heading."""
    first, *rest = re.split("(?<=`,) (?=`)", names)
    runs = [first]
    for name in rest:
        runs[-1:] = [f"{runs[-1]} {name}"] if len(runs[-1] + name) < room else [runs[-1], name]
    return runs


def _headline(finding: Finding, location: Location | None, text: str, color: bool) -> str:
    place = _paint(f"{location}: ", color, bold=True) if location else ""
    rule = _paint(f"{finding.rule}:", color, bold=True)
    return f"{place}{_level(finding.severity or 'info', color)} {rule} {visible(text)}"


def _details(finding: Finding, depth: int = 1) -> list[str]:
    return [INDENT * depth + visible(line) for line in wording.details(finding)]


def _level(word: str, color: bool) -> str:
    return _paint(word, color, fg=COLORS[word], bold=True)


def _paint(text: str, color: bool, **style: Any) -> str:
    return click.style(visible(text), **style) if color else visible(text)
