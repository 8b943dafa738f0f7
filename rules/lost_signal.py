"""The features in use score measurably worse than all of the clean candidates.

Why it matters: A column that was left out by habit, or by a filter, may hold what the model lacks.

How it is measured: Candidates that are not in use are screened against what the features leave
unexplained, and confirmed by refits on held-out rows. Suspected leaks and dominant features are
never offered back. Losses to a cut on correlation or between twins go to those rules.

When it is wrong: The column may be costly, barred, or unknown at prediction time.

What to do: Add the columns named, or list them under `exclude` or `unavailable`.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import it


@rule("lost-signal", "warning", needs="model", steps=(4, 5))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    evidence = audit.evidence
    from featlint.rules._lost import cuts_of, restoring

    cuts, study = cuts_of(audit), evidence.study
    # Whoever left out so strong a column probably knew why.
    suspects = {name for each in audit.facts.dominant for name in each.features}
    if lost := [each for each in cuts.other if study.names[each.column] not in suspects]:
        names = study.named(each.column for each in lost)
        message = f"Leaving out {listed(names)} loses signal that no feature in use has."
        advice = (
            f"Add {it(names)} if known at prediction time. If not, or if barred for another "
            f"reason, list {it(names)} under `unavailable` or `exclude`."
        )
        yield restoring(evidence, lost, cuts.crowded, message, advice=advice)
