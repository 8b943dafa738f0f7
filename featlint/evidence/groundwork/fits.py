"""Cross-validated models, fitted once for each set of columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, product

import numpy as np

from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.core.runner import Runner
from featlint.data.dataset import Array
from featlint.evidence.groundwork.folds import Folds
from featlint.evidence.groundwork.metrics import Metric, losses
from featlint.evidence.groundwork.stats import Measured, average, measured
from featlint.models.base import Fitted

Fitter = Callable[[Sequence[int], Array], Fitted]
SURE = 0.01  # the p-value under which a paired difference counts
MATERIAL = 0.01  # and the share of the loss that it must reach
# A score's own variance is barely raised by the reuse of rows, unless there is no signal.
SCORE_REUSE = 1.5
APART = 20  # the rows that a fold needs to be scored alone


@dataclass(frozen=True)
class Fit:
    columns: tuple[int, ...]
    models: list[Fitted]
    predicted: Array
    loss: Array


@dataclass(frozen=True)
class Gain:
    """How much better one set of columns does than another, on the same held-out rows."""

    before: Score
    after: Score
    change: Estimate
    loss: Measured
    share: float  # of the loss before

    @property
    def real(self) -> bool:
        return self.loss.p < SURE and self.share >= MATERIAL


class Fits:
    def __init__(self, name: str, fitter: Fitter, folds: Folds, metric: Metric, runner: Runner):
        self.name, self.folds, self.metric, self.runner = name, folds, metric, runner
        self.fitter = fitter
        self._done: dict[tuple[int, ...], Fit] = {}

    def __call__(self, columns: Iterable[int]) -> Fit:
        return self.several([columns])[0]

    def several(self, sets: Iterable[Iterable[int]]) -> list[Fit]:
        """Asking for them together keeps more cores busy than there are folds."""
        keys, folds = [tuple(sorted(set(columns))) for columns in sets], self.folds
        if fresh := [key for key in dict.fromkeys(keys) if key not in self._done]:
            tasks = list(product(fresh, folds.fitted))
            models = self.runner.spread(_fit, self.fitter, tasks)
            pairs = zip(models, cycle(folds.held))
            parts = self.runner.each(lambda pair: pair[0].predict(pair[1]), pairs)
            for at, key in enumerate(fresh):
                own = slice(at * len(folds.held), (at + 1) * len(folds.held))
                predicted = np.concatenate(parts[own])
                self._done[key] = Fit(key, models[own], predicted, losses(folds.y, predicted))
        return [self._done[key] for key in keys]

    def score(self, columns: Iterable[int]) -> Score:
        fit = self(columns)
        value = measured(*self.scored(fit.predicted), self.folds.units, SCORE_REUSE).estimate
        return as_score(value, self.metric, len(fit.columns), self.name)

    def gain(self, before: Iterable[int], after: Iterable[int]) -> Gain:
        (old, new), folds = self.several([before, after]), self.folds
        (was, pull_was), (now, pull_now) = self.scored(old.predicted), self.scored(new.predicted)
        change = measured(now - was, pull_now - pull_was, folds.units).estimate
        loss = measured(*average(old.loss - new.loss, folds.weight), folds.units)
        share = loss.mean / max(float(old.loss @ folds.weight), 1e-300)
        return Gain(self.score(old.columns), self.score(new.columns), change, loss, share)

    def scored(self, predicted: Array) -> tuple[float, Array]:
        """The score and each row's influence on it.

        Periods and groups differ in their mean outcome, and so do their models. Pooled, that would
        pass for skill or for its lack, so such folds are scored apart and then averaged.
        """
        folds = self.folds
        if folds.kind == "random" or min(map(len, folds.held)) < APART:
            return self.metric.score(folds.y, predicted, folds.weight)
        totals = np.bincount(folds.fold, folds.weight)
        scores, pulls = np.full(len(totals), np.nan), np.zeros(len(folds.y))
        for k in np.flatnonzero(totals):
            rows = folds.fold == k
            if np.ptp(y := folds.y[rows]) > 0:
                weight = folds.weight[rows] / totals[k]
                scores[k], pulls[rows] = self.metric.score(y, predicted[rows], weight)
        totals[np.isnan(scores)] = 0
        if not totals.any():
            return self.metric.score(folds.y, predicted, folds.weight)
        scores, counted = np.nan_to_num(scores), totals / totals.sum()
        mean = float(scores @ counted)
        between = ((scores - mean) * (totals > 0) / totals.sum())[folds.fold] * folds.weight
        return mean, pulls * counted[folds.fold] + between


def as_score(value: Estimate, metric: Metric, features: int, model: str) -> Score:
    best = 0.0 if metric.name.startswith("neg_") else 1.0
    return Score(value.mean, value.low, min(value.high, max(best, value.mean)), features, model)


def _fit(fitter: Fitter, task: tuple[tuple[int, ...], Array]) -> Fitted:
    return fitter(*task)
