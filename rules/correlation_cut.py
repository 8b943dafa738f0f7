"""A cut on correlation with the target dropped signal.

Why it matters: r sees only straight lines. It is near zero for a curve, a cycle, each half of an
interaction, a suppressor, a category and a column with a few wild values.

How it is measured: The cut is declared under `selection`, seen in `code`, or evident from the kept
list. Columns that it left out are screened against what the kept features leave unexplained, alone
and in pairs, and confirmed by refits on held-out rows. Suspected leaks are never offered back.

When it is wrong: A column may have been dropped for another reason, such as cost or law. List it
under `exclude`.

What to do: Restore the columns named. Screen by mutual information or by held-out importance, as
`featlint select` does.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import counted
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import in_code, it, require_read

BETTER = "Screen by mutual information or held-out importance, as `featlint select` does."
SHOWN = 6


@rule("correlation-cut", "error", needs="model", steps=(3, 4))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    steps, seen = audit.settings.selection, audit.seen("correlation-filter")
    declared = [at for at, step in enumerate(steps) if step.method == "correlation"]
    evidence = audit.live
    if not evidence or len(evidence.eligible) == len(audit.facts.unaccused):
        for practice in seen:
            listing = audit.settings.features and not evidence
            step = "run `featlint check`" if listing else "list what it keeps under `features`"
            yield in_code(practice, f"{BETTER} To measure the loss, {step}.", severity="warning")
        require_read(audit)
        if audit.evidence and not declared:
            raise NotApplicable("no clean candidate is left out")
    evidence = audit.evidence
    from featlint.rules._lost import cuts_of, explained, restoring

    cuts, study = cuts_of(audit), evidence.study
    where = audit.config.where("selection", declared[0]) if declared else None
    where = where or (seen[0].location if seen else None)
    if lost := cuts.correlation:
        names = study.named(each.column for each in lost)
        cut = "The cut on correlation with the target"
        if not declared and not seen:
            cut = f"The kept list looks like a cut at about |r| = {cuts.evident:.2f}, and it"
        clauses = []
        for name, each in zip(names[:SHOWN], lost, strict=False):
            words, r = (
                explained(evidence, each, cuts.crowded)[0],
                study.relevance[each.column].pearson,
            )
            clauses.append(f"`{name}`{'' if r != r else f' (r = {r:z.2f})'} {words}")
        clauses += [f"{len(lost) - SHOWN} more are in the feature table"] * (len(lost) > SHOWN)
        message = f"{cut} dropped {counted(len(lost), 'column')} with signal: {'; '.join(clauses)}."
        advice = f"Restore {it(names)}. {BETTER}"
        yield restoring(evidence, lost, cuts.crowded, message, advice=advice, location=where)
    elif declared or seen:
        left_out = counted(len(evidence.eligible) - len(audit.facts.unaccused), "clean column")
        yield Finding(
            severity="info",
            message=f"The cut on correlation left out {left_out}, and lost no measurable signal.",
            advice=f"On other data it can. {BETTER}",
            location=where,
        )
