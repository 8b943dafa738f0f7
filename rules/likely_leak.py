"""A feature in use, or a few together, give the target away.

Why it matters: A column that was written after the outcome, or computed from it, is not there when
the model has to predict. The score looks excellent, and the model fails in use.

How it is measured: By mechanism, never by a threshold on one column's score: a copy or transform
of the target; the number that the label was cut from; values, or missing values, whose rows all
have one class where the other features predict a mix; an exact sum, difference, product or ratio; a
comparison of two columns; an identifier ordered by outcome; a target encoding that includes its own
row; a status that gives the class; a rolling window of the target over its own row or later ones.

When it is wrong: A sound column can decide the outcome outright, as a rule of eligibility does.
Only someone who knows when the column is written can tell.

What to do: Remove the column and list it under `unavailable`. If it is known in time, name it
under `available`.
"""

from collections.abc import Iterator

from featlint.config.roles import matches
from featlint.core.facts import Leak
from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import COMPUTED, ablation, it, of_leak, scores, without

LATE = "recorded after the outcome or made from it"
ONE = f"Remove {{}} if it is {LATE}. If it is known in time, name it under `available`."
SEVERAL = f"Remove them if they are {LATE}. If known in time, name them under `available`."
JOINT = (
    f"Remove whichever of them is {LATE}. The recommended list leaves all of them out, since "
    "only you can tell which."
)


@rule("likely-leak", "error", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    facts, unavailable = audit.facts, audit.settings.unavailable
    leaks = [leak for leak in facts.leaks if leak.certain and facts.uses(leak.features)]
    leaks = [leak for leak in leaks if not any(matches(n, unavailable) for n in leak.features)]
    everything = facts.doubted.intersection(facts.used).union(*(leak.features for leak in leaks))
    for place, group in enumerate(_by_cause(leaks)):
        leak, names = group[0], list(dict.fromkeys(n for each in group for n in each.features))
        others = names[len(leak.features) :]
        advice = (
            JOINT if len(leak.features) > 1 else SEVERAL if others else ONE.format(listed(names))
        )
        if leak.mechanism in COMPUTED:
            advice = (
                f"Remove {listed(names)}, or compute {it(names)} without each row's own target."
            )
        finding = of_leak(audit, leak, remove=names, advice=advice)
        finding.features = names
        finding.evidence["joint"] = any(len(each.features) > 1 for each in group)
        finding.message += f" The same holds for {listed(others)}." if others else ""
        if partners := [name for name in leak.partners if name not in names]:
            finding.advice += f" That is no reason to drop {listed(partners)}."
        if evidence := audit.live:
            # Leaks cover for each other, so the cost of one shows only when all are gone.
            gain = evidence.gain(set(audit.facts.clean) - set(names), evidence.used)
            gone = it(names) if set(names) == everything else "the suspected leaks"
            gone += " and the features in question" * (
                gone != it(names) and bool(facts.doubted & set(facts.used))
            )
            finding.cost = without(gone, gain, evidence.label)
            finding.evidence |= scores(gain)
            if place == 0 and len(finding.charts) == 1:
                labels = (
                    f"Without {gone}",
                    "As configured",
                    f"{evidence.label} with and without {gone}",
                )
                finding.charts.append(ablation(gain, evidence.label, *labels))
        yield finding


def _by_cause(leaks: list[Leak]) -> list[list[Leak]]:
    """Leaks have one cause if they share a column, or mark the same rows."""

    def marks(leak: Leak) -> set[str]:
        return {*leak.features, leak.same_rows_as or leak.features[0]}

    groups: list[list[Leak]] = []
    for leak in leaks:
        joined = [group for group in groups if any(marks(leak) & marks(each) for each in group)]
        groups = [group for group in groups if group not in joined]
        groups.append([*(each for group in joined for each in group), leak])
    return groups
