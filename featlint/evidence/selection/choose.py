"""Around every method: set aside what must not be used, and let one twin stand for its family."""

from featlint.core.verdicts import TWINS
from featlint.data.roles import matches
from featlint.evidence import selection
from featlint.evidence.columns import twins
from featlint.evidence.facts import Family
from featlint.evidence.live import Evidence
from featlint.evidence.selection import workflow
from featlint.evidence.selection.choice import Choice, Reason, Request, kept

UNAVAILABLE = Reason(False, "unavailable", "It is listed under `unavailable`.")
QUIRKS = {
    "empty": "It is empty.",
    "constant": "It is constant.",
    "nearly-constant": "It is nearly constant.",
    "identifier": "It is an identifier.",
}


def verdicts(evidence: Evidence, method: str) -> dict[str, Reason]:
    """The verdict on each measured column, from the training rows."""
    choice = among(evidence, safe(evidence), method)
    found = {evidence.columns[j]: reason for j, reason in choice.items()}
    for name in _doubted(evidence).intersection(found):
        if found[name].kept:
            text = "`dominant-feature` asks about it: keep it only if it is known in time."
            found[name] = Reason(True, "dominant", f"{found[name].text} {text}")
    return found | _set_aside(evidence)


def safe(evidence: Evidence) -> list[int]:
    """The clean candidates."""
    return evidence.study.places(set(evidence.columns) - set(_set_aside(evidence)))


def _doubted(evidence: Evidence) -> set[str]:
    """The columns that only a person can clear."""
    groups = [leak.features for leak in evidence.leaks if not leak.certain]
    return set().union(*groups, *(each.features for each in evidence.dominant))


def _set_aside(evidence: Evidence) -> dict[str, Reason]:
    """Step 2. Of two reasons, the later is the one to give."""
    text = "It is suspiciously strong, and your list leaves it out. Add it if it is known in time."
    found = dict.fromkeys(_doubted(evidence) - set(evidence.used), Reason(False, "dominant", text))
    for name in set(evidence.columns) - set(evidence.study.named(evidence.study.varying)):
        found[name] = Reason(False, "constant", "It is constant in the rows that were sampled.")
    for quirk in evidence.quirks:
        cause = "identifier" if quirk.kind == "identifier" else "constant"
        found[quirk.feature] = Reason(False, cause, QUIRKS[quirk.kind])
    for leak in sorted(evidence.leaks, key=lambda leak: -len(leak.features)):
        for name in evidence.aside.intersection(leak.features if leak.certain else ()):
            cause = "leak" if len(leak.features) == 1 else "joint-leak"
            found[name] = Reason(False, cause, f"Likely leak: {leak.summary}")
    barred = evidence.config.settings.unavailable
    return found | {name: UNAVAILABLE for name in evidence.columns if matches(name, barred)}


def among(evidence: Evidence, pool: list[int], method: str) -> Choice:
    """Steps 3 to 8, on columns that are safe to use."""
    study = evidence.study
    families = evidence.families_of(study.named(pool), evidence.pairs(TWINS))
    choice = {j: each for family in families for j, each in _spare(evidence, family).items()}
    columns = [j for j in pool if j not in choice]
    exempt: dict[int, int] = {}
    for a, b in (each.columns for each in reversed(study.interactions)):
        if a in columns and b in columns:
            exempt |= {a: b, b: a}
    choice |= selection.run(method, Request(study, columns, exempt=exempt))
    if method != "workflow":
        return choice | _refitted(evidence, families, choice)
    choice = workflow.restore(study, choice)
    tried = choice | _refitted(evidence, families, choice)
    return tried if kept(tried) == kept(choice) else workflow.restore(study, tried)


def _refitted(evidence: Evidence, families: list[Family], choice: Choice) -> Choice:
    """New verdicts on the families that are in the list, from refits with and without twins."""
    study, found = evidence.study, Choice()
    names = set(study.named(kept(choice)))
    families = [family for family in families if names.issuperset(family.keep)]
    whole = list(names.union(*(family.members for family in families)))
    trials = twins.trials(study, study.reference, whole, families)
    for family, trial in zip(families, trials, strict=True):
        best = family.keep[0]
        if trial.needed:
            text = f"It is a twin of `{best}`, but a refit without it scores worse."
            found |= dict.fromkeys(study.places(family.drop), Reason(True, "twin", text))
        elif trial.gain:
            text = f"It stands in for its twin `{best}`, and does better in a refit."
            swapped = study.places(set(trial.keep) - set(family.keep))
            found |= dict.fromkeys(swapped, Reason(True, "twin", text))
            members = sorted(family.members, key=lambda name: name not in trial.keep)
            found |= _spare(evidence, Family(members, family.pairs))
    return found


def _spare(evidence: Evidence, family: Family) -> Choice:
    choice, keep, drop = {}, set(family.keep), set(family.drop)
    for pair in reversed(family.pairs):  # the closest twin is the one to name
        for name, other in (pair.features, pair.features[::-1]):
            if name in drop and other in keep:
                text = f"Its twin `{other}` stands in for it (association {abs(pair.value):.3f})."
                choice[evidence.study.places([name])[0]] = Reason(False, "twin", text)
    return choice
