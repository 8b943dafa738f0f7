"""What the measurements need from a model. Columns are indices into `Dataset.columns`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Literal, NamedTuple, Protocol

import numpy as np

from featlint.core.errors import InputError
from featlint.data.dataset import Dataset, Rows
from featlint.stats import Array
from featlint.stats.arrays import digest

Response = Literal["predict", "predict_proba", "decision_function"]  # what a scorer asks for
Groups = Sequence[Sequence[int]]


class Prediction(NamedTuple):
    expected: Array  # the target, the positive class's probability, or each class's
    decision: Array | None = None  # the scorer's response, if `expected` does not imply it

    def first(self, rows: int) -> "Prediction":
        return Prediction(
            self.expected[:rows], None if self.decision is None else self.decision[:rows]
        )


TREE_SHAP = "path-dependent TreeSHAP"


class Explanation(NamedTuple):
    values: Array  # by row, column and output
    method: str


class Fitted(Protocol):
    def predict(self, rows: Rows) -> Prediction: ...

    def shuffled(self, rows: Rows, groups: Groups, donors: Array) -> Iterator[Prediction | None]:
        """For each of these disjoint groups of columns, the predictions when row i takes those
        columns from row `donors[i]`. None means that the model does not use the group."""

    def explain(self, rows: Rows) -> Explanation | None:
        """SHAP values by row, dataset column and output; None if they cannot be trusted.

        A costly model explains only the first rows, so the array may be shorter than `rows`.
        Values are in log-odds for boosted and linear classifiers, and else in predicted units.
        """


class Learner(Protocol):
    """Makes models from the dataset's training rows. Learners and models pickle."""

    name: str  # such as "reference model" or "refit of RandomForestRegressor"
    costly: bool  # whether its fits are worth a progress report
    predictions: int  # about how many rows it may predict to measure importance

    def fit(self, columns: Sequence[int], rows: Array, cores: int = 1) -> Fitted:
        """Fit on these training rows. With no columns, the model predicts a constant.
        The number of cores changes no result."""

    def identity(self, columns: Sequence[int]) -> bytes | None:
        """Stands for the recipe and the rows of such a fit in a cache key; None if nothing can."""


@dataclass(frozen=True)
class Constant:
    """A `Fitted` that knows nothing."""

    value: Array

    def predict(self, rows: Rows) -> Prediction:
        return Prediction(np.full((len(rows), *self.value.shape), self.value))

    def shuffled(self, rows: Rows, groups: Groups, donors: Array) -> Iterator[Prediction | None]:
        return (None for _ in groups)

    def explain(self, rows: Rows) -> Explanation | None:
        return Explanation(np.zeros((*rows.x.shape, self.value.size)), "")


def table_digest(dataset: Dataset) -> bytes:
    """Of all that a fit reads in the training rows, but for how they were stored."""
    rows, kinds = dataset.train, [column.kind for column in dataset.columns]
    arrays = (rows.x, rows.y, rows.weight, rows.group, dataset.sampling_weights)
    return digest(dataset.task.kind, dataset.task.classes, kinds, *arrays)


def imported(name: str) -> ModuleType:
    """Import a module that may load OpenMP, as the boosters do."""
    try:
        return import_module(name)
    except OSError as error:
        raise InputError(
            f"{name} could not be loaded ({error}). It needs OpenMP: run `brew install libomp` "
            "on macOS, `apt install libgomp1` on Debian or Ubuntu, or `dnf install libgomp`."
        ) from error
