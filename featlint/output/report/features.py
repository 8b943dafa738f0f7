"""The feature table: each candidate's missing share, drift, importance, timing and advice."""

from msgspec import Struct

from featlint.core.findings import Estimate
from featlint.core.result import FeatureRow, Result
from featlint.output.report.findings import Shown
from featlint.output.report.methods import importance, shuffled
from featlint.output.report.phrases import places


class Entry(Struct):
    feature: FeatureRow
    importance: Estimate | None
    advice: str
    why: str  # it is left out, or a finding does not count
    finding: tuple[int, int] | None  # its number, and the number that links to it


class Features(Struct):
    entries: list[Entry]
    rest: dict[tuple[str, str], list[str]]  # the names of the others, by advice and why
    places: int


def table(result: Result, findings: list[Shown], most: int) -> Features:
    """Those in use come first, by importance. A short table keeps what a reviewer must see."""
    advised = None if result.recommended is None else set(result.recommended)
    asked = {name for each in result.findings if each.question for name in each.features}
    idle = {name for each in result.findings if each.rule == "no-signal" for name in each.features}
    numbers = _numbers(findings)

    def entry(row: FeatureRow) -> Entry:
        advice = "Keep" if row.used else "Leave out"
        if advised is None:
            advice = "In use" if row.used else "Not in use"
        elif row.used != (row.name in advised):
            advice = "Remove" if row.used else "Add"
        elif row.used and row.name in asked:
            advice = "Question"
        elif row.used and row.name in idle:
            advice = "Try without"
        why = "" if row.name in numbers else row.status.partition(": ")[2]
        return Entry(row, shuffled(row), advice, why, numbers.get(row.name))

    def notable(each: Entry) -> bool:
        row = each.feature
        doubt = row.timing not in (None, "confirmed", "not confirmed")
        return each.advice in ("Add", "Question") or (row.used and (doubt or row.drifted))

    ranked = sorted(result.features, key=lambda row: (not row.used, importance(row)))
    entries = list(map(entry, ranked))
    first = entries
    if len(entries) > most:
        wanted = [each for each in entries if each.feature.used or notable(each)]
        first = wanted[: most // 2] + sorted(wanted[most // 2 :], key=lambda e: not notable(e))
    chosen = {each.feature.name for each in first[:most]}
    shown = [each for each in entries if each.feature.name in chosen]
    rest: dict[tuple[str, str], list[str]] = {}
    for each in (each for each in entries if each.feature.name not in chosen):
        rest.setdefault((each.advice, each.why), []).append(each.feature.name)
    return Features(shown, rest, places(e.importance.mean for e in shown if e.importance))


def _numbers(findings: list[Shown]) -> dict[str, tuple[int, int]]:
    """Each column's finding: one that edits it, else one that asks about it, else the first."""
    rows = [(row.finding, (row.number, one.number)) for one in findings for row in one.group.rows]
    pairs = [
        *((name, at) for each, at in rows for name in (*each.remove, *each.restore)),
        *((name, at) for each, at in rows if each.question for name in each.features),
        *((name, at) for each, at in rows for name in each.features),
    ]
    return dict(reversed(pairs))
