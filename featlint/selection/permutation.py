"""Keep by held-out permutation importance. `threshold` is in units of the metric."""

from featlint.core.text import score
from featlint.measurements.importance import permutation_importance
from featlint.selection.choice import Choice, Request, by_score


def select(request: Request) -> Choice:
    study, columns = request.study, request.columns
    found = permutation_importance(study.reference, columns)
    return by_score(
        request,
        {each.columns[0]: each.score.mean for each in found},
        lambda cost: cost > (request.threshold or 0),
        lambda cost: f"Shuffling it costs {score(cost)} {study.metric.label}.",
    )
