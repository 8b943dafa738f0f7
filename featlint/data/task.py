"""The prediction task. What differs between a number, two classes and many is decided here."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import special

from featlint.core.result import TaskKind
from featlint.stats import Array

# A forest says 0% now and then, and one such row must not decide a test.
LEAST_PROBABILITY = 1e-6
UNSEEN_ROWS = 0.1  # what a class that the rows lack counts for


@dataclass(frozen=True)
class Task(ABC):
    """`y` is the target's value, or its class code. `expected` is a model's estimate of
    `indicators(y)`, with one value a row where that has one column."""

    target: str
    # By code. Binary: negative, positive. Multiclass: in order of first appearance in training.
    classes: Sequence[str] = ()
    labels: Sequence[Any] = ()  # the same, as the table stores them

    kind: ClassVar[TaskKind]
    default_metric: ClassVar[str]

    def indicators(self, y: Array) -> Array:
        """The target as columns of numbers."""
        return y.astype(float)[:, None]

    @abstractmethod
    def losses(self, y: Array, expected: Array) -> Array:
        """Each row's squared error or log loss."""

    @abstractmethod
    def baseline(self, y: Array, weight: Array) -> Array:
        """The best constant prediction, for weights that average one."""

    @abstractmethod
    def uncertainty(self, y: Array, weight: Array) -> float:
        """The loss of that prediction, for weights that sum to one."""

    def cases(self, y: Array) -> int:
        """The rows outside the commonest class; for a number, all of them."""
        return int(len(y) - np.bincount(y).max()) if self.classes else len(y)


class Regression(Task):
    kind, default_metric = "regression", "r2"

    def losses(self, y: Array, expected: Array) -> Array:
        return np.square(y - expected)

    def baseline(self, y: Array, weight: Array) -> Array:
        return np.asarray(np.average(y, weights=weight))

    def uncertainty(self, y: Array, weight: Array) -> float:
        return float(np.square(y - y @ weight) @ weight)


class Classification(Task):
    def probabilities(self, expected: Array) -> Array:
        """Rows by classes."""
        return expected

    def expected(self, probabilities: Array) -> Array:
        return probabilities

    def own_probability(self, y: Array, expected: Array) -> Array:
        return expected[np.arange(len(y)), y]

    def losses(self, y: Array, expected: Array) -> Array:
        return -np.log(np.maximum(self.own_probability(y, expected), LEAST_PROBABILITY))

    def baseline(self, y: Array, weight: Array) -> Array:
        counts = np.bincount(y, weight, len(self.classes))
        counts[counts == 0] = UNSEEN_ROWS
        return self.expected(counts[None] / counts.sum())[0]

    def uncertainty(self, y: Array, weight: Array) -> float:
        return float(special.entr(np.bincount(y, weight)).sum())


class Multiclass(Classification):
    kind, default_metric = "multiclass", "neg_log_loss"

    def indicators(self, y: Array) -> Array:
        return np.eye(len(self.classes))[y]


class Binary(Classification):
    kind, default_metric = "binary", "roc_auc"

    def probabilities(self, expected: Array) -> Array:
        return np.column_stack([1 - expected, expected])

    def expected(self, probabilities: Array) -> Array:
        return probabilities[:, 1]

    def own_probability(self, y: Array, expected: Array) -> Array:
        return np.where(y, expected, 1 - expected)
