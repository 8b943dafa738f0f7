"""The columns of a very wide table that are worth offering to the trees."""

import numpy as np

from featlint.data.dataset import Array

BINS = 8  # and one for gaps
BLOCK = 256  # columns at a time, to bound memory
MOST_OUTPUTS = 10


def coarse(values: Array, categorical: bool) -> Array:
    """A small code for each value: its eighth of the column, or its level."""
    gaps = np.isnan(values)
    known = np.sort(values[~gaps])
    if categorical:
        codes = np.nan_to_num(values) % 63
    else:
        edges = known[np.arange(1, BINS) * len(known) // BINS] if len(known) else known
        # A value that is an edge and is common, such as zero, gets a bin to itself.
        edges = np.union1d(edges, np.nextafter(edges[1:][np.diff(edges) == 0], -np.inf))
        codes = np.searchsorted(edges, values)
    return np.where(gaps, 63, codes).astype(np.uint8)


def shortlist(codes: Array, targets: Array, weight: Array, count: int) -> Array:
    """The best `count` of `codes` (columns by rows) for `targets` (outputs by rows).

    Half are the best alone. The rest best explain what the leaders leave, which finds suppressors
    and the weak signals that a large family of twins would crowd out.
    """
    left = targets[:MOST_OUTPUTS] - np.average(targets[:MOST_OUTPUTS], 1, weight)[:, None]
    first = np.argsort(-_strength(codes, left * weight), kind="stable")[: count // 2]
    for column in codes[first[_strength(codes[first], left * weight) > 5]]:
        mass = np.bincount(column, weight) + 1
        for residual in left:
            residual -= (np.bincount(column, residual * weight) / mass)[column]
    strength = _strength(codes, left * weight)
    strength[first] = np.inf
    return np.argsort(-strength, kind="stable")[:count]


def _strength(codes: Array, residuals: Array) -> Array:
    """How far each column's bins differ in mean residual, as a standardised chi-square."""
    scores = []
    for start in range(0, len(codes), BLOCK):
        block = codes[start : start + BLOCK]
        cells = (block + 64 * np.arange(len(block))[:, None]).ravel()
        size = 64 * len(block)
        counts = np.bincount(cells, minlength=size).reshape(-1, 64)
        explained = np.zeros(len(block))
        for residual in residuals:
            sums = np.bincount(cells, np.tile(residual, len(block)), size).reshape(-1, 64)
            explained += (sums**2 / np.maximum(counts, 1)).sum(axis=1) / (residual.var() or 1)
        freedom = np.maximum((counts > 0).sum(axis=1) - 1, 1) * len(residuals)
        scores.append((explained - freedom) / np.sqrt(2 * freedom))
    return np.concatenate([np.zeros(0), *scores])
