"""Cross-validated models, fitted once for each set of columns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle, product
from typing import Any

import numpy as np

from featlint.core.errors import TooLittleData
from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.core.runner import Runner
from featlint.measurements.folds import Folds
from featlint.measurements.metric import Metric
from featlint.models.base import Fitted, Learner, Prediction
from featlint.stats import Array, scores
from featlint.stats.dependence import Dependence
from featlint.stats.inference import REUSE_IN_A_SCORE, REUSE_IN_A_TEST, Statistic
from featlint.stats.levels import STRICT
from featlint.stats.scores import Scored

MATERIAL = 0.01  # the share of the loss that a gain must reach to be worth a finding
APART = 20  # the rows that a fold needs to be scored alone


@dataclass(frozen=True)
class Fit:
    """One model for each fold. The arrays have a value for each held-out row."""

    columns: tuple[int, ...]
    models: list[Fitted]
    expected: Array
    response: Array
    loss: Array
    scored: Scored
    importance: dict[tuple[int, ...], Any] = field(default_factory=dict)  # of groups, once known


@dataclass(frozen=True)
class Gain:
    """How much better one set of columns does than another, on the same held-out rows."""

    before: Score
    after: Score
    change: Estimate
    loss: Statistic  # the fall in loss, as a share of the loss before

    @property
    def real(self) -> bool:
        return self.loss.p < STRICT and self.loss.mean >= MATERIAL


class Fits:
    def __init__(self, learner: Learner, folds: Folds, metric: Metric, runner: Runner) -> None:
        self.learner, self.folds, self.metric, self.runner = learner, folds, metric, runner
        self.name = learner.name
        self._done: dict[tuple[int, ...], Fit] = {}

    def __call__(self, columns: Iterable[int]) -> Fit:
        return self.several([columns])[0]

    def several(self, sets: Iterable[Iterable[int]]) -> list[Fit]:
        """Asking for them together keeps more cores busy than there are folds."""
        keys, folds = [tuple(sorted(set(columns))) for columns in sets], self.folds
        if fresh := [key for key in dict.fromkeys(keys) if key not in self._done]:
            models = self.runner.spread(_fit, self.learner, list(product(fresh, folds.fitted)))
            parts = self.runner.each(lambda p: p[0].predict(p[1]), zip(models, cycle(folds.held)))
            for at, key in enumerate(fresh):
                own = slice(at * len(folds.held), (at + 1) * len(folds.held))
                self._done[key] = self._joined(key, models[own], parts[own])
        return [self._done[key] for key in keys]

    def _joined(self, key: tuple[int, ...], models: list[Fitted], parts: list[Prediction]) -> Fit:
        expected = np.concatenate([part.expected for part in parts])
        response = np.concatenate(list(map(self.metric.response_of, parts)))
        loss = self.metric.task.losses(self.folds.y, expected)
        return Fit(key, models, expected, response, loss, self.scored(response))

    def statistic(self, columns: Iterable[int]) -> Statistic:
        return self._statistic(self(columns))

    def score(self, columns: Iterable[int]) -> Score:
        return self._score(self(columns))

    def gain(self, before: Iterable[int], after: Iterable[int]) -> Gain:
        return self._gain(*self.several([before, after]))

    def gain_over(
        self, columns: Iterable[int], changed: Mapping[int, Array], rows: Array | None = None
    ) -> Gain:
        """Of the same models with the true values, over those with these, by held-out row.
        Only the flagged `rows` are scored."""
        fit, folds, parts = self(columns), self.folds, []
        for k, (model, held) in enumerate(zip(fit.models, folds.held, strict=True)):
            x = held.x.copy(order="F")
            for j, values in changed.items():
                x[:, j] = values[folds.fold == k]
            parts.append((model.predict(replace(held, x=x)), model.predict(held)))
        weight = folds.weight * (1 if rows is None else rows)
        on = Fits(
            self.learner, replace(folds, weight=weight / weight.sum()), self.metric, self.runner
        )
        return on._gain(
            *(on._joined(fit.columns, fit.models, list(p)) for p in zip(*parts, strict=True))
        )

    def gain_over_folds(self, folds: Folds, columns: Iterable[int]) -> Gain:
        """Of these folds over others that hold out the same rows. Both are scored as one pool."""
        own, other = (
            self(columns),
            Fits(self.learner, replace(folds, kind="random"), self.metric, self.runner),
        )
        order = np.argsort(self.folds.scored)[folds.scored]
        same = Prediction(own.expected[order], own.response[order])
        old, new = other(own.columns), other._joined(own.columns, own.models, [same])
        # The test asks whether these rows gain, so it counts each. The interval is for new ones.
        fall = scores.mean((old.loss - new.loss) / other.mean_loss(old), folds.weight)
        loss = Statistic.of(*fall, Dependence.none(len(folds.y)), REUSE_IN_A_TEST)
        return replace(other._gain(old, new), loss=loss)

    def on(self, folds: Folds) -> "Fits":
        """The same fits, for folds that differ only in which rows count as independent."""
        other = Fits(self.learner, folds, self.metric, self.runner)
        other._done = {
            k: replace(f, scored=other.scored(f.response), importance={})
            for k, f in self._done.items()
        }
        return other

    def _statistic(self, fit: Fit) -> Statistic:
        return Statistic.of(*fit.scored, self.folds.dependence, REUSE_IN_A_SCORE)

    def _score(self, fit: Fit) -> Score:
        return as_score(self._statistic(fit), self.metric, len(fit.columns), self.name)

    def _gain(self, old: Fit, new: Fit) -> Gain:
        (was, influence_was), (now, influence_now) = old.scored, new.scored
        change = Statistic.of(now - was, influence_now - influence_was, self.folds.dependence)
        fall = self.mean_difference((old.loss - new.loss) / self.mean_loss(old))
        return Gain(self._score(old), self._score(new), change.widened().estimate, fall)

    def mean_difference(self, by_row: Array) -> Statistic:
        """For a test that two models' losses are equal."""
        value, influence = scores.mean(by_row, self.folds.weight)
        return Statistic.of(value, influence, self.folds.dependence, REUSE_IN_A_TEST)

    def mean_loss(self, fit: Fit) -> float:
        return max(float(fit.loss @ self.folds.weight), 1e-300)

    def residuals(self, columns: Iterable[int]) -> Array:
        """By held-out row and indicator of the target."""
        indicators = self.metric.task.indicators(self.folds.y)
        return indicators - self(columns).expected.reshape(indicators.shape)

    def scored(self, response: Array) -> Scored:
        """Periods and groups differ in their mean outcome, and so do their models. Pooled, that
        would pass for skill or for its lack, so such folds are scored apart and then averaged."""
        folds, values, influence = self.folds, np.zeros(len(response)), np.zeros(len(response))
        counted = np.zeros(len(response))
        for rows, dependence in self._apart:
            weight = folds.weight[rows]
            value, own = self.metric.score(
                folds.y[rows], response[rows], weight / weight.sum(), dependence
            )
            if not np.isnan(value):
                values[rows], influence[rows], counted[rows] = value, own * weight.sum(), weight
        if not counted.any():
            return self.metric.score(folds.y, response, folds.weight, folds.dependence)
        value, between = scores.mean(values, counted / counted.sum())
        return value, influence / counted.sum() + between

    @cached_property
    def _apart(self) -> list[tuple[Array, Dependence]]:
        folds = self.folds
        # Scores of labels, such as F1, are biased in folds whose share of each class differs.
        labels = self.metric.task.classes and self.metric.response == "predict"
        if folds.alike or labels or min(map(len, folds.held)) < APART:
            return []
        parts = (np.flatnonzero(folds.fold == k) for k in range(len(folds.held)))
        return [
            (r, folds.dependence.take(r))
            for r in parts
            if np.ptp(folds.y[r]) and folds.weight[r].any()
        ]


def as_score(value: Statistic, metric: Metric, features: int, model: str) -> Score:
    if not np.isfinite(value.mean):
        raise TooLittleData(f"`{metric.name}` gives no number for the {model} on these rows")
    best, interval = metric.best, value.estimate
    return Score(
        value.mean, interval.low, min(interval.high, max(best, value.mean)), features, model
    )


def _fit(learner: Learner, task: tuple[tuple[int, ...], Array]) -> Fitted:
    return learner.fit(*task)
