"""How row weights and groups reach an estimator, and how a sample's favour is undone for it."""

from inspect import signature
from typing import Any

import numpy as np

from featlint.data.dataset import Dataset
from featlint.models.user.estimators import is_pipeline, parts
from featlint.stats import Array

LEAST_CASES = 200  # of a rare class: with fewer, a refit says little about the user's own model
BALANCING = ("class_weight", "auto_class_weights", "is_unbalance", "unbalance", "sampling_strategy")


def argument(model: Any, name: str) -> str | None:
    """The keyword by which `fit` hands `sample_weight` or `groups` to the part that takes it."""
    if is_pipeline(model):
        step, last = model.steps[-1]
        return (key := argument(last, name)) and f"{step}__{key}"
    if name == "groups":
        return name if "Group" in type(getattr(model, "cv", None)).__name__ else None
    parameters = signature(model.fit).parameters
    if name in parameters:
        return name
    inner = getattr(model, "estimator", getattr(model, "regressor", None))
    passes_on = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    return argument(inner, name) if passes_on and hasattr(inner, "fit") else None


def request_weights(model: Any) -> None:
    """Some wrappers pass weights on only by scikit-learn's metadata routing, which must be on."""
    for part in parts(model):
        for method in ("fit", "score"):
            request = getattr(part, f"set_{method}_request", None)
            if request and "sample_weight" in signature(request).parameters:
                request(sample_weight=not hasattr(part, "transform"))


def unfavoured(
    dataset: Dataset, rows: Array, model: Any, weighable: bool
) -> tuple[Array, Array | None]:
    """The rows to fit on, and their weights, as if the sample had not favoured rare classes.

    Extra rare rows are left out. Where too few would be left, more stay, and are weighted down
    unless the model balances the classes itself.
    """
    train, undo = dataset.train, dataset.sampling_weights
    if undo is None or train.weight is None:
        return rows, None if train.weight is None else train.weight[rows]
    values = (part.get_params(deep=False).get(key) for part in parts(model) for key in BALANCING)
    balances = any(value is True or isinstance(value, str) for value in values)
    y, natural = train.y[rows], undo / undo.max()
    least = LEAST_CASES / np.maximum(np.bincount(y, minlength=len(undo)), 1)
    share = np.clip(least * (balances or weighable), natural, 1)
    rows = rows[np.random.default_rng(0).random(len(train))[rows] < share[y]]
    weight = train.weight[rows] / (undo if balances else undo.max() * share)[train.y[rows]]
    return rows, None if np.allclose(weight, 1) else weight
