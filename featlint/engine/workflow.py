"""The eight steps of a sound selection, as a checklist. Each rule says which step it judges."""

from collections.abc import Sequence

from featlint.core.findings import Finding
from featlint.core.result import RuleOutcome, Step
from featlint.engine.registry import rules

STEPS = (
    "Split first",
    "Remove constants, identifiers and what is unknown at prediction time",
    "Use correlation only to cluster twins",
    "Screen generously, so that no signal is cut",
    "Fit a flexible model",
    "Measure importance on held-out rows",
    "Repeat over folds and keep what is stable",
    "Confirm by ablation",
)


def checklist(outcomes: Sequence[RuleOutcome], findings: Sequence[Finding]) -> list[Step]:
    failed = {finding.rule for finding in findings if finding.severity != "info"}
    steps = []
    for number, title in enumerate(STEPS, 1):
        own = [each for each in outcomes if number in rules()[each.rule].steps]
        names = [each.rule for each in own]
        statuses = {each.status for each in own} - {"not-applicable"}
        ran = bool(statuses) and statuses <= {"passed", "found"}
        status = "problem" if failed.intersection(names) else "ok" if ran else "unchecked"
        steps.append(Step(title, status, names))  # type: ignore[arg-type]
    return steps
