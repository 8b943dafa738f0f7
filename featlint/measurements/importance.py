"""Permutation importance (Breiman, 2001) on held-out rows, for single columns and for groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, product

import numpy as np

from featlint.core.findings import Estimate
from featlint.measurements.fits import Fit, Fits
from featlint.models.base import Fitted, Groups, Prediction
from featlint.stats import Array
from featlint.stats.inference import REUSE_IN_A_TEST, Statistic

DRAWS, MOST_REPEATS = 10_000, 5  # shuffles repeat until this many rows have been shuffled
LEAST_ROWS = 1000
CELLS = 20_000_000  # predictions held at once


@dataclass(frozen=True)
class Importance:
    columns: tuple[int, ...]
    score: Estimate  # the fall in the metric
    loss: Statistic  # the rise in loss, as a share of the model's loss; the tests use it
    by_fold: Array  # the same in each fold
    frequency: float = 0  # the share of folds where that exceeds its standard error
    rise: Array | None = None  # the same in each row; None if no model uses the columns
    moved: Array | None = None  # the squared change in each row's prediction


def permutation_importance(
    fits: Fits, columns: Sequence[int], groups: Groups | None = None
) -> list[Importance]:
    """Shuffle each disjoint group, or else each column, in the folds of a model on `columns`."""
    keys = [tuple(group) for group in ([[j] for j in columns] if groups is None else groups)]
    if not keys:
        return []
    fit, folds, rng = fits(columns), fits.folds, np.random.default_rng(0)
    draws = min(DRAWS, fits.learner.predictions // len(fit.columns or keys))
    repeats = int(np.clip(draws // len(fit.loss), 1, MOST_REPEATS))
    places = [np.flatnonzero(folds.fold == k) for k in range(len(folds.held))]
    # A fold's few groups would often give a row the values of its own group.
    across = folds.kind == "group" and folds.alike
    pools = [np.arange(len(folds.y))] if across else places
    donors = [np.concatenate([rng.permutation(pool) for pool in pools]) for _ in range(repeats)]

    def shuffle(batch: Groups, model: Fitted, donor: Array, k: int) -> list[Prediction | None]:
        own = places[k]
        if not across:
            return list(model.shuffled(folds.held[k], batch, donor[own] - own[0]))
        both = folds.rows.take(folds.scored[np.append(own, donor[own])])
        found = model.shuffled(both, batch, np.tile(len(own) + np.arange(len(own)), 2))
        return [each and each.first(len(own)) for each in found]

    def measure(batch: list[tuple[int, ...]]) -> list[Importance]:
        models = fits.models(columns)
        answers = fits.runner.each(
            lambda task: shuffle(batch, models[task[1]], *task), product(donors, range(len(places)))
        )

        def one(at: int) -> Importance:
            if not any(answer[at] for answer in answers):
                return Importance(
                    batch[at], Estimate(0, 0, 0), Statistic(0, 0, 1), np.zeros(len(places))
                )
            unmoved = cycle(Prediction(fit.expected[own], fit.response[own]) for own in places)
            parts = [answer[at] or same for answer, same in zip(answers, unmoved, strict=False)]
            expected = np.split(np.concatenate([part.expected for part in parts]), repeats)
            responses = np.split(np.concatenate(list(map(fits.metric.response_of, parts))), repeats)
            return _summary(fits, fit, batch[at], expected, responses, donors)

        return fits.runner.each(one, range(len(batch)))

    fresh = [key for key in keys if key not in fit.importance]
    size = max(CELLS // (fit.expected.size * repeats), 1)
    for start in range(0, len(fresh), size):
        batch = fresh[start : start + size]
        question = (fit.columns, "importance", batch)
        found = fits.recall(question, list[Importance], partial(measure, batch))
        fit.importance.update(zip(batch, found, strict=True))
    return [fit.importance[key] for key in keys]


def affordable(fits: Fits, columns: int) -> Fits:
    """With no more held-out rows than the learner can predict once for each column."""
    return fits.thinned(max(fits.learner.predictions // max(columns, 1), LEAST_ROWS))


def _summary(
    fits: Fits,
    fit: Fit,
    columns: tuple[int, ...],
    expected: list[Array],
    responses: list[Array],
    donors: list[Array],
) -> Importance:
    """The lists have an entry for each repeat."""
    folds, (base, base_influence) = fits.folds, fit.scored
    falls, influence = [], np.zeros(len(folds.y))
    for response, donor in zip(responses, donors, strict=True):
        value, shuffled_influence = fits.scored(response)
        change = (base_influence - shuffled_influence) / len(donors)
        falls.append(base - value)
        # A row bears on the result twice: by the values it takes, and by those it gives.
        influence += change + np.bincount(donor, change)
    score = Statistic.of(float(np.mean(falls)), influence, folds.dependence)
    losses = np.mean([fits.metric.task.losses(folds.y, each) for each in expected], axis=0)
    rise = (losses - fit.loss) / fits.mean_loss(fit)
    moved = np.square(expected[0] - fit.expected).reshape(len(rise), -1).sum(axis=1)
    total = np.maximum(np.bincount(folds.fold, folds.weight), 1e-300)
    by_fold = np.bincount(folds.fold, folds.weight * rise) / total
    squares = np.bincount(folds.fold, np.square(folds.weight * (rise - by_fold[folds.fold])))
    frequency = float(np.mean(by_fold > np.sqrt(REUSE_IN_A_TEST * squares) / total))
    # Only the reference model's rows are looked into, and they would crowd the cache.
    compact = [each.astype(np.float32) for each in (rise, moved) if not fits.learner.costly]
    return Importance(
        columns, score.estimate, fits.mean_difference(rise), by_fold, frequency, *compact
    )
