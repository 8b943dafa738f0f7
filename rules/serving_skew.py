"""A feature is not the same when the model is used as it is in the table.

Why it matters: The model learnt from values that it will not get. A column that is still empty when
the prediction is made, or is rewritten afterwards, is a leak that no statistic of the table shows.

How it is measured: Against the rows under `serving`. With a `key`, the same rows are compared value
by value, allowing for rounding. Other rows are compared by distribution. It is an error if a
feature differs by key, or if it matters and is absent, empty, at its default, or far off. A lesser
shift is a warning if it costs score. The cost is that of giving held-out rows the served values.

When it is wrong: The logged rows may be a special slice, such as one region or one week.

What to do: Rebuild the table from values as they were at the moment of prediction, or make the
serving code compute the same thing. If it is only known later, list it under `unavailable`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import percent, score
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import ablation, scores

if TYPE_CHECKING:
    from featlint.detectors.serving import Skew

LATE = "If it is filled in later, list it under `unavailable`. If not, fix the serving code."
OTHER = (
    "Check its unit, spelling and source on both sides. If the data has moved, train on newer rows."
)
REBUILD = "Rebuild it as it was at the moment of prediction, or list it under `unavailable`."
MOST_SHIFTS = 20  # lesser ones whose cost is measured, the largest first


@rule("serving-skew", "error", needs="model", steps=(2,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    if not audit.settings.serving:
        raise NotApplicable("there are no `serving` rows to compare with")
    evidence, used = audit.evidence, audit.facts.used
    from featlint.detectors.serving import Rewritten

    study, serving, shifts = evidence.study, evidence.serving, 0
    assert serving
    skews = {name: serving.skew(name) for name in study.named(study.varied(used))}
    for name in sorted(skews, key=lambda name: -getattr(skews[name], "moved", 1)):
        skew, is_date = skews[name], study.columns[study.index[name]].column.kind == "date"
        kind = "rewritten" if isinstance(skew, Rewritten) else skew.kind if skew else "absent"
        lesser = kind == "shifted" or (kind == "far" and is_date)  # dates always move on
        if kind == "same" or (kind != "rewritten" and not evidence.matters(name)):
            continue
        if (shifts := shifts + lesser) > MOST_SHIFTS and lesser:
            continue
        gain, label = serving.cost([name], used), evidence.label
        if lesser and not gain.real:
            continue
        late = kind in ("absent", "empty", "default")
        yield Finding(
            features=[name],
            remove=[name] * (late or kind == "rewritten"),
            severity="warning" if lesser else None,
            message=f"In `{serving.served.shown}`, `{name}` {_claim(skew)}.",
            cost=(
                f"With its values as served, {label} goes from {score(gain.after.mean)} to "
                f"{score(gain.before.mean)} ({gain.after.model})."
            ),
            advice=LATE if late else REBUILD if kind == "rewritten" else OTHER,
            evidence={"kind": kind, "skew": skew, **scores(gain)},
            charts=[ablation(gain, label, "As served", "As in the table", f"{label} in use")],
        )


def _claim(skew: Skew) -> str:
    from featlint.detectors.serving import Rewritten

    if skew is None:
        return "is absent"
    if isinstance(skew, Rewritten):
        return f"differs from the table in {skew.rows:,} of the {skew.of:,} rows with the same key"
    shares = f"in {percent(skew.after)} of rows, against {percent(skew.before)} in the table"
    return {
        "empty": f"is missing {shares}",
        "default": f"has one and the same value {shares}",
        "unseen": f"has labels that the model never saw {shares}",
    }.get(skew.kind, f"is distributed differently: {percent(skew.moved)} of its values have moved")
