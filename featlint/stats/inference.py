"""Intervals and tests, from each row's influence on an estimate (Hampel, 1974)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import special, stats

from featlint.core.findings import Estimate
from featlint.stats import Array
from featlint.stats.dependence import Dependence
from featlint.stats.levels import ORDINARY

# In cross-validation each row is scored, and also helps to fit the models that score the others
# (Bengio and Grandvalet, 2004). These multiply the variance, and were set by simulation.
REUSE_IN_A_TEST, REUSE_IN_A_SCORE = 2.0, 1.2


@dataclass(frozen=True)
class Statistic:
    mean: float
    error: float  # the standard error; NaN if the rows cannot give one
    degrees: float  # of freedom

    @staticmethod
    def of(value: float, influence: Array, dependence: Dependence, reuse: float = 1) -> Statistic:
        variance, degrees = dependence.variance(influence)
        return Statistic(float(value), float(np.sqrt(reuse * variance)), degrees)

    def p_above(self, null: float) -> float:
        """The one-sided t-test of a true mean that is no higher than `null`."""
        if not self.error > 0:
            return float(self.mean <= null or np.isnan(self.error))
        return float(special.stdtr(self.degrees, (null - self.mean) / self.error))

    @property
    def p(self) -> float:
        return self.p_above(0)

    def widened(self) -> Statistic:
        """For a difference between models. Reuse doubles its variance at zero, and fades away."""
        z = self.mean / (self.error or np.inf)
        reuse = 1 + (REUSE_IN_A_TEST - 1) / (1 + (z / 3) ** 2)
        return Statistic(self.mean, self.error * reuse**0.5, self.degrees)

    @property
    def estimate(self) -> Estimate:
        margin = self.error * float(special.stdtrit(self.degrees, 1 - ORDINARY / 2))
        return Estimate(self.mean, self.mean - margin, self.mean + margin)


def benjamini_hochberg(p: list[float], rate: float) -> list[bool]:
    """Which tests pass at this false discovery rate."""
    return (stats.false_discovery_control(p) <= rate).tolist() if p else []


def critical_z(level: float) -> float:
    """The two-sided critical value of the normal distribution."""
    return float(-special.ndtri(level / 2))
