"""A feature is a near-exact weighted sum of other features.

Why it matters: No pair of them need be correlated, yet a linear model's coefficients are
arbitrary, and shuffling one makes rows that cannot exist.

How it is measured: Each numeric feature is regressed on the others, and the fit is pruned to the
terms that it needs. A full set of dummies is not reported.

When it is wrong: Trees cannot add, so a total beside its parts may help them.

What to do: For a linear model, drop one member. For trees, read the members' importance together.
"""

from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.text import weighted_sum
from featlint.rules import Audit, Thresholds, rule


class Options(Thresholds):
    r2: Annotated[float, Meta(ge=0.9, lt=1, description="The R² that is near exact.")] = 0.999


@rule("linear-dependency", "warning", needs="data", steps=(3,), options=Options)
def check(audit: Audit, options: Options) -> Iterator[Finding]:
    study = audit.evidence.study
    from featlint.detectors.dependency import linear_dependencies

    for found in linear_dependencies(study, study.varied(audit.facts.clean), options.r2):
        terms = {f"`{name}`": weight for name, weight in found.weights.items()}
        bars = [Bar(name, weight) for name, weight in found.weights.items()]
        yield Finding(
            features=[found.feature, *found.weights],
            message=f"`{found.feature}` = {weighted_sum(terms)}, with R² {found.r2:.4f}.",
            advice=(
                f"For a linear model, drop {_spare(audit, [found.feature, *found.weights])}. "
                "For trees, read their importance together."
            ),
            evidence={"weights": found.weights, "r2": found.r2},
            charts=[Bars("Weight", bars, title=f"The parts of {found.feature}")],
        )


def _spare(audit: Audit, names: list[str]) -> str:
    free = [name for name in names if not audit.kept([name])]
    return f"`{free[0]}`" if free else "one"
