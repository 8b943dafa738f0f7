"""The columns of a very wide table that are worth offering to the trees."""

import numpy as np

from featlint.stats import Array
from featlint.stats.jit import compiled

BINS = 8  # and one for missing values
MOST_OUTPUTS = 10


def coarse(values: Array, categorical: bool) -> Array:
    """A small code for each value: its eighth of the column, or its level."""
    missing = np.isnan(values)
    known = np.sort(values[~missing])
    if categorical:
        codes = np.nan_to_num(values) % 63
    else:
        edges = known[np.arange(1, BINS) * len(known) // BINS] if len(known) else known
        # A value that is an edge and is common, such as zero, gets a bin to itself.
        edges = np.union1d(edges, np.nextafter(edges[1:][np.diff(edges) == 0], -np.inf))
        codes = np.searchsorted(edges, values)
    return np.where(missing, 63, codes).astype(np.uint8)


def shortlist(codes: Array, targets: Array, weight: Array, count: int) -> Array:
    """The best `count` of `codes` (columns by rows) for `targets` (outputs by rows).

    Half are the best alone. The rest best explain what the leaders leave, which finds suppressors
    and the weak signals that a large family of twins would crowd out.
    """
    targets = targets[np.argsort(-targets.var(axis=1), kind="stable")[:MOST_OUTPUTS]]
    left = targets - np.average(targets, 1, weight)[:, None]
    first = np.argsort(-_strength(codes, left * weight), kind="stable")[: count // 2]
    for column in codes[first[_strength(codes[first], left * weight) > 5]]:
        mass = np.bincount(column, weight) + 1
        for residual in left:
            residual -= (np.bincount(column, residual * weight) / mass)[column]
    strength = _strength(codes, left * weight)
    strength[first] = np.inf
    return np.argsort(-strength, kind="stable")[:count]


@compiled
def _strength(codes: Array, residuals: Array) -> Array:
    """How far each column's bins differ in mean residual, as a standardised chi-square."""
    scores, counts, sums = np.empty(len(codes)), np.empty(64), np.empty(64)
    variances = [residual.var() or 1.0 for residual in residuals]
    for j, column in enumerate(codes):
        counts[:], explained = 0, 0.0
        for code in column:
            counts[code] += 1
        for k, residual in enumerate(residuals):
            sums[:] = 0
            for i in range(len(column)):
                sums[column[i]] += residual[i]
            explained += (sums**2 / np.maximum(counts, 1)).sum() / variances[k]
        degrees = max(int((counts > 0).sum()) - 1, 1) * len(residuals)
        scores[j] = (explained - degrees) / np.sqrt(2 * degrees)
    return scores
