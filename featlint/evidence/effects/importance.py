"""Permutation importance on held-out rows, for single columns and for groups."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.findings import Estimate
from featlint.data.dataset import Array
from featlint.evidence.groundwork.fits import SCORE_REUSE, Fit, Fits
from featlint.evidence.groundwork.metrics import losses
from featlint.evidence.groundwork.stats import REUSE, Measured, average, measured

DRAWS = 10_000  # shuffles repeat, up to five times, until this many rows have been shuffled
CELLS = 20_000_000  # predictions held at once


@dataclass(frozen=True)
class Profile:
    """The rise in loss within each segment of the held-out rows."""

    mean: Array
    error: Array
    moved: Array  # how far the shuffle moved the predictions there


@dataclass(frozen=True)
class Importance:
    columns: tuple[int, ...]
    score: Estimate  # the fall in the metric
    loss: Measured  # the rise in loss, which the tests use
    share: float  # that rise, over the model's loss
    frequency: float  # the share of folds where it exceeds its standard error
    profiles: list[Profile]


def measure(
    fits: Fits,
    columns: Sequence[int],
    groups: Sequence[Sequence[int]],
    segments: Sequence[Array] = (),
) -> list[Importance]:
    """Shuffle each group within each fold of the model on `columns`."""
    fit, folds = fits(columns), fits.folds
    repeats = int(np.clip(DRAWS // len(folds.y), 1, 5))
    rng = np.random.default_rng(0)
    shuffles = [
        (k, rng.permutation(len(held))) for _ in range(repeats) for k, held in enumerate(folds.held)
    ]
    starts = np.cumsum([0, *(len(held) for held in folds.held)])
    own = np.split(fit.predicted, starts[1:-1])
    givers = np.split(np.concatenate([starts[k] + donors for k, donors in shuffles]), repeats)
    base = fits.scored(fit.predicted)

    def batch(part: Sequence[Sequence[int]]) -> list[Importance]:
        def shuffle(task: tuple[int, Array]) -> list[Array | None]:
            k, donors = task
            return list(fit.models[k].shuffled(folds.held[k], part, donors))

        answers = fits.runner.each(shuffle, shuffles)

        def one(g: int) -> Importance:
            pieces = [(answer[g], own[k]) for answer, (k, _) in zip(answers, shuffles, strict=True)]
            if all(new is None for new, _ in pieces):
                return Importance(tuple(part[g]), Estimate(0, 0, 0), Measured(0, 0, 1), 0, 0, [])
            joined = np.concatenate([old if new is None else new for new, old in pieces])
            draws = list(zip(np.split(joined, repeats), givers, strict=True))
            return _summary(fits, fit, base, tuple(part[g]), draws, segments)

        return fits.runner.each(one, range(len(part)))

    size = max(CELLS // (fit.predicted.size * repeats), 1)
    return [each for i in range(0, len(groups), size) for each in batch(groups[i : i + size])]


def _summary(
    fits: Fits,
    fit: Fit,
    base: tuple[float, Array],
    columns: tuple[int, ...],
    draws: list[tuple[Array, Array]],
    segments: Sequence[Array],
) -> Importance:
    """Each draw has the shuffled predictions, and the row that gave each row its values."""
    folds, count, repeats = fits.folds, len(draws), [predicted for predicted, _ in draws]
    fall, pull = 0.0, np.zeros(len(folds.y))
    for predicted, givers in draws:
        value, influence = fits.scored(predicted)
        change = base[1] - influence
        # A row bears on the result twice: by the values it takes, and by those it gives.
        fall, pull = fall + base[0] - value, pull + change + np.bincount(givers, change)
    score = measured(fall / count, pull / count, folds.units, SCORE_REUSE)
    rise = sum(losses(folds.y, each) for each in repeats) / count - fit.loss
    loss = measured(*average(rise, folds.weight), folds.units)
    moved = np.square(repeats[0] - fit.predicted).reshape(len(rise), -1).sum(axis=1)
    by_fold, *profiles = (_profile(rise, moved, folds.weight, s) for s in (folds.fold, *segments))
    frequency = float(np.mean(by_fold.mean > by_fold.error))
    share = loss.mean / max(float(fit.loss @ folds.weight), 1e-300)
    return Importance(columns, score.estimate, loss, share, frequency, [by_fold, *profiles])


def _profile(rise: Array, moved: Array, weight: Array, segment: Array) -> Profile:
    total = np.maximum(np.bincount(segment, weight), 1e-300)
    mean = np.bincount(segment, weight * rise) / total
    spread = np.bincount(segment, np.square(weight * (rise - mean[segment])))
    return Profile(
        mean, np.sqrt(REUSE * spread) / total, np.bincount(segment, weight * moved) / total
    )
