"""Importance that differs between folds, periods or groups by more than sampling noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from featlint.measurements.fits import Fits
from featlint.measurements.folds import Folds, cut
from featlint.measurements.importance import Importance, permutation_importance
from featlint.measurements.study import Study
from featlint.stats import Array, scores
from featlint.stats.arrays import standardised
from featlint.stats.contingency import variance_explained
from featlint.stats.dependence import Dependence, periods
from featlint.stats.inference import REUSE_IN_A_TEST, critical_z
from featlint.stats.levels import ORDINARY, PER_TABLE, STRICT

SEGMENT_ROWS, MOST_GROUPS, PERIODS = 50, 24, 6
LEAST_IMPORTANCE = 0.02  # of the loss, where the feature matters
ABSENT = (
    0.3  # of its importance where it matters; the mean of such segments must be under 2/3 of it
)
LEAST_CORRELATION = 0.1  # in each direction, for an effect that reverses
GROUP_LEVEL = 0.8  # a feature with this share of its variance between groups describes the group


@dataclass(frozen=True)
class Segments:
    """One way to slice the held-out rows."""

    noun: Literal["fold", "period", "group"]
    keys: list  # each fold's number, each period's first and last time, or each group's code
    rows: list[Array]
    dependence: list[Dependence]

    def means(self, values: Array, weight: Array) -> tuple[Array, Array]:
        """Each segment's mean and its standard error, which is never under that of lone rows."""
        found = []
        for rows, dependence in zip(self.rows, self.dependence, strict=True):
            mean, influence = scores.mean(values[rows], weight[rows] / (weight[rows].sum() or 1))
            found.append(
                (mean, np.fmax(dependence.variance(influence)[0], influence @ influence) ** 0.5)
            )
        means, errors = np.transpose(found)
        return means, errors


@dataclass(frozen=True)
class Unstable:
    features: list[str]
    segments: Segments
    values: Array  # by segment: the rise in loss as a share of the loss; or a rank correlation
    errors: Array
    strong: Array  # flags the segments where it matters, or is positive
    weak: Array  # and those where it does not, or is negative
    reverses: bool = False


def unstable_features(study: Study, importances: Sequence[Importance]) -> list[Unstable]:
    fits, groups = study.reference, [each.columns for each in importances]
    columns = [j for group in groups for j in group]
    if study.folds.kind == "time":
        # Forward folds never score the first period, and their early models know too little to
        # use a weak feature. So each period is judged by a model of all the others.
        fits = study.reference_on(cut(study.dataset, study.split, study.dependence, forward=False))
        importances = permutation_importance(fits, columns, groups)
    slicings, found = list(_slicings(study, fits.folds)), dict[tuple[int, ...], Unstable]()
    level = STRICT / max(len(importances) * len(slicings), 1)
    for segments in slicings:
        if segments.noun != "fold" and columns:
            found = dict(_reversals(study, fits, groups, segments)) | found
    for each in importances:
        changes = (_heterogeneous(study, each, s, fits.folds.weight, level) for s in slicings)
        if each.columns not in found and (change := next(filter(None, changes), None)):
            found[each.columns] = change
    return list(found.values())


def _slicings(study: Study, folds: Folds) -> Iterator[Segments]:
    """A group or a period explains more than a fold does, so those come first."""
    rows = study.rows

    def segments(
        noun: Literal["fold", "period", "group"], codes: Array, wanted: Array
    ) -> Iterator[Segments]:
        parts = [
            part for code in wanted if len(part := np.flatnonzero(codes == code)) >= SEGMENT_ROWS
        ]
        keys = [int(codes[part[0]]) for part in parts]
        spans = (
            [(time[part].min(), time[part].max()) for part in parts] if noun == "period" else keys
        )
        if len(parts) > 1:
            yield Segments(
                noun, list(spans), parts, [folds.dependence.take(part) for part in parts]
            )

    if rows.group is not None:
        group = rows.group[folds.scored]
        yield from segments(
            "group", group, np.argsort(-np.bincount(group), kind="stable")[:MOST_GROUPS]
        )
    if rows.time is not None:
        time = rows.time[folds.scored]
        period = folds.fold if folds.kind == "time" else periods(time, PERIODS)
        yield from segments("period", period, np.unique(period))
    if folds.kind != "time":
        yield from segments("fold", folds.fold, np.unique(folds.fold))


def _heterogeneous(
    study: Study, seen: Importance, segments: Segments, weight: Array, level: float
) -> Unstable | None:
    """Clear importance in some segments, none in others, and Cochran's Q (1954) beyond chance."""
    if seen.rise is None or seen.moved is None:
        return None
    if segments.noun == "group" and study.rows.group is not None:
        ranks = standardised(study.columns[seen.columns[0]].codes.astype(float))
        if variance_explained(study.rows.group, ranks) > GROUP_LEVEL:
            return None  # it has one draw a group, however many rows it fills
    mean, error = segments.means(seen.rise, weight)
    error = np.maximum(error * REUSE_IN_A_TEST**0.5, 1e-12)
    strong = mean > error * critical_z(STRICT)
    pooled = mean[strong].sum() / (np.linalg.norm(error[strong]) or 1)
    if (
        pooled < critical_z(level / len(mean))
        or (high := np.median(mean[strong])) < LEAST_IMPORTANCE
    ):
        return None
    # Where the shuffle barely moves the predictions, the column or the model had nothing to show.
    moved = segments.means(seen.moved, weight)[0]
    weak = ~strong & (mean < ABSENT * high) & (moved > ABSENT * moved[strong].min())
    if not weak.any():
        return None
    low, margin = mean[weak].mean(), critical_z(ORDINARY) * np.linalg.norm(error[weak]) / weak.sum()
    if low > 2 / 3 * ABSENT * high or low + margin > high / 2:
        return None
    precision = 1 / np.maximum(error, np.median(error)) ** 2
    q = precision @ (mean - np.average(mean, weights=precision)) ** 2
    found = Unstable(study.named(seen.columns), segments, mean, error, strong, weak)
    return found if special.chdtrc(len(mean) - 1, q) <= level else None


def _reversals(
    study: Study, fits: Fits, groups: Sequence[tuple[int, ...]], segments: Segments
) -> Iterator[tuple[tuple[int, ...], Unstable]]:
    """Rank correlations of both signs. Such effects cancel, so shuffling may show nothing."""
    scored, group_of = fits.folds.scored, {j: group for group in groups for j in group}
    k = int(study.indicators.var(axis=0).argmax())  # of many classes, the one with most to explain
    y = study.outcome.ranks[scored] if study.outcome.ordered else study.indicators[scored, k]

    def within(values: Array) -> Array:
        z = np.zeros(len(values))
        for rows in segments.rows:
            z[rows] = standardised(values[rows])
        return z

    y, residual, even = within(y), within(fits.residuals(group_of)[:, k]), np.ones(len(y))
    for j in (j for j in group_of if study.columns[j].ordered):
        x = within(study.columns[j].ranks[scored])
        r, error = segments.means(x * y, even)
        clear = np.abs(r) > np.maximum(critical_z(PER_TABLE / len(r)) * error, LEAST_CORRELATION)
        if len(set(np.sign(r[clear]))) == 2:
            # The residuals must agree, or another feature accounts for the change.
            left, left_error = segments.means(x * residual, even)
            clear &= np.sign(r) * left > np.maximum(
                critical_z(ORDINARY) * left_error, LEAST_CORRELATION / 2
            )
        if len(set(np.sign(r[clear]))) == 2:
            margin = critical_z(ORDINARY) * error
            yield (
                group_of[j],
                Unstable(
                    study.named(group_of[j]), segments, r, error, r > margin, r < -margin, True
                ),
            )
