"""Keep by mean absolute SHAP value on held-out rows. `threshold` is in the model's units."""

from featlint.core.text import score
from featlint.measurements import shap
from featlint.selection.choice import Choice, Request, by_score


def select(request: Request) -> Choice:
    found = shap.on_folds(request.study.reference, request.columns)
    return by_score(
        request,
        {j: found.size[j] if found else 0.0 for j in request.columns},
        lambda size: size > (request.threshold or 0),
        lambda size: f"Its mean absolute SHAP value is {score(size)}.",
    )
