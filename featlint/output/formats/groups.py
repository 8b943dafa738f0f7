"""The open findings as people read them: defects before questions, and like with like."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from featlint.core.findings import SEVERITIES, Finding, Location
from featlint.core.result import Result

MANY = 4  # findings of one rule that make a table
TWINS = "redundant-pair"
COMPANIONS = {"split-credit": TWINS}  # a finding is shown with that one on the same features
GLOSS = " (near-duplicate features)"
WORD = re.compile(r"`[^`]*`|\b(twins)\b")


class Row(NamedTuple):
    number: int
    finding: Finding
    companions: list[Finding]

    @property
    def findings(self) -> list[Finding]:
        return [self.finding, *self.companions]


class Group(NamedTuple):
    """One finding, or many that make a table."""

    rows: list[Row]
    summary: str  # of their rule

    @property
    def first(self) -> Finding:
        return self.rows[0].finding

    @property
    def is_table(self) -> bool:
        return len(self.rows) > 1

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.finding.features))

    @property
    def location(self) -> Location | None:
        """Where all of its findings are, if that is one place."""
        places = {row.finding.location for row in self.rows}
        return places.pop() if len(places) == 1 else None


def grouped(result: Result) -> list[Group]:
    """Gravest first. Rows are numbered in the order in which they are read."""
    ordered = sorted(result.findings, key=lambda each: (bool(each.question), rank(each)))
    alike: dict[tuple[object, ...], list[tuple[Finding, list[Finding]]]] = {}
    for finding, companions in _paired(_glossed(ordered)):
        dropped = finding.rule == TWINS and bool(finding.remove)  # their table has its own columns
        key = (finding.rule, finding.severity, bool(finding.question), dropped)
        alike.setdefault(key, []).append((finding, companions))
    summaries = {outcome.rule: outcome.summary for outcome in result.rules}
    groups, count = [], 0
    for pairs in alike.values():
        rows = [Row(number, *pair) for number, pair in enumerate(pairs, count + 1)]
        count, summary = count + len(rows), summaries.get(rows[0].finding.rule, "")
        parts = [rows] if len(rows) >= MANY else [[row] for row in rows]
        groups += [Group(part, summary) for part in parts]
    return groups


def rank(finding: Finding) -> int:
    return SEVERITIES.index(finding.severity or "warning")


def _paired(findings: list[Finding]) -> list[tuple[Finding, list[Finding]]]:
    """A companion never hides under a milder finding."""
    companions: dict[int, list[Finding]] = {at: [] for at in range(len(findings))}
    for at, finding in ((at, f) for at, f in enumerate(findings) if f.rule in COMPANIONS):
        for place, host in enumerate(findings):
            fits = host.rule == COMPANIONS[finding.rule] and rank(host) <= rank(finding)
            if fits and not set(host.features).isdisjoint(finding.features):
                companions[place].append(finding)
                del companions[at]
                break
    return [(findings[at], others) for at, others in companions.items()]


def _glossed(findings: list[Finding]) -> list[Finding]:
    """Says what twins are, where a reader first meets them."""
    for at, finding in enumerate(findings):
        if word := next((m for m in WORD.finditer(finding.message) if m[1]), None):
            head, tail = finding.message[: word.end()], finding.message[word.end() :]
            message = head + GLOSS + tail.removeprefix(GLOSS)
            return [*findings[:at], replace(finding, message=message), *findings[at + 1 :]]
    return findings
