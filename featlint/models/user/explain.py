"""SHAP values by the fastest method whose values add up to the model's real output."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from featlint.data.dataset import Array
from featlint.models.flatten.xgboost import best_rounds
from featlint.models.forest import agreement
from featlint.models.user import estimators

if TYPE_CHECKING:
    from featlint.models.user.fitted import Model

FEWEST_ROWS = 10
MOST_NODE_VISITS = 10_000_000  # exact tree SHAP visits every node for each row
MOST_PREDICTIONS = 60_000
BACKGROUND = 8  # rows; each gives one order of the columns and its reverse


def has_method(estimator: Any) -> bool:
    return estimators.is_tree(estimator) or hasattr(estimator, "coef_")


def explain(model: Model, x: Array, numbers: Array | None) -> Array | None:
    """By row, input and the model's own output. `numbers` is `x` as the last estimator sees it."""
    if model.owners is not None and numbers is not None and model.owns(numbers):
        nodes = len(model.forest.nodes) if model.forest else 1
        count = MOST_NODE_VISITS // nodes
        if count >= FEWEST_ROWS and (values := _exact(model, x[:count], numbers)) is not None:
            return values
    return _sampled(model, x)


def _exact(model: Model, x: Array, numbers: Array) -> Array | None:
    assert model.owners is not None
    encoded = model.encoded(x)
    try:
        parts = _by_library(model, encoded, numbers)
    except Exception:  # each library has its own ways to refuse a model
        return None
    if parts is None:
        return None
    values = np.zeros((len(x), x.shape[1] + 1, parts.shape[2]))
    np.add.at(values.swapaxes(0, 1), model.owners, parts.swapaxes(0, 1))
    values = values[:, :-1]  # constant columns belong to the base value
    return values if agreement(values.sum(axis=1), model.output(encoded)) else None


def _by_library(model: Model, encoded: Any, numbers: Array) -> Array | None:
    """By row, encoded column and output."""
    last, library = model.last, estimators.library(model.last)
    if library == "lightgbm":
        parts = last.booster_.predict(encoded, pred_contrib=True, num_threads=1)
    elif library == "xgboost":
        from xgboost import DMatrix

        booster = best_rounds(last.get_booster())
        options: dict[str, Any] = {
            "missing": getattr(last, "missing", None),
            "enable_categorical": True,
        }
        matrix = DMatrix(encoded, feature_types=booster.feature_types, nthread=1, **options)
        parts = booster.predict(matrix, pred_contribs=True, validate_features=False)
    elif library == "catboost":
        from catboost import Pool

        last = getattr(last, "model", last)
        pool = Pool(encoded, cat_features=last.get_cat_feature_indices(), thread_count=1)
        parts = last.get_feature_importance(pool, type="ShapValues", thread_count=1)
    elif hasattr(last, "coef_"):
        slopes = np.atleast_2d(last.coef_)
        if model.curve is not None:
            slopes = model.curve.coef_ @ slopes
        return (numbers - numbers.mean(axis=0))[:, :, None] * slopes.T
    elif model.forest is not None and not model.forest.members.size:  # shap misreads categories
        from shap import TreeExplainer

        rows = numbers[: encoded.shape[0]]
        parts = TreeExplainer(last).shap_values(rows, check_additivity=False)
        parts = np.reshape(parts, (*rows.shape, -1))
        return parts[:, :, 1:] if parts.shape[2] == 2 else parts
    else:
        return None
    parts = np.reshape(parts, (encoded.shape[0], -1, numbers.shape[1] + 1))
    return parts[:, :, :-1].transpose(0, 2, 1)


def _sampled(model: Model, x: Array) -> Array | None:
    """Walk from background rows to each row, one column at a time, in random orders.

    The steps of a walk add up to the difference in output, whatever the model.
    """
    columns = x.shape[1]
    count = MOST_PREDICTIONS // (2 * BACKGROUND * (columns + 1))
    if count < FEWEST_ROWS:
        return None
    rng = np.random.default_rng(0)
    rows, walks = x[:count], []
    for start in x[np.linspace(0, len(x) - 1, BACKGROUND).astype(int)]:
        turns = rng.permuted(np.tile(np.arange(columns), (len(rows), 1)), axis=1)
        for turn in (turns, columns - 1 - turns):
            taken = turn[:, None] < np.arange(columns + 1)[:, None]
            path = np.where(taken, rows[:, None], start).reshape(-1, columns)
            outputs = model.output(model.encoded(path)).reshape(len(rows), columns + 1, -1)
            walks.append(np.take_along_axis(np.diff(outputs, axis=1), turn[:, :, None], axis=1))
    values = np.mean(walks, axis=0, dtype=float)
    # It fails only if a prediction depends on chance or on the other rows.
    gap = values.sum(axis=1) - model.output(model.encoded(rows)).reshape(len(rows), -1)
    tolerance = 1e-4 * np.abs(values).max() + 1e-6 * np.abs(gap).max()
    return values if np.ptp(gap, axis=0).max() <= tolerance else None
