"""Keep by held-out permutation importance. `threshold` is in units of the metric."""

from featlint.core.text import score
from featlint.evidence.effects import importance
from featlint.evidence.selection.choice import Choice, Request, by_score


def select(request: Request) -> Choice:
    study, columns = request.study, request.columns
    found = importance.measure(study.reference, columns, [[j] for j in columns])
    return by_score(
        request,
        {each.columns[0]: each.score.mean for each in found},
        lambda cost: cost > (request.threshold or 0),
        lambda cost: f"Shuffling it costs {score(cost)} {study.metric.label}.",
    )
