"""Feature selection saw the test rows.

Why it matters: Features that were picked for fitting the test rows score well on them by
construction. With many candidates, pure noise can look like a good model.

How it is measured: From `fitted_on` in the `selection` steps, and from selectors, filters and
target encoders in `code` that are fitted on rows which are later held out.

When it is wrong: A step that never looks at the target, such as a cut between twins, leaks very
little. It is reported as a warning.

What to do: Split first. Fit the step on the training rows, or put it in a Pipeline.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import from_code

ADVICE = "Split first and fit it on the training rows only, or make it a step of a Pipeline."


@rule("selection-before-split", "error", needs="config", steps=(1,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    settings = audit.settings
    yield from from_code(audit, "fit-before-split", ADVICE)
    steps = settings.selection if settings.split.method != "none" else []
    if not steps and not settings.code:
        raise NotApplicable("there is no `code`, and no `selection` beside a split")
    for at, step in enumerate(steps):
        if step.fitted_on != "train":
            rows = "all rows, test rows included" if step.fitted_on == "all" else "the test rows"
            yield Finding(
                severity="warning" if step.method == "pairwise_correlation" else None,
                subject=step.method,
                message=f"The `{step.method}` step was fitted on {rows}.",
                cost="The held-out score is too high by an unknown amount.",
                advice=ADVICE,
                location=audit.config.where("selection", at, "fitted_on"),
            )
