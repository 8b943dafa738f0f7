"""Training and test rows share rows, near copies or groups.

Why it matters: The model is then tested on what it has memorised. Oversampling before the split,
a join that repeats rows, and several rows for one customer are the usual causes.

How it is measured: Exact counts over all rows, on the features in use less identifiers. Equal rows
count as copies if the columns' variety cannot explain them, or if looking them up predicts far
better than a model does. Near copies are sought among a sample's nearest neighbours: jitter, SMOTE,
a refreshed column, overlapping windows. Shared values of `group` count unless the test rows come
later, and the same group and time always do. In `code`, it is oversampling before a split or
cross-validation, or a model that is scored on test rows after a fit on all rows.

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
from featlint.rules._shared import from_code, in_code, timeline

AFTER = "Split the original rows first, and add to the training rows only."
MANY_NEAR = 0.15  # of the test rows; fewer may be look-alikes, so they are a question
SAME = "Are they the same cases?"
NEAR = {
    "jitter": (
        "are training rows with a little noise added",
        f"{AFTER} If they are one entity's rows, split by `group`.",
    ),
    "interpolated": ("lie on a line between training rows, as SMOTE puts them", AFTER),
    "refreshed": (
        "are training rows with a column or two changed",
        "Keep one version of each row, or split by `group`.",
    ),
    "windows": (
        "are windows of a series that overlap those of training rows",
        "Split by `time` with a gap, or by `group`.",
    ),
}


class Options(Thresholds):
    share: Annotated[
        float,
        Meta(
            ge=0, le=1, description="The share of test rows, or of a class's, that may be copies."
        ),
    ] = 0.005


@rule("holdout-overlap", "error", needs="data", steps=(1,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    for practice in audit.seen("oversampling"):
        yield in_code(
            practice,
            "Oversample the training rows only, inside each fold: use imbalanced-learn's Pipeline.",
        )
    yield from from_code(audit, "overlap", "Fit it on the training rows alone before you score it.")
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
    if (near := held.near) and near.share > options.share:
        what, advice = NEAR[near.kind]
        bars = [Bar("Near copies", near.share, marked=True), Bar("New", 1 - near.share)]
        few = near.share < MANY_NEAR
        yield Finding(
            subject="near copies",
            severity="warning" if few else None,
            question=SAME * few,
            message=f"About {percent(near.share)} of the test rows {what}.",
            cost="The test score counts memorised rows as predictions.",
            advice=f"{SAME} If not, say so in a waiver. If so: {advice}" if few else advice,
            evidence={"kind": near.kind, "share": near.share},
            location=where,
            charts=[Bars("Share of test rows", bars, True, title="Near copies")],
        )
    if held.shared_moments:
        yield Finding(
            subject="moments",
            message=(
                f"{counted(held.shared_moments, 'pair')} of `{settings.group}` and "
                f"`{settings.time}` are on both sides of the split."
            ),
            cost="The model is tested on moments that it was trained on.",
            advice="End the training rows before the first test row's time.",
            evidence={"shared": held.shared_moments},
            location=where,
            charts=[*timeline(audit)],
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
