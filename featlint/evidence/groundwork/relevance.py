"""What each column says about the target on its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from featlint.core.runner import Runner
from featlint.data.dataset import Array
from featlint.evidence.groundwork.bins import Binned, bins_for, tally
from featlint.evidence.groundwork.stats import correlation, standardised

LEVELS = 64


@dataclass(frozen=True)
class Relevance:
    pearson: float  # NaN for a category; for many classes, that of the class it tells best
    spearman: float
    information: float  # mutual information in nats, less what chance alone gives
    p: float  # the chance of that much information from an unrelated column
    explained: float  # the share of the target's entropy, or of its variance, that its bins explain


def measure(
    columns: Sequence[Binned],
    outcome: Binned,
    signal: Array,
    runner: Runner,
    weight: Array | None = None,
) -> list[Relevance]:
    """`weight` undoes sampling in the correlations, which users compare with their own."""
    rows = len(signal)
    classes = outcome.coarse(bins_for(rows)) if outcome.ordered else outcome.codes
    count = int(classes.max()) + 1
    entropy = float(special.entr(np.bincount(classes) / rows).sum())
    scaled = standardised(signal)
    ranked = outcome.ranks[:, None] if outcome.ordered else signal

    def one(column: Binned) -> Relevance:
        most = bins_for(rows) if column.ordered else LEVELS
        places = column.coarse(most)
        information, p = mutual_information(tally(places, most + 1, classes, count))
        if outcome.ordered:
            explained = variance_explained(places, scaled[:, 0])
        else:
            explained = information / entropy if entropy else 0.0
        if not column.ordered:
            return Relevance(np.nan, np.nan, information, p, explained)
        spearman = strongest(column.ranks, ranked, weight)
        return Relevance(
            strongest(column.values, signal, weight), spearman, information, p, explained
        )

    return runner.each(one, columns)


def strongest(values: Array, signal: Array, weight: Array | None = None) -> float:
    """The correlation with the column of `signal` that is followed most closely."""
    best = 0
    if signal.shape[1] > 1:
        centred = standardised(values)
        best = int(np.argmax(np.abs(centred @ signal) / np.maximum(signal.std(axis=0), 1e-9)))
    return correlation(values, signal[:, best], weight)


def mutual_information(table: Array) -> tuple[float, float]:
    """The plug-in estimate less its first-order bias, and the p-value of the G-test."""
    total, down, across = table.sum(), table.sum(axis=1), table.sum(axis=0)
    freedom = (np.count_nonzero(down) - 1) * (np.count_nonzero(across) - 1)
    if freedom < 1:
        return 0.0, 1.0
    g = 2 * special.rel_entr(table, np.outer(down, across) / total).sum()
    return float(max(g - freedom, 0) / (2 * total)), float(special.chdtrc(freedom, max(g, 0)))


def variance_explained(places: Array, scaled: Array) -> float:
    """Adjusted R² of a standardised target on the means of these bins."""
    sizes = np.bincount(places)
    between = (np.bincount(places, scaled) ** 2 / np.maximum(sizes, 1)).sum() / len(places)
    spare = max(len(places) - int(np.count_nonzero(sizes)), 1)
    return float(max(1 - (1 - between) * (len(places) - 1) / spare, 0))


def strength(column: Binned, signal: Array) -> float:
    """Adjusted R² of a smooth curve (or of level means), which tells close twins apart.

    Two monotone twins have the same ranks, and so the same strength.
    """
    scaled = standardised(signal)
    if not column.ordered:
        places = column.coarse(LEVELS)
        return float(np.mean([variance_explained(places, each) for each in scaled.T]))
    positions = column.positions
    degree = min(column.distinct - 1, bins_for(len(signal), 6))
    basis = np.polynomial.legendre.legvander(np.nan_to_num(2 * positions - 1), max(degree, 0))
    basis = np.column_stack([basis, np.isnan(positions)])
    sums = np.column_stack([np.bincount(column.codes, each, len(basis)) for each in scaled.T])
    root = np.sqrt(np.maximum(column.counts, 1e-300))[:, None]
    solution, _, rank, _ = np.linalg.lstsq(basis * root, sums / root, rcond=1e-9)
    fit = float(np.mean(np.sum(basis @ solution * sums, axis=0))) / len(signal)
    return max(1 - (1 - fit) * (len(signal) - 1) / max(len(signal) - int(rank), 1), 0.0)
