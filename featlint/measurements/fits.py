"""Cross-validated scores of sets of columns, and paired comparisons between them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from featlint.core.errors import TooLittleData
from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.core.runner import Runner
from featlint.measurements.folds import Folds
from featlint.measurements.metric import Metric
from featlint.measurements.refits import Answer, Columns, Refits
from featlint.models.base import Fitted, Learner
from featlint.stats import Array, scores
from featlint.stats.dependence import Dependence
from featlint.stats.inference import REUSE_IN_A_SCORE, REUSE_IN_A_TEST, Statistic
from featlint.stats.levels import STRICT
from featlint.stats.scores import Scored

MATERIAL = 0.01  # the share of the loss that a gain must reach to be worth a finding
APART = 20  # the rows that a fold needs to be scored alone


@dataclass(frozen=True)
class Fit:
    """How the folds' models did. The arrays have a value for each held-out row."""

    columns: tuple[int, ...]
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
    explained: float  # the same, as a share of the loss of a model that knows nothing

    @property
    def real(self) -> bool:
        return self.loss.p < STRICT and self.loss.mean >= MATERIAL


class Fits:
    def __init__(self, refits: Refits, folds: Folds, rows: Array | slice = slice(None)) -> None:
        """`folds` are those of `refits`, but may weigh their rows otherwise or hold only these."""
        self.refits, self.folds, self._rows = refits, folds, rows
        self.learner, self.metric, self.runner = refits.learner, refits.metric, refits.runner
        self.name = self.learner.name
        self._done: dict[Columns, Fit] = {}

    @staticmethod
    def of(learner: Learner, folds: Folds, metric: Metric, runner: Runner) -> "Fits":
        return Fits(Refits(learner, folds, metric, runner), folds)

    def on(self, folds: Folds) -> "Fits":
        """The same models, for folds that differ only in their weights or dependence."""
        return Fits(self.refits, folds)

    def thinned(self, most: int) -> "Fits":
        """The same models, scored on about this many of the held-out rows."""
        if len(self.folds.y) <= most:
            return self
        return Fits(self.refits, *self.folds.thinned(most, bool(self.metric.task.classes)))

    def __call__(self, columns: Iterable[int]) -> Fit:
        return self.several([columns])[0]

    def several(self, sets: Iterable[Iterable[int]]) -> list[Fit]:
        keys = [tuple(sorted(set(columns))) for columns in sets]
        fresh = [key for key in keys if key not in self._done]
        for key, (expected, response) in zip(fresh, self.refits.held_out(fresh), strict=True):
            self._done[key] = self._judged(key, expected[self._rows], response[self._rows])
        return [self._done[key] for key in keys]

    def models(self, columns: Iterable[int]) -> list[Fitted]:
        return self.refits.models(tuple(sorted(set(columns))))

    def recall(self, question: tuple, kind: Any, work: Callable[[], Answer]) -> Answer:
        """From an earlier run, if it asked the same of the same rows."""
        folds, dependence = self.folds, self.folds.dependence
        rows = (folds.kind, folds.scored, folds.weight, dependence.kind, dependence.codes)
        return self.refits.recall((*question, self.metric.name, *rows), kind, work)

    def _judged(self, key: Columns, expected: Array, response: Array) -> Fit:
        loss = self.metric.task.losses(self.folds.y, expected)
        return Fit(key, expected, response, loss, self.scored(response))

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
        key, folds, parts = self(columns).columns, self.folds, []
        for k, (model, held) in enumerate(zip(self.models(key), folds.held, strict=True)):
            x = held.x.copy(order="F")
            for j, values in changed.items():
                x[:, j] = values[folds.fold == k]
            parts.append(model.predict(replace(held, x=x)))
        weight = folds.weight * (1 if rows is None else rows)
        on = self.on(replace(folds, weight=weight / weight.sum()))
        expected, response = self.refits.joined(parts)
        return on._gain(on._judged(key, expected, response), on(key))

    def gain_over_folds(self, folds: Folds, columns: Iterable[int]) -> Gain:
        """Of these folds over others that hold out the same rows. Both are scored as one pool."""
        own = self(columns)
        other = Fits(self.refits.over(folds), replace(folds, kind="random"))
        order = np.argsort(self.folds.scored)[folds.scored]
        old = other(own.columns)
        new = other._judged(own.columns, own.expected[order], own.response[order])
        # The test asks whether these rows gain, so it counts each. The interval is for new ones.
        fall = scores.mean((old.loss - new.loss) / other.mean_loss(old), folds.weight)
        loss = Statistic.of(*fall, Dependence.none(len(folds.y)), REUSE_IN_A_TEST)
        return replace(other._gain(old, new), loss=loss)

    def _statistic(self, fit: Fit) -> Statistic:
        return Statistic.of(*fit.scored, self.folds.dependence, REUSE_IN_A_SCORE)

    def _score(self, fit: Fit) -> Score:
        return as_score(self._statistic(fit), self.metric, len(fit.columns), self.name)

    def _gain(self, old: Fit, new: Fit) -> Gain:
        (was, influence_was), (now, influence_now) = old.scored, new.scored
        change = Statistic.of(now - was, influence_now - influence_was, self.folds.dependence)
        fall = self.mean_difference((old.loss - new.loss) / self.mean_loss(old))
        left = self.mean_loss(old) / self.metric.task.uncertainty(self.folds.y, self.folds.weight)
        both = self._score(old), self._score(new)
        return Gain(*both, change.widened().estimate, fall, fall.mean * left)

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
