"""Intervals and tests from each row's contribution to an estimate."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from featlint.core.findings import Estimate
from featlint.data.dataset import Array

# In cross-validation each row is scored and also helps to fit the models that score the others.
# That at most doubles the variance of a difference.
REUSE = 2.0


@dataclass(frozen=True)
class Measured:
    """A mean, its standard error and its degrees of freedom."""

    mean: float
    error: float
    freedom: int

    @property
    def p(self) -> float:
        """The one-sided chance of a mean this far above zero when the truth is zero."""
        if self.error == 0:
            return float(self.mean <= 0)
        return float(special.stdtr(self.freedom, -self.mean / self.error))

    @property
    def estimate(self) -> Estimate:
        margin = self.error * float(special.stdtrit(self.freedom, 0.975))
        return Estimate(self.mean, self.mean - margin, self.mean + margin)


def measured(value: float, influence: Array, units: Array | None, reuse: float = REUSE) -> Measured:
    """`influence` is how far each row pulls the value. Rows of one unit count as one draw."""
    pulls = influence if units is None else np.bincount(units, influence)
    freedom = max(len(pulls) - 1, 1)
    variance = float(np.square(pulls).sum()) * (freedom + 1) / freedom
    return Measured(float(value), float(np.sqrt(reuse * variance)), freedom)


def average(values: Array, weight: Array) -> tuple[float, Array]:
    """A mean and its influence, for weights that sum to one."""
    mean = float(values @ weight)
    return mean, weight * (values - mean)


def discoveries(p: Array, rate: float) -> Array:
    """Which tests pass the Benjamini-Hochberg procedure at this false discovery rate."""
    ordered = np.sort(p)
    passing = ordered[ordered <= rate * np.arange(1, len(p) + 1) / max(len(p), 1)]
    return p <= passing.max(initial=-1.0)


def z_for(chance: float) -> float:
    """The two-sided normal deviate that is exceeded with this chance."""
    return float(-special.ndtri(chance / 2))


def correlation(a: Array, b: Array, weight: Array | None = None) -> float:
    """Pearson's r on the rows that have both values; NaN if either is constant there."""
    both = ~(np.isnan(a) | np.isnan(b))
    a, b = a[both], b[both]
    if len(a) < 3 or a.min() == a.max() or b.min() == b.max():
        return np.nan
    a, b = a / np.abs(a).max(), b / np.abs(b).max()  # squares of huge values would overflow
    if weight is None or not (weight := weight[both]).all():
        a, b = a - a.mean(), b - b.mean()
    else:
        a, b = ((each - np.average(each, weights=weight)) * np.sqrt(weight) for each in (a, b))
    size = np.linalg.norm(a) * np.linalg.norm(b)
    return float(np.clip(a @ b / size, -1, 1)) if size else np.nan


def standardised(x: Array) -> Array:
    """Columns with mean 0 and variance 1. Gaps and constant columns become 0."""
    present = ~np.isnan(x)
    count = np.maximum(present.sum(axis=0), 1).astype(x.dtype)
    z = np.where(present, x, 0)
    if z.dtype == np.float64 and len(z):
        z /= np.maximum(np.maximum(z.max(axis=0), -z.min(axis=0)), 1e-300)
    z -= z.sum(axis=0) / count
    z *= present
    spread = np.sqrt(np.einsum("i...,i...->...", z, z) / count)
    z /= np.where(spread > 0, spread, 1)
    return z


def some(count: int, most: int, seed: int = 0) -> Array:
    """The positions of all rows, or of a seeded sample, in order."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).choice(count, most, replace=False))
