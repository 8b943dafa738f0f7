"""The metric: a scikit-learn scorer's value, and each row's influence on it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import get_scorer, get_scorer_names

from featlint.core.errors import suggestion
from featlint.data.task import Classification, Task
from featlint.models.base import Prediction, Response
from featlint.stats import Array, scores
from featlint.stats.dependence import Dependence
from featlint.stats.scores import Scored

BLOCKS = 20  # of the jackknife; each costs a call of the scorer
LABELS = {
    "roc_auc": "AUC",
    "r2": "R²",
    "neg_log_loss": "negated log loss",
    "neg_mean_squared_error": "negated squared error",
}


@dataclass(frozen=True)
class Metric:
    name: str
    task: Task
    response: Response

    @staticmethod
    def of(name: str | None, task: Task) -> "Metric":
        """Raises ValueError, with a sentence for the user, if the scorer does not suit the task."""
        name = name or task.default_metric
        if name not in get_scorer_names():
            hint = suggestion(name, get_scorer_names())
            raise ValueError(f"`{name}` is not a scikit-learn scorer.{hint}")
        # A trial shows whether it suits the task, and what it asks a model for.
        model = _stand_in(task)
        y = np.arange(len(task.classes)).repeat(2) if task.classes else np.array([0.5, 1.5, 2.25])
        try:
            get_scorer(name)(model, y, y)
        except (ValueError, AttributeError) as error:
            raise ValueError(
                f"The metric `{name}` cannot score this {task.kind} target."
            ) from error
        return Metric(name, task, model.asked)

    @property
    def label(self) -> str:
        return LABELS.get(self.name, self.name)

    @property
    def best(self) -> float:
        return 0.0 if self.name.startswith("neg_") else 1.0

    def response_of(self, prediction: Prediction) -> Array:
        """What the scorer reads: the model's own decisions, or else what `expected` implies."""
        if prediction.decision is not None:
            return prediction.decision
        if self.response == "predict" and isinstance(self.task, Classification):
            return self.task.probabilities(prediction.expected).argmax(axis=1)
        return prediction.expected

    def score(self, y: Array, response: Array, weight: Array, dependence: Dependence) -> Scored:
        """Weights sum to one."""
        if self.name in ("roc_auc", "average_precision") and response.ndim == 1:
            return (scores.auc if self.name == "roc_auc" else scores.average_precision)(
                y, response, weight
            )
        if self.name == "r2":
            return scores.r2(y, response, weight)
        if self.name == "neg_mean_squared_error":
            return scores.mean(-np.square(y - response), weight)
        if self.name == "neg_log_loss" and isinstance(self.task, Classification):
            own = self.task.own_probability(y, response)
            return scores.mean(np.log(np.maximum(own, np.finfo(float).eps)), weight)
        if self.task.classes and self.response == "predict" and not self.name.endswith("_score"):
            # A score of labels depends on the confusion matrix alone. Those of clustering,
            # whose names end so, take no weights.
            pairs, cells = np.unique(y * len(self.task.classes) + response, return_inverse=True)
            if len(pairs) <= BLOCKS:
                confusion = np.divmod(pairs, len(self.task.classes))
                return scores.by_cells(partial(self._value, *confusion), weight, cells)
        return scores.jackknife(
            partial(self._value, y, response), weight, dependence.blocks(BLOCKS)
        )

    def _value(self, y: Array, response: Array, weight: Array) -> float:
        rows = weight > 0
        weights = {"sample_weight": weight[rows]} if (weight[rows] != weight.max()).any() else {}
        try:
            return float(
                get_scorer(self.name)(_stand_in(self.task), response[rows], y[rows], **weights)
            )
        except (ValueError, TypeError):  # such as a class that these rows lack
            return np.nan


class _StandIn(BaseEstimator):
    """A scorer wants a model. This one is given its answers as its input."""

    asked: Response = "predict"

    def predict(self, response: Array) -> Array:
        return response


class _Regressor(RegressorMixin, _StandIn):
    pass


class _Classifier(ClassifierMixin, _StandIn):
    def __init__(self, task: Classification) -> None:
        self.task, self.classes_ = task, np.arange(len(task.classes))

    def predict_proba(self, response: Array) -> Array:
        self.asked = "predict_proba"
        is_label = response.dtype.kind != "f"
        return (
            np.eye(len(self.classes_))[response] if is_label else self.task.probabilities(response)
        )

    def decision_function(self, response: Array) -> Array:
        if len(self.classes_) > 2:
            return self.predict_proba(response)
        self.asked = "decision_function"
        return response


def _stand_in(task: Task) -> _StandIn:
    return _Classifier(task) if isinstance(task, Classification) else _Regressor()
