"""For a terminal or a commit hook. Lines are not wrapped, so that they can be searched."""

from typing import Any

import click

from featlint.core.findings import Finding
from featlint.core.result import Result
from featlint.output.formats import wording
from featlint.output.safe import visible

INDENT = "    "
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
        blocks += [_finding(finding, color) for finding in result.findings]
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


def _finding(finding: Finding, color: bool) -> str:
    place = _paint(f"{finding.location}: ", color, bold=True) if finding.location else ""
    rule = _paint(f"{finding.rule}:", color, bold=True)
    first = f"{place}{_level(finding.severity or 'info', color)} {rule} {visible(finding.message)}"
    return "\n".join([first, *(INDENT + visible(line) for line in wording.details(finding))])


def _level(word: str, color: bool) -> str:
    return _paint(word, color, fg=COLORS[word], bold=True)


def _paint(text: str, color: bool, **style: Any) -> str:
    return click.style(visible(text), **style) if color else visible(text)
