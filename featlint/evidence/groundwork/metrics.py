"""Scores with each row's influence on them, which is what an interval needs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from featlint.core.result import Task
from featlint.data.dataset import Array
from featlint.evidence.groundwork.stats import average

# From the truth, predictions and weights that sum to one: a score and its influence.
Scorer = Callable[[Array, Array, Array], tuple[float, Array]]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    score: Scorer


def losses(y: Array, predicted: Array) -> Array:
    """Each row's log loss, or its squared error if the target is a number."""
    if y.dtype.kind == "f":
        return np.square(y - predicted)
    right = np.abs(1 - y - predicted) if predicted.ndim == 1 else predicted[np.arange(len(y)), y]
    # A forest says 0% now and then, and one such row must not decide a test.
    return -np.log(np.maximum(right, 1e-6))


def _auc(y: Array, predicted: Array, weight: Array) -> tuple[float, Array]:
    """DeLong's placements: the share of the other class that each row is ranked rightly against."""
    distinct, tie = np.unique(predicted, return_inverse=True)
    positive, negative = weight * y, weight * (1 - y)
    if not positive.any() or not negative.any():
        return np.nan, np.zeros(len(y))
    positive, negative = positive / positive.sum(), negative / negative.sum()
    ups, downs = (np.bincount(tie, side, len(distinct)) for side in (positive, negative))
    below, above = np.cumsum(downs) - downs / 2, 1 - np.cumsum(ups) + ups / 2
    auc = float(ups @ below)
    return auc, positive * (below - auc)[tie] + negative * (above - auc)[tie]


def _r2(y: Array, predicted: Array, weight: Array) -> tuple[float, Array]:
    errors, spread = losses(y, predicted), np.square(y - y @ weight)
    variance = spread @ weight
    left = errors @ weight / variance
    return float(1 - left), weight * (left * spread - errors) / variance


def _negated_loss(y: Array, predicted: Array, weight: Array) -> tuple[float, Array]:
    return average(-losses(y, predicted), weight)


_OWN: dict[tuple[Task, str], tuple[str, Scorer]] = {
    ("binary", "roc_auc"): ("AUC", _auc),
    ("binary", "neg_log_loss"): ("negated log loss", _negated_loss),
    ("multiclass", "neg_log_loss"): ("negated log loss", _negated_loss),
    ("regression", "r2"): ("R²", _r2),
    ("regression", "neg_mean_squared_error"): ("negated squared error", _negated_loss),
}
_DEFAULTS = {"binary": "roc_auc", "multiclass": "neg_log_loss", "regression": "r2"}


def metric(name: str | None, task: Task, y: Array) -> Metric:
    """Raises ValueError, with a sentence for the user, if the scorer does not suit the target."""
    name = name or _DEFAULTS[task]
    if (task, name) in _OWN:
        return Metric(name, *_OWN[task, name])
    from featlint.evidence.groundwork import scorers

    return Metric(name, name, partial(scorers.jackknife, scorers.checked(name, task, y)))
