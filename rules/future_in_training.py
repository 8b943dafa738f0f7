"""Training rows come later than test rows, or their targets do.

Why it matters: A model in use knows only the past. One that has seen the following weeks can fill
in the test rows from both sides.

How it is measured: An exact count of the training rows whose `time` is after the first test row's,
and of those whose target, given `horizon`, is known only after it.

When it is wrong: Time may have no bearing on the outcome. Then list the column under `exclude`.

What to do: Hold out the latest rows, and leave a `split.gap` as long as the horizon.
"""

from collections.abc import Iterator

from featlint.core.errors import NotApplicable, TooLittleData
from featlint.core.findings import Finding
from featlint.core.text import counted, percent
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import timeline


@rule("future-in-training", "error", needs="data", steps=(1,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    audit.require_test_rows()
    if audit.settings.time is None:
        raise NotApplicable("no `time` is declared")
    held = audit.holdout
    if held.future_rows is None:
        raise TooLittleData(f"a side of the split has no value of `{audit.settings.time}`")
    if held.future_rows:
        share = percent(held.future_rows / held.train_rows)
        yield Finding(
            message=(
                f"{held.future_rows:,} training rows ({share}) "
                f"have a later `{audit.settings.time}` than the first test row."
            ),
            cost="The test score credits the model with knowing the future.",
            advice="Hold out the latest rows: `split: {method: time}`.",
            evidence={"rows": held.future_rows},
            location=audit.config.where("split"),
            charts=[*timeline(audit)],
        )
    elif held.reaching_rows:
        horizon = audit.settings.horizon
        yield Finding(
            subject="horizon",
            message=(
                f"The targets of {counted(held.reaching_rows, 'training row')} are known only "
                f"after the first test row, since that takes {horizon}."
            ),
            cost="They tell the model how the test period turns out.",
            advice=f"Leave a gap before the test rows: add `gap: {horizon}` to a `split` by time.",
            evidence={"rows": held.reaching_rows},
            location=audit.config.where("split"),
            charts=[*timeline(audit)],
        )
