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
from featlint.rules._shared import it, restoring


@rule("lost-signal", "warning", needs="model", steps=(4, 5))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    evidence = audit.evidence
    lost = evidence.cuts(bool(audit.seen("correlation-filter"))).lost["other"]
    # Whoever left out so strong a column probably knew why.
    suspects = {name for each in evidence.dominant for name in each.features} if lost else set()
    if lost := [each for each in lost if each.name not in suspects]:
        names = [each.name for each in lost]
        message = f"Leaving out {listed(names)} loses signal that no feature in use has."
        advice = (
            f"Add {it(names)} if known at prediction time. If not, or if barred for another "
            f"reason, list {it(names)} under `unavailable` or `exclude`."
        )
        yield restoring(evidence, lost, message, advice=advice)
