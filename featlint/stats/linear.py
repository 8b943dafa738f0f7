"""Searches for the few terms that predict a target best in a linear fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.stats import Array
from featlint.stats.arrays import standardised

HELPS = 0.002  # the share of what is left that a term must explain


def logs(x: Array) -> Array:
    """In logs, products and ratios become sums. What has no log becomes missing."""
    return np.log(np.where(x > 0, x, np.nan))


@dataclass(frozen=True)
class Search:
    gram: Array  # correlations between terms
    target: Array  # and with the target

    @classmethod
    def of(cls, x: Array, y: Array) -> "Search":
        z = standardised(np.column_stack([x, y]))
        # Shrinking whole rows tames outliers and leaves an exact relation exact.
        weight = 1 / np.maximum(np.abs(z).max(axis=1) / 4, 1) ** 2
        z = (z - np.average(z, axis=0, weights=weight)) * np.sqrt(weight)[:, None]
        z /= np.maximum(np.linalg.norm(z, axis=0), 1e-300)
        gram = z.T @ z
        return cls(gram[:-1, :-1], gram[:-1, -1])

    def pairs(self, count: int, *, synergy: bool = False) -> list[tuple[int, int, float]]:
        """The best pairs by R², or by what R² exceeds the members' own, each with that figure."""
        r, a = self.gram, self.target[:, None]
        fit = np.triu((a**2 + a.T**2 - 2 * r * a * a.T) / np.maximum(1 - r**2, 1e-10), 1)
        fit = np.triu(fit - a**2 - a.T**2, 1) if synergy else fit
        best = np.unravel_index(np.argsort(-fit, axis=None, kind="stable")[:count], fit.shape)
        return [(int(i), int(j), float(fit[i, j])) for i, j in zip(*best, strict=True) if i < j]

    def forward(self, start: Sequence[int], most: int) -> list[int]:
        """Forward selection by Cholesky updates: add the term that helps most, until none helps."""
        chosen: list[int] = []
        left, target = np.diag(self.gram).copy(), self.target.copy()
        factors, unexplained = np.empty((0, len(left))), 1.0
        while len(chosen) < most:
            gains = np.where(left > 1e-10, target**2 / np.maximum(left, 1e-10), 0)
            forced = len(chosen) < len(start)
            j = start[len(chosen)] if forced else int(gains.argmax())
            if gains[j] <= (0 if forced else max(HELPS * unexplained, 1e-14)):
                break
            factor = (self.gram[j] - factors[:, j] @ factors) / np.sqrt(left[j])
            target -= factor * target[j] / np.sqrt(left[j])
            left -= factor**2
            factors, unexplained = np.vstack([factors, factor]), unexplained - gains[j]
            chosen.append(j)
        return chosen
