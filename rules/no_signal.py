"""Some features never beat shuffled copies of themselves.

Why it matters: Each feature has to be computed, watched and explained. These pay nothing back.

How it is measured: With suspected leaks set aside, a feature shows no held-out permutation
importance (with its twins), no mutual information beyond chance, and no interaction.

When it is wrong: With few rows, a small real effect looks like none.

What to do: Try the model without them; `featlint select` does so and compares.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from featlint.core.charts import Bar
from featlint.core.findings import Finding
from featlint.core.result import STAND_IN
from featlint.core.text import listed
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import it, shuffled

if TYPE_CHECKING:
    from featlint.evidence import Evidence

# Ten events for each variable (Peduzzi and others, 1996); and the cases that show an r of 0.2.
CASES_A_FEATURE, FEW_CASES = 10, 200


@rule("no-signal", "info", needs="model", steps=(5, 7))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    evidence = audit.evidence
    from featlint.stats.levels import ORDINARY

    names = sorted(evidence.uninformative)
    if names and evidence.model.refit:  # the user's model may find a use for some
        names = [name for name in names if evidence.importance[name].loss.p >= ORDINARY / 2]
    if not names:
        return
    ranked = sorted(evidence.screened, key=lambda name: -evidence.screened[name].score.mean)
    best = [name for name in ranked if name in names][:4]
    shown = {name: evidence.screened[name].score for name in (ranked[0], *best)}
    bars = [Bar(name, e.mean, e.low, e.high, name in names) for name, e in shown.items()]
    yield Finding(
        features=names,
        message=(
            f"{len(names):,} of {len(evidence.used):,} features did no better than shuffled "
            f"copies: {listed(names)}.{_caveat(evidence)}"
        ),
        advice=f"Try the model without {it(names)}; `featlint select` does so and compares.",
        charts=[
            shuffled(evidence, STAND_IN, bars, "The best of them, beside the strongest feature")
        ],
    )


def _caveat(evidence: Evidence) -> str:
    y = evidence.study.rows.y
    cases = evidence.study.task.cases(y)
    if cases >= CASES_A_FEATURE * len(evidence.used) and cases >= FEW_CASES:
        return ""
    rare = f", {cases:,} outside the commonest class," * (cases < len(y))
    return (
        f" With {len(y):,} training rows{rare} that is a small sample, which hides small effects."
    )
