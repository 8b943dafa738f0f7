"""SARIF 2.1.0, with the extra fields that GitHub code scanning demands."""

import os
from collections import Counter
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from urllib.parse import quote

from featlint.core import VERSION
from featlint.core.findings import Finding, Location
from featlint.core.result import Result, RuleOutcome
from featlint.output.formats import wording
from featlint.output.formats.json import dump
from featlint.output.formats.places import pin
from featlint.output.safe import visible

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
LEVELS = {"error": "error", "warning": "warning", "info": "note"}
LONGEST_DESCRIPTION = 1024
# In a message, brackets make a link and braces a placeholder.
LITERAL = str.maketrans({"[": r"\[", "]": r"\]", "\\": "\\\\", "{": "{{", "}": "}}"})

Json = dict[str, Any]


def render(results: list[Result]) -> str:
    """One run for all configs, because GitHub refuses two runs of one tool in a file."""
    rules = {rule.rule: rule for result in results for rule in result.rules}
    alerts = []
    seen: Counter[str] = Counter()
    for result in results:
        for finding, reason in [*((f, "") for f in result.findings), *wording.accepted(result)]:
            bare = RuleOutcome(finding.rule, "found", finding.severity or "info", "", "")
            rules.setdefault(finding.rule, bare)
            alerts.append(_alert(finding, reason, result, seen))
    if any("suppressions" in alert for alert in alerts):  # SARIF 3.27.23: on all results or none
        alerts = [{"suppressions": []} | alert for alert in alerts]
    run = {
        "tool": {
            "driver": {
                "name": "featlint",
                "version": VERSION,
                "rules": [_rule(rule) for rule in rules.values()],
            }
        },
        "invocations": [
            {
                "executionSuccessful": all(result.verdict != "incomplete" for result in results),
                "toolExecutionNotifications": [n for r in results for n in _notifications(r)],
            }
        ],
        "results": alerts,
    }
    return dump({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: RuleOutcome) -> Json:
    summary = " ".join((rule.summary or rule.rule).split())
    why = " ".join(rule.why.split()) or summary
    return {
        "id": rule.rule,
        "shortDescription": {"text": summary[:LONGEST_DESCRIPTION]},
        "fullDescription": {"text": why[:LONGEST_DESCRIPTION]},
        "help": {"text": f"{why}\n\nRun `featlint rule {rule.rule}` for more."},
        "defaultConfiguration": {"level": LEVELS[rule.severity]},
    }


def _alert(finding: Finding, reason: str, result: Result, seen: Counter[str]) -> Json:
    location = finding.location
    place = pin(location, result)
    # No line number and no score, so that an alert outlives edits and new data.
    identity = [spot.path for spot in (pin(None, result), place) if spot] + [*finding.identity]
    digest = sha256(ascii(identity).encode()).hexdigest()[:16]
    seen[digest] += 1
    cell = f"Cell {location.cell}, line {location.line}." if location and location.cell else ""
    alert = {
        "ruleId": finding.rule,
        # GitHub ignores suppressions; as a note, an accepted finding does not fail its check.
        "level": "note" if reason else LEVELS[finding.severity or "info"],
        "message": _message(finding.message, cell, *wording.details(finding), reason),
        "locations": _locations(place),
        "partialFingerprints": {"primaryLocationLineHash": f"{digest}:{seen[digest]}"},
        "properties": {"features": finding.features, "severity": finding.severity},
    }
    if reason:
        alert["suppressions"] = [
            {"kind": "external", "status": "accepted", "justification": visible(reason)}
        ]
    return alert


def _notifications(result: Result) -> list[Json]:
    locations = _locations(pin(None, result))
    skips = [
        {
            "level": "error" if wording.unfinished(skip) else "note",
            "message": _message(f"{wording.SKIPS[skip.status]}: {skip.rule}: {skip.reason}"),
            "associatedRule": {"id": skip.rule},
            "locations": locations,
        }
        for skip in result.skipped
    ]
    blockers = [
        {"level": "error", "message": _message(blocker), "locations": locations}
        for blocker in result.blockers or []
    ]
    return skips + blockers


def _message(*lines: str) -> Json:
    return {"text": "\n".join(visible(line).translate(LITERAL) for line in lines if line)}


def _locations(place: Location | None) -> list[Json]:
    if not place:
        return []
    # GitHub requires an end column, and SARIF has it no further than the line's end.
    end = 2
    with suppress(OSError, ValueError, IndexError):
        line = Path(place.path).read_bytes().splitlines()[place.line - 1].decode("utf-8-sig")
        end = len(line) + 1
    region = {"startLine": place.line, "startColumn": 1, "endLine": place.line, "endColumn": end}
    artifact = {"uri": quote(os.fsencode(place.path)), "uriBaseId": "%SRCROOT%"}
    return [{"physicalLocation": {"artifactLocation": artifact, "region": region}}]
