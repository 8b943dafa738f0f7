"""What a binned column says about another."""

from functools import lru_cache

import numpy as np
from scipy import special, stats

from featlint.stats import Array

DENSE = 20  # with this many rows expected in every cell, G follows its chi-square distribution
DRAWS = 400  # of tables with the same margins, where it does not
MOST_DRAWN_CELLS = 200_000


def crosstab(codes: Array, size: int, classes: Array, count: int) -> Array:
    """Rows by bin and class."""
    return np.bincount(codes * count + classes, None, size * count).reshape(size, count)


def g_test(table: Array, design_effect: float = 1) -> tuple[float, float]:
    """Mutual information in nats, less what chance gives, and the p-value of independence.

    G is compared with a scaled chi-square that has its mean and variance under independence
    (Satterthwaite, 1946), after division by the design effect (Rao and Scott, 1984).
    """
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return 0.0, 1.0
    margins = (tuple(sorted(table.sum(axis=axis).tolist())) for axis in (1, 0))
    g, (mean, variance) = max(float(_g(table)), 0), _null_moments(*margins)
    scale = max(variance / (2 * mean), 1e-9)
    p = float(special.chdtrc(mean / scale, g / design_effect / scale)) if variance else 1.0
    return max(g - mean, 0) / (2 * int(table.sum())), p


def _g(tables: Array) -> Array:
    down, across = tables.sum(axis=-1, keepdims=True), tables.sum(axis=-2, keepdims=True)
    expected = down * across / across.sum(axis=-1, keepdims=True)
    return 2 * special.rel_entr(tables, expected).sum(axis=(-2, -1))


@lru_cache(256)
def _null_moments(down: tuple[int, ...], across: tuple[int, ...]) -> tuple[float, float]:
    degrees = (len(down) - 1) * (len(across) - 1)
    if down[0] * across[0] >= DENSE * sum(down):
        return degrees, 2 * degrees
    draws = int(np.clip(MOST_DRAWN_CELLS / degrees, DRAWS / 4, DRAWS))
    g = _g(stats.random_table(down, across, seed=0).rvs(draws, method="patefield"))
    # The draws may all miss a rare table, so the variance is kept from vanishing.
    return max(float(g.mean()), 1e-9), max(float(g.var()), float(g.mean()))


def between_bins(codes: Array, z: Array) -> float:
    """The sum of squares of these centred columns that the bins' means account for."""
    sizes = np.maximum(np.bincount(codes), 1)
    return float(sum((np.bincount(codes, column) ** 2 / sizes).sum() for column in z.T))


def variance_explained(codes: Array, z: Array) -> float:
    """Adjusted R² of a standardised column on the means of these bins."""
    spare = max(len(codes) - int(np.count_nonzero(np.bincount(codes))), 1)
    return max(1 - (1 - between_bins(codes, z[:, None]) / len(codes)) * (len(codes) - 1) / spare, 0)


def goodman_kruskal_lambda(table: Array) -> float:
    """The share of wrong guesses at the column that knowing the row spares (1954)."""
    usual = table.sum(axis=0).max()
    return float((table.max(axis=1).sum() - usual) / max(table.sum() - usual, 1))
