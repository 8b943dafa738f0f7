"""Training and test rows share rows or groups.

Why it matters: The model is then tested on what it has memorised. Oversampling before the split,
a join that repeats rows, and several rows for one customer are the usual causes.

How it is measured: Exact counts over all rows, on the features in use less identifiers. Equal rows
count as copies if the columns' variety cannot explain them, or if looking them up predicts far
better than a model does. Shared values of `group` always count, except when the test rows come
after the training rows.

When it is wrong: The model may be meant to score the same customers again. Split by time then.

What to do: Remove duplicates, split first and oversample the training rows only, or split by group.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.text import counted, percent
from featlint.rules import Audit, Thresholds, rule


class Options(Thresholds):
    share: Annotated[
        float,
        Meta(
            ge=0, le=1, description="The share of test rows, or of a class's, that may be copies."
        ),
    ] = 0.005


@rule("holdout-overlap", "error", needs="data", steps=(1,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    audit.require_test_rows()
    held, settings, where = audit.holdout, audit.settings, audit.config.where("split")
    if (found := held.overlap) and found.share > options.share:
        bars = [Bar("Copies", found.rows, marked=True), Bar("New", held.test_rows - found.rows)]
        yield Finding(
            subject="rows",
            message=(
                f"{found.rows:,} of the {held.test_rows:,} test rows "
                f"({percent(found.rows / held.test_rows)}) are copies of "
                f"{counted(found.distinct, 'training row')}, in the features in use."
            ),
            cost="The test score counts memorised rows as predictions.",
            advice="Remove duplicates before the split, and oversample only after it.",
            evidence={"shared": found.distinct, "test_rows": found.rows},
            location=where,
            charts=[Bars("Test rows", bars, title="Shared rows")],
        )
    if held.shared_groups and held.future_rows != 0:
        unseen = held.test_groups - held.shared_groups
        bars = [Bar("Also in training", held.shared_groups, marked=True), Bar("New", unseen)]
        yield Finding(
            subject="groups",
            message=(
                f"{held.shared_groups:,} of the {counted(held.test_groups, 'value')} of "
                f"`{settings.group}` in the test rows also occur in the training rows."
            ),
            cost="The test score says little about groups that the model has not met.",
            advice="Keep each group on one side: `split: {method: group}`.",
            evidence={"shared": held.shared_groups, "test_groups": held.test_groups},
            location=where,
            charts=[Bars("Groups in the test rows", bars, title="Shared groups")],
        )
