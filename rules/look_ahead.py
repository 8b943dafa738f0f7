"""A feature reads what comes after its row's time.

Why it matters: In use, the later rows do not exist yet. A window that was not shifted, or a join to
today's snapshot, gives a score that the model will never have.

How it is measured: The `build` is run again with the sources' later rows deleted or changed, and
their later cells blanked. Rows up to the cut-off must come out the same. In `code`, centred
windows, leads, back-fills and forward joins are recognised without running anything.

When it is wrong: A source may be known in advance, as a calendar or a plan is. Give it no `time`.

What to do: Compute the feature from rows up to its own time. Until then, remove it.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.proofs import Proof
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._proofs import read_from, replayed
from featlint.rules._shared import from_code

WHOLE = (
    "Aggregate only up to each row's time: use an expanding window, or an as-of join that looks "
    "backward."
)
WINDOW = (
    "End its window at the row's own time: no centred window, negative shift, back-fill or "
    "interpolation, and no total of a period that is not over."
)


@rule("look-ahead", "error", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    def words(proof: Proof) -> tuple[str, str]:
        assert audit.settings.build
        advice = WHOLE if proof.reach == "to the end of the data" else WINDOW
        source = audit.settings.build.sources.get(proof.source or "")
        if source and (late := [name for name in proof.columns if name in source.known_at]):
            advice = f"Use `{late[0]}` only where `{source.known_at[late[0]]}` has passed."
        return f"`{proof.feature}` reads {read_from(proof)} too early: {proof.reach}.", advice

    yield from from_code(audit, "look-ahead", WINDOW)
    yield from replayed(audit, "look-ahead", words)
