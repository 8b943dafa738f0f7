"""What each column says about the target on its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from featlint.core.runner import Runner
from featlint.measurements.bins import Binned, bins_for
from featlint.stats import Array
from featlint.stats.arrays import correlation, means_by, numbered, standardised
from featlint.stats.contingency import between_bins, crosstab, g_test, variance_explained
from featlint.stats.dependence import Dependence

LEVELS = 64  # the commonest of a category; the rest share a bin
CURVE_DEGREE = 6


@dataclass(frozen=True)
class Relevance:
    pearson: float  # NaN for a category; for many classes, that of the class it tells best
    spearman: float
    information: float  # mutual information in nats, less what chance alone gives
    p: float  # the chance of that much information from an unrelated column
    explained: float  # the share of the target's entropy, or of its variance, that its bins explain


def relevance_of(
    columns: Sequence[Binned],
    outcome: Binned,
    indicators: Array,
    dependence: Dependence,
    weight: Array | None,  # undoes sampling in the correlations, which users compare with their own
    runner: Runner,
) -> list[Relevance]:
    rows, scaled = len(indicators), standardised(indicators)
    classes = numbered(outcome.coarse(bins_for(rows)) if outcome.ordered else outcome.codes)
    entropy = float(special.entr(np.bincount(classes) / rows).sum())
    ranked = outcome.ranks[:, None] if outcome.ordered else indicators
    contrasts = None if dependence.kind == "none" else _contrasts(classes, dependence)

    def one(column: Binned) -> Relevance:
        most = bins_for(rows) if column.ordered else LEVELS
        bins, effect = column.coarse(most), 1.0
        if contrasts is not None:
            raw, white = (between_bins(bins, each) + 1e-9 for each in contrasts)
            effect = raw / white
        information, p = g_test(crosstab(bins, most + 1, classes, classes.max() + 1), effect)
        explained = (
            variance_explained(bins, scaled[:, 0])
            if outcome.ordered
            else information / (entropy or 1)
        )
        if not column.ordered:
            return Relevance(np.nan, np.nan, information, p, explained)
        pearson = _strongest(column.values, indicators, weight)
        return Relevance(
            pearson, _strongest(column.ranks, ranked, weight), information, p, explained
        )

    return runner.each(one, columns)


def _contrasts(classes: Array, dependence: Dependence) -> tuple[Array, Array]:
    """Uncorrelated contrasts between the classes, as they are and whitened."""
    indicators = standardised(np.eye(classes.max() + 1)[classes][:, 1:])
    z = np.linalg.qr(indicators)[0] * np.sqrt(len(classes))
    # Each is whitened alone, so they are turned to the axes along which clusters differ.
    means = np.array([means_by(dependence.clusters, each)[dependence.clusters] for each in z.T])
    z = z @ np.linalg.eigh(means @ means.T)[1] if z.size else z
    white = dependence.whitened(z) if z.size else z
    return z, white - white.mean(axis=0)


def _strongest(values: Array, indicators: Array, weight: Array | None) -> float:
    """The correlation with the indicator that is followed most closely."""
    best = 0
    if indicators.shape[1] > 1:
        spread = np.maximum(indicators.std(axis=0), 1e-9)
        best = int(np.argmax(np.abs(standardised(values) @ indicators) / spread))
    return correlation(values, indicators[:, best], weight)


def strength(column: Binned, scaled: Array) -> float:
    """Adjusted R² of standardised indicators on a smooth curve, or on a category's level means.

    It tells close twins apart. Two monotone twins have the same ranks, and so the same strength.
    """
    if not column.ordered:
        return float(
            np.mean([variance_explained(column.coarse(LEVELS), each) for each in scaled.T])
        )
    rows, positions = len(scaled), column.positions
    degree = min(column.distinct - 1, bins_for(rows, CURVE_DEGREE))
    basis = np.polynomial.legendre.legvander(np.nan_to_num(2 * positions - 1), max(degree, 0))
    basis = np.column_stack([basis, np.isnan(positions)])
    sums = np.column_stack([np.bincount(column.codes, each, len(basis)) for each in scaled.T])
    root = np.sqrt(np.maximum(column.counts, 1e-300))[:, None]
    solution, _, rank, _ = np.linalg.lstsq(basis * root, sums / root, rcond=1e-9)
    fit = float(np.mean(np.sum(basis @ solution * sums, axis=0))) / rows
    return max(1 - (1 - fit) * (rows - 1) / max(rows - int(rank), 1), 0.0)
