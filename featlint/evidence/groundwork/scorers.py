"""Any other scikit-learn scorer, with its influence from a jackknife over blocks of rows."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from featlint.core.errors import suggestion
from featlint.core.result import Task
from featlint.data.dataset import Array

BLOCKS = 20
Score = Callable[[Array, Array, Array], float]


class _Regressor(RegressorMixin, BaseEstimator):
    """A scorer wants a model; this one takes ready predictions as its input."""

    def predict(self, predicted: Array) -> Array:
        return predicted


class _Classifier(ClassifierMixin, BaseEstimator):
    def __init__(self, classes: int) -> None:
        self.classes = classes
        self.classes_ = np.arange(classes)

    def predict_proba(self, predicted: Array) -> Array:
        return np.column_stack([1 - predicted, predicted]) if predicted.ndim == 1 else predicted

    def predict(self, predicted: Array) -> Array:
        return self.predict_proba(predicted).argmax(axis=1)


def checked(name: str, task: Task, y: Array) -> Score:
    if name not in get_scorer_names():
        hint = suggestion(name, get_scorer_names())
        raise ValueError(f"`{name}` is not a scikit-learn scorer.{hint}")
    classes = 0 if task == "regression" else int(y.max()) + 1
    scorer, model = get_scorer(name), _Classifier(classes) if classes else _Regressor()

    def score(y: Array, predicted: Array, weight: Array) -> float:
        weights = {} if weight.min() == weight.max() else {"sample_weight": weight}
        return float(scorer(model, predicted, y, **weights))

    perfect = np.eye(classes)[y] if task == "multiclass" else y.astype(float)
    try:
        with warnings.catch_warnings(action="error"):
            score(y, perfect, np.ones(len(y)))
    except (ValueError, AttributeError, Warning) as error:
        raise ValueError(f"The metric `{name}` cannot score this {task} target.") from error
    return score


def jackknife(score: Score, y: Array, predicted: Array, weight: Array) -> tuple[float, Array]:
    """Blocks are runs of rows, and a block's whole influence is put on its first row."""
    blocks = np.array_split(np.arange(len(y)), min(BLOCKS, len(y)))

    def without(block: Array) -> float:
        try:
            return score(*(np.delete(part, block, axis=0) for part in (y, predicted, weight)))
        except ValueError:  # such as a class that only this block holds
            return np.nan

    whole = without(blocks[0][:0])
    influence = np.zeros(len(y))
    influence[[block[0] for block in blocks]] = [whole - without(block) for block in blocks]
    return whole, np.nan_to_num(influence)
