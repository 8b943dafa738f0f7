"""The eight steps of a sound selection, as a checklist that claims only what was checked."""

from collections.abc import Sequence

from featlint.core.findings import Finding
from featlint.core.result import RuleOutcome, Step, StepStatus
from featlint.engine.registry import rules

# Each step's claims, with the rule that shows one by passing. No rule can see those with None.
STEPS: dict[str, dict[str, str | None]] = {
    "Split first": {
        "test rows are held out": "missing-holdout",
        "they are not also training rows": "holdout-overlap",
        "the selection, as declared or coded, came after the split": "selection-before-split",
    },
    "Remove constants, identifiers and what is unknown at prediction time": {
        "no feature is constant": "constant-feature",
        "no feature is an identifier": "identifier-feature",
        "no feature looks like a leak": "likely-leak",
        "the score rests on features whose timing is confirmed": "unconfirmed-timing",
    },
    "Use correlation only to cluster twins (near-duplicate features)": {
        "no twins are in use": "redundant-pair",
        "correlation with the target cut no signal": "correlation-cut",
    },
    "Screen generously, so that no signal is cut": {
        "no candidate with signal is left out": "lost-signal",
    },
    "Fit a flexible model": {"the features were chosen with a flexible model": None},
    "Measure importance on held-out rows": {
        "the selection, as declared or coded, keeps it off the fitted rows": "importance-on-train",
        "the features were chosen by it": None,
    },
    "Repeat over folds and keep what is stable": {
        "importance is stable over featlint's folds": "unstable-importance",
        "the selection itself was repeated over folds": None,
    },
    "Confirm by ablation": {"the list was compared with refits that leave features out": None},
}


def checklist(outcomes: Sequence[RuleOutcome], findings: Sequence[Finding]) -> list[Step]:
    ended = {each.rule: each.status for each in outcomes}
    grave = {each.rule for each in outcomes if each.status == "found" and each.severity != "info"}
    steps = []
    for number, (title, claims) in enumerate(STEPS.items(), 1):
        names = [name for name in ended if number in rules()[name].steps]
        own = [finding for finding in findings if finding.rule in names]
        shown = {claim: ended.get(rule or "") for claim, rule in claims.items()}
        checked = [claim for claim, status in shown.items() if status == "passed"]
        unchecked = [claim for claim, status in shown.items() if status not in ("passed", "found")]
        status: StepStatus
        if any(each.severity != "info" and not each.question for each in own):
            status = "problem"
        elif any(each.question for each in own):
            status = "question"
        elif grave.intersection(names) - {each.rule for each in own}:
            status = "waived"
        elif not checked:
            status = "unchecked"
        else:
            ran = all(ended[name] in ("passed", "found", "not-applicable") for name in names)
            status = "ok" if ran and len(checked) == len(claims) else "partial"
        steps.append(Step(title, status, names, checked, unchecked))
    return steps
