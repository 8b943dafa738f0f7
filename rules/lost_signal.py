"""The features in use score measurably worse than all of the clean candidates.

Why it matters: A column that was left out by habit, or by a filter, may hold what the model lacks.

How it is measured: Candidates that are not in use are screened against what the features leave
unexplained, and confirmed by refits on held-out rows. Suspected leaks and columns in question are
never offered back. Losses to a cut on correlation or between twins go to those rules.

When it is wrong: The column may be costly, barred, or unknown at prediction time.

What to do: Add the columns named, or list them under `exclude` or `unavailable`.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule


@rule("lost-signal", "warning", needs="model", steps=(4, 5))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    evidence = audit.evidence
    from featlint.rules._lost import cuts_of, restoring

    cuts, study = cuts_of(audit), evidence.study
    if lost := cuts.other:
        names = study.named(each.column for each in lost)
        message = f"Leaving out {listed(names)} loses signal that no feature in use has."
        yield restoring(evidence, lost, cuts.crowded, message)
