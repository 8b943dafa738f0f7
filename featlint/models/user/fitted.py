"""A user's fitted estimator, seen from the dataset's columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from featlint.data.dataset import Rows
from featlint.data.task import LEAST_PROBABILITY, Classification, Task
from featlint.models.base import Explanation, Groups, Prediction, Response
from featlint.models.flatten import verified
from featlint.models.forest import MOST_CELLS
from featlint.models.user import estimators, labels
from featlint.models.user.errors import Origin, contained
from featlint.models.user.explain import dense, explain, has_exact_method, owners
from featlint.models.user.inputs import Inputs, mixed
from featlint.models.user.native import Native
from featlint.stats import Array
from featlint.stats.arrays import subsample

CHECKED_ROWS = 200  # on which a flat form must reproduce the model
TRACED_ROWS = 5000
BATCH_ROWS = 50_000


class Model:
    """A `Fitted`. A frame goes through any steps, and then the last estimator.

    Its own output is the target, the probability of its second class, or that of each class.
    """

    def __init__(
        self,
        estimator: Any,
        inputs: Inputs,
        encoders: Sequence[Any],
        codes: list[int] | None,  # of the estimator's classes, if their labels do not tell
        task: Task,
        response: Response,
        origin: Origin,
        rows: Rows,  # training rows, to learn how the estimator treats them; they are not kept
    ) -> None:
        self.inputs, self.task, self.response, self.origin = inputs, task, response, origin
        self.title, self.steps = estimators.name(estimator), list(encoders)
        while estimators.is_pipeline(estimator):
            # A sampler acts only while fitting, and has no `transform`.
            self.steps += [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")]
            estimator = estimator.steps[-1][1]
        self.last, self.curve = estimator, None
        self.direct = isinstance(estimator, Native) or not estimators.is_classifier(estimator)
        self.codes = codes or (labels.class_codes(estimator.classes_, task) if task.classes else [])
        if not self.direct and not hasattr(estimator, "predict_proba"):
            from sklearn.linear_model import LogisticRegression  # slow to import

            own = (rows.y[:, None] == self.codes).argmax(axis=1)
            self.curve = LogisticRegression().fit(
                self._scores(self.encoded(inputs.frame(rows))), own
            )
        table = inputs.frame(rows.take(subsample(len(rows), TRACED_ROWS)))
        sample = self.encoded(table.iloc[:: max(1, len(table) // CHECKED_ROWS)])
        real = self.output(sample)
        self.forest = (
            None if (numbers := dense(sample)) is None else verified(estimator, numbers, real)
        )
        self.owners = owners(self, table) if has_exact_method(estimator) else None

    def predict(self, rows: Rows) -> Prediction:
        with self._running():
            return self._predicted(self.inputs.frame(rows))

    def shuffled(self, rows: Rows, groups: Groups, donors: Array) -> Iterator[Prediction | None]:
        place = {j: at for at, j in enumerate(self.inputs.columns) if j not in self.inputs.held}
        local = [[place[j] for j in group if j in place] for group in groups]
        table = self.inputs.frame(rows)
        with self._running():
            numbers = self.numbers(table) if self.forest else None
            if self.forest and numbers is not None and len(table.select_dtypes("category").columns):
                # The model may code a rare level otherwise, which the first check can miss.
                real = self.output(self.encoded(table))
                numbers = (
                    numbers if np.allclose(self.forest.predict(numbers), real, atol=1e-5) else None
                )
        if self.forest is None or self.owners is None or numbers is None:
            return self._by_batches(table, local, donors)
        owned = [np.flatnonzero(np.isin(self.owners, group)).tolist() for group in local]
        outputs = self.forest.shuffled(numbers, owned, donors)
        return (None if each is None else Prediction(self._expected(each)) for each in outputs)

    def explain(self, rows: Rows) -> Explanation | None:
        with self._running():
            found = explain(self, self.inputs.frame(rows)) if len(rows) > 1 else None
        if found is None:
            return None
        own = found.values
        values = np.zeros((len(own), rows.x.shape[1], max(len(self.task.classes), 1)))
        both = np.concatenate([-own, own], axis=2) if len(self.codes or ()) == 2 else own
        values[:, np.c_[list(self.inputs.columns)], self.codes or [0]] = both
        return Explanation(
            values[:, :, 1:] if len(self.task.classes) == 2 else values, found.method
        )

    def encoded(self, table: pd.DataFrame) -> Any:
        x = table if self.inputs.names else table.to_numpy()
        for step in self.steps:
            x = step.transform(x)
        return x

    def numbers(self, table: pd.DataFrame) -> Array | None:
        """What the last estimator sees, if each column that varies has a known input."""
        if self.owners is None or (numbers := dense(self.encoded(table))) is None:
            return None
        loose = np.nan_to_num(numbers[:, self.owners < 0])
        return numbers if (loose == loose[:1]).all() else None

    def output(self, encoded: Any) -> Array:
        if self.direct:
            values = np.asarray(self._call("predict", encoded)).reshape(encoded.shape[0], -1)
        elif self.curve is not None:
            values = self.curve.predict_proba(self._scores(encoded))
        else:
            values = np.asarray(self._call("predict_proba", encoded))
        if not np.isfinite(values).all():
            raise ValueError("its predictions are not all numbers")
        return values[:, -1] if values.shape[1] <= 2 else values

    def _call(self, method: str, encoded: Any) -> Any:
        threaded = estimators.library(self.last) == "catboost" and not isinstance(self.last, Native)
        return getattr(self.last, method)(encoded, **{"thread_count": 1} if threaded else {})

    def _scores(self, encoded: Any) -> Array:
        if not hasattr(self.last, "decision_function"):
            return (self.last.predict(encoded)[:, None] == self.last.classes_).astype(float)
        return self.last.decision_function(encoded).reshape(encoded.shape[0], -1)

    def _predicted(self, table: pd.DataFrame) -> Prediction:
        encoded, decision = self.encoded(table), None
        # A plain tree model decides by its probabilities. Others may have a threshold of their own.
        if self.codes and not self.direct and self.forest is None:
            if self.response == "predict":
                own = pd.Index(self.last.classes_).get_indexer(
                    np.ravel(self._call("predict", encoded))
                )
                decision = np.array(self.codes)[own]
            elif self.response == "decision_function" and hasattr(self.last, self.response):
                decision = self.last.decision_function(encoded) * (self.codes[1] - self.codes[0])
        return Prediction(self._expected(self.output(encoded)), decision)

    def _expected(self, output: Array) -> Array:
        output = output.astype(float, copy=False)
        if not isinstance(self.task, Classification):
            return output
        chances = np.full((len(output), len(self.task.classes)), LEAST_PROBABILITY)
        chances[:, self.codes] = np.c_[1 - output, output] if output.ndim == 1 else output
        return self.task.expected(chances.clip(0, 1) / chances.sum(axis=1, keepdims=True))

    def _by_batches(
        self, table: pd.DataFrame, groups: Groups, donors: Array
    ) -> Iterator[Prediction | None]:
        step = max(1, min(MOST_CELLS // table.size, BATCH_ROWS // len(table)))
        own, columns = np.arange(len(table))[:, None], np.arange(table.shape[1])
        for batch in (groups[start : start + step] for start in range(0, len(groups), step)):
            sources = [np.where(np.isin(columns, g), donors[:, None], own) for g in batch if g]
            if sources:
                with self._running():
                    stacked = self._predicted(mixed(table, np.vstack(sources)))
                parts = (
                    [None] * len(sources) if a is None else np.split(a, len(sources))
                    for a in stacked
                )
                predictions = map(Prediction, *parts)
            yield from (next(predictions) if group else None for group in batch)

    @contextmanager
    def _running(self) -> Iterator[None]:
        with contained(), self.origin.catching(f"{self.title} could not predict"):
            yield
