"""A classifier tells the training rows from the test rows.

Why it matters: The test score then mixes the model's quality with the change in the data. A
column that only grows, such as a counter or a date, takes values that the model has never seen.

How it is measured: The reference model is cross-validated on the question "training or test?",
using the features in use and not the target. The columns that it relies on are named.

When it is wrong: With a split by time or group, some shift is the point of the test.

What to do: Check that the columns named mean the same on both sides. Replace running counts and
dates with differences, ages or rates.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint.core.charts import Bar, Bars
from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import timeline


class Options(Thresholds):
    auc: Annotated[
        float, Meta(ge=0.55, lt=1, description="The AUC that the interval must be above.")
    ] = 0.65


@rule("holdout-shift", "warning", needs="model", steps=(1,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    audit.require_test_rows()
    if audit.settings.split.method == "random":
        raise NotApplicable("a random split cannot shift")
    study, clean = audit.evidence.study, audit.facts.unaccused
    if not clean:
        raise NotApplicable("no feature is left to compare")
    from featlint.detectors.holdout import shift

    if found := shift(study, study.varied(clean), options.auc):
        names = list(found.features)
        by = f", mostly by {listed(names)}" if names else ""
        bars = [Bar(name, e.mean, e.low, e.high, marked=True) for name, e in found.features.items()]
        chart = Bars(
            "Fall in AUC when shuffled", bars[:10], title="What tells test rows from training rows"
        )
        yield Finding(
            features=names,
            message=f"Test rows can be told from training rows with AUC {found.auc.mean:.2f}{by}.",
            cost="Scores on the training folds may not carry over to the test rows.",
            advice=(
                "Check that the columns mean the same on both sides, and replace running counts "
                "and dates with ages or rates."
            ),
            evidence={"auc": found.auc},
            location=audit.config.where("split"),
            charts=[*[chart] * bool(names), *timeline(audit)],
        )
