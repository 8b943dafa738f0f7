"""Why each column is kept or cut: what must not be used is set aside; a method does the rest."""

from featlint.config.roles import matches, roles
from featlint.engine.recorded import recorded
from featlint.evidence import Evidence
from featlint.selection.choice import Reason
from featlint.selection.choose import choose

ISSUES = {
    "empty": "It is empty.",
    "constant": "It is constant.",
    "nearly-constant": "It is nearly constant.",
    "identifier": "It is an identifier.",
}


def reasons(evidence: Evidence, method: str) -> dict[str, Reason]:
    """For each column but the target and its kin, in the table's order."""
    study, settings, dataset = evidence.study, evidence.config.settings, evidence.dataset
    found = {
        name: Reason(False, "excluded", "It is listed under `exclude`.") for name in dataset.header
    }
    found |= {
        name: Reason(False, "unusable", why) for name, why in dataset.summary.unusable.items()
    }
    found |= {
        study.names[j]: why
        for j, why in choose(study, study.indices(safe(evidence)), method).items()
    }
    for name in (n for n in evidence.facts.doubted if n in found and found[n].kept):
        text = "`dominant-feature` asks about it: keep it only if it is known in time."
        found[name] = Reason(True, "dominant", f"{found[name].text} {text}")
    found |= _set_aside(evidence)
    kin = set(roles(settings).values()) - set(study.names)
    return {name: why for name, why in found.items() if name not in kin}


def safe(evidence: Evidence) -> list[str]:
    """The clean candidates."""
    barred = _set_aside(evidence)
    return [name for name in evidence.study.names if name not in barred]


def _set_aside(evidence: Evidence) -> dict[str, Reason]:
    """Step 2. Of two reasons, the later is the one to give."""
    facts, study = evidence.facts, evidence.study
    text = "Its timing is in question, and your list leaves it out."
    found = dict.fromkeys(facts.doubted - set(facts.used), Reason(False, "dominant", text))
    for name in set(study.names) - set(study.named(study.varying)):
        found[name] = Reason(False, "constant", "It is constant in the rows that were sampled.")
    for issue in facts.issues:
        cause = "identifier" if issue.kind == "identifier" else "constant"
        found[issue.feature] = Reason(False, cause, ISSUES[issue.kind])
    found = {name: why for name, why in found.items() if name not in study.pinned}
    for leak in sorted(recorded(evidence).leaks, key=lambda leak: -len(leak.features)):
        for name in facts.excluded.intersection(leak.features if leak.certain else ()):
            cause = "leak" if len(leak.features) == 1 else "joint-leak"
            found[name] = Reason(False, cause, f"Likely leak: {leak.summary}")
    for proof in facts.replay.leaks if facts.replay else ():
        if proof.feature in facts.excluded:
            found[proof.feature] = Reason(False, "leak", f"Replay proves `{proof.rule}`.")
    for name in study.names:
        if matches(name, evidence.config.settings.protected):
            found[name] = Reason(False, "unavailable", "It is listed under `protected`.")
    late = (
        name
        for name in evidence.dataset.header
        if matches(name, evidence.config.settings.unavailable)
    )
    return found | dict.fromkeys(
        late, Reason(False, "unavailable", "It is listed under `unavailable`.")
    )
