"""Importance was scored on the rows that the model was fitted on.

Why it matters: On its own rows, a model is rewarded for whatever it memorised, so noise with many
distinct values looks important.

How it is measured: From `scored_on` in the `selection` steps, and in `code` from permutation
importance that is given the fitted rows, or a choice of columns by a tree's impurity importance.

When it is wrong: You may be comparing it with held-out importance on purpose, to see overfitting.

What to do: Score importance on validation folds inside the training rows.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import from_code

ADVICE = "Score permutation importance on validation folds inside the training rows."


@rule("importance-on-train", "warning", needs="config", steps=(6,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    settings = audit.settings
    if not settings.selection and not settings.code:
        raise NotApplicable("there is no `code` and no `selection`")
    yield from from_code(audit, "importance-on-train", ADVICE)
    for at, step in enumerate(settings.selection):
        if step.scored_on == "train":
            yield Finding(
                subject=step.method,
                message=f"The `{step.method}` step scored importance on the rows it was fitted on.",
                cost="Noise that the model memorised ranks as signal.",
                advice=ADVICE,
                location=audit.config.where("selection", at, "scored_on"),
            )
