"""The plain sentences that the formats share. Each format escapes them in its own way."""

from collections import Counter
from typing import NamedTuple

from featlint.core.findings import SEVERITIES, Finding
from featlint.core.result import Change, Declared, Result, Scores, Skipped, Waived
from featlint.core.text import counted, listed
from featlint.output.formats.scores import SCORES, cautions, distinct, interval, stand_in

BASELINE = "It is in the baseline, so it does not count."
QUESTIONS = "Open questions, which only a person can answer"
SKIPS = {
    "crashed": "Crashed",
    "not-assessed": "Could not assess",
    "not-run": "Not run",
    "not-applicable": "Not applicable",
}
MOST_NAMES = 12


class Section(NamedTuple):
    title: str
    lines: list[str]
    urgent: bool = False  # it bears on the verdict, so it must not be folded away


def subject(result: Result) -> str:
    """What was linted: the config, or else the table."""
    return result.provenance.config or (result.data.source if result.data else "")


def headline(finding: Finding) -> str:
    place = f"{finding.location}: " if finding.location else ""
    return f"{place}{finding.severity} {finding.rule}: {finding.message}"


def details(finding: Finding) -> list[str]:
    """The cost and the action, and then in full each list that their words cut short."""
    lists = [f"{label}: {listed(names, len(names))}." for label, names in unnamed(finding)]
    return [line for line in (finding.cost, action(finding), *lists) if line]


def action(finding: Finding) -> str:
    """The advice, after the question if it does not ask that itself."""
    asked = finding.question in finding.advice or finding.question in finding.message
    return finding.advice if asked else f"{finding.question} {finding.advice}"


def unnamed(finding: Finding) -> list[tuple[str, list[str]]]:
    """The lists of columns that the finding's words do not give whole, each with a label."""
    said, found = f"{finding.message} {finding.advice}", []
    lists = {"Remove": finding.remove, "Add": finding.restore, "Columns": finding.features}
    for label, names in lists.items():
        if any(f"`{name}`" not in said and f'"{name}"' not in said for name in names):
            found.append((label, names))
            said += listed(names, len(names))
    return found


def waiver(waived: Waived) -> str:
    by = f" by {waived.by}" if waived.by else ""
    until = f" until {waived.expires}" if waived.expires else ""
    return f"Waived{by}{until}: {waived.reason}"


def accepted(result: Result) -> list[tuple[Finding, str]]:
    """The findings that do not count, each with the reason."""
    waived = [(entry.finding, waiver(entry)) for entry in result.waived]
    return waived + [(finding, BASELINE) for finding in result.known]


def unfinished(skip: Skipped) -> bool:
    """Whether this makes the verdict `incomplete`."""
    return skip.status in ("crashed", "not-assessed")


def tally(result: Result) -> str:
    """The counts that follow the verdict."""
    found = Counter(finding.severity for finding in result.findings)
    counts = [
        f"{found[level]:,} info" if level == "info" else counted(found[level], level)
        for level in SEVERITIES
        if found[level]
    ] or ["no open findings" if result.waived or result.known else "no findings"]
    if result.waived:
        counts.append(f"{len(result.waived):,} waived")
    if result.known:
        counts.append(f"{len(result.known):,} in the baseline")
    if result.blockers:
        counts.append(counted(len(result.blockers), "blocker"))
    parts = [", ".join(counts)]
    if questions := sum(bool(finding.question) for finding in result.findings):
        parts.append(f"{counted(questions, 'question')} open")
    if passed := sum(outcome.status == "passed" for outcome in result.rules):
        parts.append(f"{counted(passed, 'rule')} passed")
    idle = sum(skip.status == "not-applicable" for skip in result.skipped)
    if unrun := len(result.skipped) - idle:
        parts.append(f"{counted(unrun, 'rule')} did not run")
    if idle:
        parts.append(f"{counted(idle, 'rule')} {'does' if idle == 1 else 'do'} not apply")
    return "; ".join(parts)


def unexamined(result: Result) -> list[tuple[str, str]]:
    """What a run on data could not look at, each with the key that it lacked."""
    if not result.data:
        return []
    declared = result.declared or Declared()
    lacks = {
        ("the real model", "model"): stand_in(result) and not declared.model,
        ("feature code", "build"): not declared.build,
        ("training code", "code"): not declared.code,
        ("serving rows", "serving"): not declared.serving,
    }
    return [subject for subject, lacking in lacks.items() if lacking]


def sections(result: Result) -> list[Section]:
    """All that follows the open findings, in order, without the empty parts."""
    data = result.data
    sampling = [data.sampling] if data and data.sampling else []
    unusable = _grouped([(why, name) for name, why in data.unusable.items()] if data else [])
    unseen = ", ".join(f"{what} (no `{key}`)" for what, key in unexamined(result))
    found = [
        Section("Waived", [f"{_brief(w.finding)} {waiver(w)}" for w in result.waived]),
        Section("In the baseline", [_brief(finding) for finding in result.known]),
        Section("Guesses", data.guesses if data else []),
        Section("Notes", list(dict.fromkeys([*sampling, *result.notes]))),
        Section("Unusable columns", [f"{listed(n, MOST_NAMES)}: {why}" for why, n in unusable]),
        *_skips(result.skipped),
        Section("Not examined", [unseen] if unseen else []),
        *([_scores(result.scores, cautions(result))] if result.scores else []),
        *([_change(result.change, result.scores)] if result.change else []),
        Section("Blocks sign-off", result.blockers or [], urgent=True),
    ]
    return [section for section in found if section.lines]


def _brief(finding: Finding) -> str:
    place = f"{finding.location}: " if finding.location else ""
    return f"{place}{finding.rule}: {finding.message}"


def _grouped(pairs: list[tuple[str, str]]) -> list[tuple[str, list[str]]]:
    groups: dict[str, list[str]] = {}
    for reason, name in pairs:
        groups.setdefault(reason, []).append(name)
    return list(groups.items())


def _skips(skipped: list[Skipped]) -> list[Section]:
    found = []
    for status, title in SKIPS.items():
        skips = [skip for skip in skipped if skip.status == status]
        groups = _grouped([(skip.reason, skip.rule) for skip in skips])
        lines = [f"{', '.join(rules)}: {reason}" for reason, rules in groups]
        if skips and status == "not-applicable":  # the JSON result and the reports say why
            names = [skip.rule for skip in skips]
            lines = [", ".join(names)]
            if "missing-holdout" in names:  # it applies to any config
                lines.append("The split was not judged, because no config declares one.")
        found.append(Section(title, lines, urgent=any(map(unfinished, skips))))
    return found


def _scores(scores: Scores, marks: dict[str, str]) -> Section:
    lines = [
        f"{SCORES[key]}: {interval(score)}, {counted(score.features, 'feature')}, {score.model}"
        + (f"; {marks[key]}" if key in marks else "")
        for key, score in distinct(scores).items()
    ]
    label = scores.label[:1].upper() + scores.label[1:] if " " in scores.label else scores.label
    return Section(f"{label} on {scores.folds}, with 95% intervals", lines, urgent=True)


def _change(change: Change, scores: Scores | None) -> Section:
    lines = [
        *([f"added: {listed(change.added, len(change.added))}"] if change.added else []),
        *([f"removed: {listed(change.removed, len(change.removed))}"] if change.removed else []),
        *(f"new: {finding.rule}: {finding.message}" for finding in change.new),
        *(f"resolved: {finding.rule}: {finding.message}" for finding in change.resolved),
    ] or ["The features and the findings are the same."]
    if change.score:
        label = scores.label if scores else "score"
        lines.append(f"change in {label}: {interval(change.score, signed=True)}")
    if change.note:
        lines.append(change.note)
    return Section(f"Since `{change.revision}`", lines, urgent=True)
