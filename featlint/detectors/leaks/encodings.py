"""A target encoding that saw its own row.

An honest column predicts its groups' mean outcome only up to sampling noise. One that was computed
from these rows follows the noise too.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, fdtr

from featlint.core.facts import Leak
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import correlation, means_by, numbered, standardised, subsample
from featlint.stats.levels import LENIENT, PER_COLUMN, PER_TABLE

GROUPS, MOST_KEYS = 20, 8
REPEATING = 0.7  # a key or an encoding has at most this many values for each row
SEVERAL = 0.4  # the share of groups with two rows or more; the others cannot show noise
LARGE_GROUP, WEAK = 200, 0.05  # in groups this large, a row's part in a weak encoding is harmless
# The share of sampling noise and the p-value to be under, by how much it looks like a mean.
EXACT_ZEROS, LIKE_A_MEAN, ANY_SCALE = (0.7, LENIENT), (0.6, PER_TABLE), (0.35, PER_COLUMN)
BETWEEN, WITHIN = 0.6, 0.8  # the correlations of a leave-one-out encoding
SLOPES = (0.2, 1.3)  # leaving one out gives 1, and smoothing less


@dataclass(frozen=True)
class GroupMeans:
    groups: int
    scatter: float  # about their means, as a share of what sampling must leave


@dataclass(frozen=True)
class LeaveOneOut:
    within: float  # its correlation with the target within groups


def target_encodings(study: Study, columns: Sequence[int]) -> list[Leak]:
    known, keys = study.columns, _keys(study)
    numbers = [j for j in columns if known[j].column.kind == "number" and known[j].distinct > 3]
    found: dict[int, GroupMeans | LeaveOneOut | None] = {
        j: next(_group_means(study, j, keys), None)
        for j in numbers
        if study.relevance[j].p < PER_TABLE and known[j].distinct <= REPEATING * known[j].present
    }
    for key in (key for key in keys if numbers and key.max() + 1 < len(key)):
        found.update(_leave_one_out(study, numbers, key))
    return [
        Leak(features=[study.names[j]], mechanism="encoding", proof=p)
        for j, p in found.items()
        if p
    ]


def _keys(study: Study) -> list[Array]:
    """The columns that an encoding may have been grouped by, as group numbers."""
    many = [each for each in study.columns if 5 <= each.distinct <= REPEATING * each.present]
    many = sorted(many, key=lambda each: (each.ordered, -each.distinct))
    values = [each.values for each in many if not each.ordered or each.whole][:MOST_KEYS]
    return list(map(numbered, values + ([] if study.rows.group is None else [study.rows.group])))


def _closest(x: Array, indicators: Array) -> Array:
    return indicators[:, np.argmax(np.abs(standardised(x) @ standardised(indicators)))]


def _group_means(study: Study, j: int, keys: list[Array]) -> Iterator[GroupMeans]:
    """A lack-of-fit F-test in its lower tail: the groups' means lie too close to a curve in x."""
    rows = ~np.isnan(study.columns[j].values)
    x = study.columns[j].values[rows]
    y = _closest(x, study.indicators[rows])
    for group in map(numbered, (x, *(each[rows] for each in keys))):
        sizes, value, mean = np.bincount(group), means_by(group, x), means_by(group, y)
        if len(sizes) < GROUPS or np.mean(sizes > 1) < SEVERAL or not np.allclose(value[group], x):
            continue
        # In a balanced panel the years' means scatter little too, and need not follow the column.
        if _is_a_counter(value) or not abs(correlation(value, mean)) > BETWEEN:
            continue
        if sizes.mean() > LARGE_GROUP and study.relevance[j].explained < WEAK:
            continue
        squares, several = np.bincount(group, (y - mean[group]) ** 2), sizes > 1
        pooled = squares.sum() / max(len(x) - len(sizes), 1)
        noise = min(pooled, (squares[several] / (sizes[several] - 1)).mean())
        # Smoothing pulls small groups to the overall mean, and a log-odds encoding bends the line.
        z, root = standardised(value), np.sqrt(sizes)
        design = np.column_stack([z**0, z, z / sizes, 1 / sizes, expit(value), expit(-value)])
        fitted = design @ np.linalg.lstsq(design * root[:, None], mean * root, rcond=None)[0]
        if study.task.classes:  # a group that is sure to hold one class has no noise to follow
            noise = min(noise, 2 * float(np.mean(np.clip(fitted * (1 - fitted), 0, 1))))
        if noise <= WEAK * y.var():
            continue
        degrees = len(sizes) - design.shape[1]
        scatter = float(sizes @ (mean - fitted) ** 2 / degrees / noise)
        most, level = _limits(x, y, bool(study.task.classes))
        if scatter < most and fdtr(degrees, len(x) - len(sizes), scatter) < level:
            yield GroupMeans(len(sizes), scatter)


def _is_a_counter(values: Array) -> bool:
    return bool(np.all(np.diff(np.sort(values)) == 1))


def _limits(x: Array, y: Array, classes: bool) -> tuple[float, float]:
    forms = (x, 1 - x, expit(x), expit(-x)) if classes else (x,)
    means = [
        f for f in forms if abs(f.mean() - y.mean()) < 0.2 * y.std() and f.std() < 1.1 * y.std()
    ]
    # A rate from other rows is never exactly right about hundreds of zeros.
    if classes and any(np.sum(f == 0) * y.mean() >= 30 and not y[f == 0].any() for f in means):
        return EXACT_ZEROS
    return LIKE_A_MEAN if means else ANY_SCALE


def _leave_one_out(
    study: Study, numbers: list[int], key: Array
) -> Iterator[tuple[int, LeaveOneOut]]:
    """Leaving a row out of its group's mean makes the encoding fall exactly as its target rises."""
    # An encoding varies little within a group, which neighbours in the key's order show cheaply.
    order = np.argsort(key, kind="stable")
    pairs = np.flatnonzero(np.diff(key[order]) == 0)
    pairs = pairs[subsample(len(pairs), 500)]
    z = standardised(study.rows.x[np.ix_(order[np.append(pairs, pairs + 1)], np.array(numbers))])
    alike = 1 - np.square(z[: len(pairs)] - z[len(pairs) :]).mean(axis=0) / 2
    others = np.maximum(np.bincount(key)[key] - 1, 1)
    for i in np.flatnonzero((alike < 1 - 1e-12) & (alike > BETWEEN / 2))[:MOST_KEYS]:
        values = study.columns[numbers[i]].values
        x = np.where(np.isnan(values), np.nanmean(values), values)
        within = x - means_by(key, x)[key]
        y = _closest(within, study.indicators)
        own = (y - means_by(key, y)[key]) / others  # what leaving the row out takes from the mean
        # Between groups it follows the target; of two classes, it may follow either.
        between = correlation(x - within, means_by(key, y)[key])
        r = float(np.sign(between)) * correlation(within, own)
        if (
            abs(between) > BETWEEN
            and r < -WITHIN
            and SLOPES[0] < abs(within @ own) / (own @ own) < SLOPES[1]
        ):
            yield numbers[i], LeaveOneOut(r)
