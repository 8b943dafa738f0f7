"""A step that never sees the target was fitted on held-out or later rows.

Why it matters: A scaler, a median fill or PCA then knows a little about the test rows. The score
seldom gains much, but the step cannot be repeated in use as it was in training.

How it is measured: The `build` is run again without the test rows, or without the later rows. With
`time`, the change must be one map for all rows; any other is `look-ahead`. In `code`, it is a
scaler, an imputer or a statistic that is fitted on rows that are held out afterwards.

When it is wrong: With many rows, the fitted values hardly differ.

What to do: Move the step into the model's Pipeline, so that it is fitted on the training rows.
"""

from collections.abc import Iterator

from featlint.core.findings import Finding
from featlint.core.proofs import Proof
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._proofs import replayed
from featlint.rules._shared import from_code

ADVICE = "Move that step into the model's Pipeline, so that it is fitted on the training rows."


@rule("preprocessing-before-split", "warning", needs="model", steps=(1,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    def words(proof: Proof) -> tuple[str, str]:
        rows = "test" if proof.whose == "test" else "later"
        source = f" of `{proof.source}`" if proof.source else ""
        return f"`{proof.feature}` is scaled, filled or counted using {rows} rows{source}.", ADVICE

    yield from from_code(audit, "preprocessing", ADVICE)
    yield from replayed(audit, "preprocessing-before-split", words)
