"""Twins matter together, and single-column importance understates some of them.

Why it matters: Shuffle one twin and the model leans on the other, so each looks weak. A ranking
then hides a real driver, and pruning by importance may drop all of them.

How it is measured: Each member of a family of twins is shuffled alone on held-out rows, and then
all of them together. The rule fires when the family carries 5% or more of all importance, and
a member alone gets under half of that. That must also change a ranking or a decision: every member
falls below a feature that the family outranks, or one gets under a quarter and so would be pruned.

When it is wrong: It describes the model as it is. If you never rank or explain features, it does
no harm.

What to do: Report the family's importance as one figure, or keep one member.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint.core.charts import Bar
from featlint.core.findings import Finding
from featlint.core.text import listed, score
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import shuffled

LEAST = 0.005  # the share of the loss that a family must carry
LEADING = 0.05  # and its share of all importance; nobody decides by the tail of a ranking
WEAK = 0.25  # of the family's importance


class Options(Thresholds):
    share: Annotated[
        float, Meta(gt=0, lt=1, description="A twin is understated below this share of its family.")
    ] = 0.5


@rule("split-credit", "warning", needs="model", steps=(6,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    evidence = audit.evidence
    from featlint.stats.levels import PER_COLUMN

    families = [family.members for family in audit.facts.families()]
    if not families:
        return
    together, twins = evidence.together(families), set().union(*families)
    lone = {each.columns: each for name, each in evidence.importance.items() if name not in twins}
    for members, whole in zip(families, together, strict=True):
        alone = {name: evidence.importance[name] for name in members}
        names = sorted(members, key=lambda name: -alone[name].score.mean)
        others = [each for each in (*together, *lone.values()) if each is not whole]
        total = whole.loss.mean + sum(max(e.loss.mean, 0) for e in others)
        if whole.loss.p > PER_COLUMN or whole.loss.mean < max(LEAST, LEADING * total):
            continue
        understated = [n for n in names if alone[n].loss.mean < options.share * whole.loss.mean]
        if not understated:
            continue
        best, weakest = alone[names[0]], alone[name := understated[-1]]
        place, fallen = (
            1 + sum(e.score.mean > own.score.high for e in others) for own in (whole, best)
        )
        if fallen > place:
            cost = f"Together they rank {place:,}. Alone, none ranks above {fallen:,}."
        elif weakest.loss.mean < WEAK * whole.loss.mean:
            cost = f"Pruning by importance would take `{name}` for a weak column."
        else:
            continue
        shown = {f"{name} alone": alone[name].score for name in names[:8]}
        shown["Together"] = whole.score
        bars = [
            Bar(label, e.mean, e.low, e.high, label == "Together") for label, e in shown.items()
        ]
        figures = ", ".join(f"`{name}` {score(alone[name].score.mean)}" for name in names[:4])
        yield Finding(
            features=names,
            message=(
                f"Credit is split between the twins {listed(names)}: shuffled together they cost "
                f"{score(whole.score.mean)} of {evidence.label}; alone, {figures} "
                f"({evidence.fits().name})."
            ),
            cost=cost,
            advice="Report their importance as one figure for as long as they are all in use.",
            evidence={"together": whole.score, "alone": {n: e.score for n, e in alone.items()}},
            charts=[shuffled(evidence, evidence.fits().name, bars, "Alone and together")],
        )
