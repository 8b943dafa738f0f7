"""A cut between twins was set too low, lost signal, or kept the weaker twin.

Why it matters: Above 0.8 or 0.9 two columns are near copies. Below 0.7 they share less than half
of their variance, and the usual recipe keeps whichever comes first in the file.

How it is measured: From a `pairwise_correlation` step under `selection`: its threshold, and a refit
with each dropped twin that still predicts what the kept features leave unexplained.

When it is wrong: A linear model that must stay small and readable may be worth some score.

What to do: Cut at 0.9, keep the twin that predicts better, and confirm by a refit.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule


class Options(Thresholds):
    lowest: Annotated[float, Meta(ge=0, le=1, description="The lowest sound threshold.")] = 0.7


@rule("redundancy-cut", "warning", needs="model", steps=(3,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    steps = enumerate(audit.settings.selection)
    declared = [(at, step) for at, step in steps if step.method == "pairwise_correlation"]
    if not declared:
        raise NotApplicable("no cut between twins is declared")
    at, step = declared[0]
    where = audit.config.where("selection", at)
    if step.threshold is not None and step.threshold < options.lowest:
        yield Finding(
            message=(
                f"Twins are cut at {step.threshold:g}, where two columns share only "
                f"{step.threshold**2:.0%} of their variance."
            ),
            advice="Cut at 0.8 to 0.9, and confirm by a refit.",
            location=where,
        )
    study = audit.evidence.study
    from featlint.rules._lost import cuts_of, restoring

    cuts, clauses = cuts_of(audit), []
    for each, twin in list(cuts.redundancy.items())[:6]:
        name, kept = study.named([each.column, twin])
        stronger = study.strength(each.column) > study.strength(twin)
        clauses.append(
            f"it kept `{kept}` over the stronger `{name}`"
            if stronger
            else f"`{name}` adds to its twin `{kept}`"
        )
    if clauses:
        message = f"The cut between twins lost signal: {'; '.join(clauses)}."
        yield restoring(
            audit.evidence, list(cuts.redundancy), cuts.crowded, message, location=where
        )
