"""Scores, each with every row's influence on it. Weights sum to one."""

from collections.abc import Callable

import numpy as np

from featlint.stats import Array

Scored = tuple[float, Array]


def mean(values: Array, weight: Array) -> Scored:
    value = float(values @ weight)
    return value, weight * (values - value)


def auc(y: Array, response: Array, weight: Array) -> Scored:
    """With the placements of DeLong, DeLong and Clarke-Pearson (1988)."""
    distinct, tie = np.unique(response, return_inverse=True)
    positive, negative = weight * y, weight * (1 - y)
    if not positive.any() or not negative.any():
        return np.nan, np.zeros(len(y))
    positive, negative = positive / positive.sum(), negative / negative.sum()
    ups, downs = (np.bincount(tie, side, len(distinct)) for side in (positive, negative))
    below, above = np.cumsum(downs) - downs / 2, 1 - np.cumsum(ups) + ups / 2
    value = float(ups @ below)
    return value, positive * (below - value)[tie] + negative * (above - value)[tie]


def average_precision(y: Array, response: Array, weight: Array) -> Scored:
    """The mean precision at each positive row. Influence is the derivative by a row's weight."""
    if not (total := weight @ y):
        return np.nan, np.zeros(len(y))
    step = np.unique(-response, return_inverse=True)[1]
    found, flagged = np.bincount(step, weight * y) / total, np.cumsum(np.bincount(step, weight))
    flagged = np.maximum(flagged, 1e-300)
    precision = np.cumsum(found) * total / flagged
    value = float(found @ precision)
    # A row is also counted in the precision at every lower threshold.
    raised, lowered = (np.cumsum((found * p / flagged)[::-1])[::-1] for p in (1, precision))
    own = (precision - value) / total + raised
    return value, weight * (y * own[step] - lowered[step])


def r2(y: Array, response: Array, weight: Array) -> Scored:
    """By the delta method for a ratio of two means."""
    errors, spread = np.square(y - response), np.square(y - y @ weight)
    if not (variance := spread @ weight):
        return np.nan, np.zeros(len(y))
    left = errors @ weight / variance
    return float(1 - left), weight * (left * spread - errors) / variance


def jackknife(score: Callable[[Array], float], weight: Array, blocks: Array) -> Scored:
    """Any function of the weights, by leaving out a block at a time (Kott, 2001).

    A block's whole influence is put on its first row.
    """
    value, influence = score(weight), np.zeros(len(weight))
    codes, firsts = np.unique(blocks, return_index=True)
    changes = np.nan_to_num([value - score(weight * (blocks != code)) for code in codes])
    influence[firsts] = (changes - changes.mean()) * (len(codes) - 1) / len(codes)
    return value, influence


def by_cells(score: Callable[[Array], float], weight: Array, cells: Array) -> Scored:
    """Any function of the cells' total weights, by its numerical derivative."""
    totals, step = np.bincount(cells, weight), 1e-6
    value = score(totals)
    slopes = [(score(totals + nudge) - value) / step for nudge in step * np.eye(len(totals))]
    return value, weight * (slopes - totals @ slopes)[cells]
