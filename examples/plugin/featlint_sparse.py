"""A feature is missing in most of the training rows.

Why it matters: A column that is seldom filled often comes from a source that serves only some
customers, and the model then learns who they are.

How it is measured: The share of gaps among the training rows that the models see.

When it is wrong: A gap can be a fact, as with the date of a last complaint.

What to do: Find out why it is missing. Remove it, or say why it stays in a waiver.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint import Audit, Finding, Thresholds, rule


class Options(Thresholds):
    most: Annotated[float, Meta(ge=0, lt=1, description="The largest share of gaps.")] = 0.5


@rule("sparse-feature", "warning", needs="data", options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    study = audit.evidence.study
    for column in study.columns:
        share = 1 - column.present / len(study.rows)
        if share > options.most and audit.facts.uses([column.name]):
            yield Finding(
                features=[column.name],
                message=f"`{column.name}` is missing in {share:.0%} of the training rows.",
                advice="Find out why. Remove it, or say why it stays in a waiver.",
                remove=[column.name],
                evidence={"missing": share},
            )
