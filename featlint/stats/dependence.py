"""Which rows are independent. Every interval and test asks here."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import fft

from featlint.stats import Array
from featlint.stats.arrays import means_by, numbered, standardised

PERIODS = 96  # time is summed into this many stretches before its spectrum is taken
LEAST_COSINES, MOST_COSINES = 4, 24


@dataclass(frozen=True)
class Dependence:
    """Rows are independent, alike within a group, or alike when they are close in time."""

    kind: Literal["none", "groups", "time"]
    codes: Array  # from 0, with no holes: each row's own number, its group, or its moment

    @staticmethod
    def none(rows: int) -> Dependence:
        return Dependence("none", np.arange(rows))

    def take(self, rows: Array) -> Dependence:
        if self.kind == "none":
            return Dependence.none(len(self.codes[rows]))
        return Dependence(self.kind, numbered(self.codes[rows]))

    @cached_property
    def clusters(self) -> Array:
        return periods(self.codes, PERIODS) if self.kind == "time" else self.codes

    @cached_property
    def count(self) -> int:
        """The number of clusters."""
        return int(self.clusters.max(initial=-1)) + 1

    def blocks(self, most: int) -> Array:
        """Whole clusters, gathered into sets that are close to independent of each other."""
        if self.kind == "time":
            return periods(self.codes, most)
        return (np.random.default_rng(0).permutation(self.count) % most)[self.codes]

    def variance(self, influence: Array) -> tuple[float, float]:
        """The variance of an estimate from each row's influence, and its degrees of freedom.

        It is the cluster-robust sandwich (Liang and Zeger, 1986), with Satterthwaite's degrees of
        freedom, which fall when a few clusters carry the sum. It is NaN for a single cluster.
        """
        sums = influence if self.kind == "none" else np.bincount(self.clusters, influence)
        if self.kind == "time" and len(sums) > 2 * LEAST_COSINES:
            return _long_run_variance(sums)
        if len(sums) < 2:
            return np.nan, 1
        squares = np.square(sums - sums.mean())
        spread = (squares / (squares.mean() or 1)).var() or 1
        degrees = np.clip(2 * len(sums) / spread, 1, len(sums) - 1)
        return float(squares.sum() * len(sums) / (len(sums) - 1)), float(degrees)

    def whitened(self, z: Array) -> Array:
        """Standardised columns, less what neighbouring rows share.

        A test that assumes independent rows then holds for them against any other column.
        """
        if self.kind == "none":
            return z
        return np.column_stack(
            [(self._in_time if self.kind == "time" else self._in_groups)(c) for c in z.T]
        )

    def design_effect(self, x: Array, y: Array) -> float:
        """How many rows count as one, as evidence that x and y go together (Kish, 1965)."""
        x, y = standardised(x.astype(float)), standardised(y)
        return max(float((x @ y) ** 2 / max((x @ self.whitened(y[:, None])[:, 0]) ** 2, 1e-9)), 1)

    def _in_groups(self, z: Array) -> Array:
        """The random-effects transform of Fuller and Battese (1973)."""
        sizes, means = np.bincount(self.codes), means_by(self.codes, z)
        within = z - means[self.codes]
        noise = within @ within / max(len(z) - len(sizes), 1)
        # The estimator of one-way analysis of variance, for groups of unequal size.
        excess = sizes @ means**2 - (len(sizes) - 1) * noise
        shared = max(excess / max(len(z) - sizes @ sizes / len(z), 1), 0)
        between = means / np.sqrt(np.maximum(noise + sizes * shared, 1e-12))
        return within / np.sqrt(max(noise, 1e-12)) + between[self.codes]

    def _in_time(self, z: Array) -> Array:
        """Each octave of the spectrum is scaled to the power of white noise."""
        spectrum = fft.dct(z[self._in_order], norm="ortho")
        octave = np.log2(np.maximum(np.arange(len(z)), LEAST_COSINES - 1)).astype(int)
        spectrum /= np.sqrt(np.maximum(means_by(octave, spectrum**2), 1e-12))[octave]
        white = np.empty(len(z))
        white[self._in_order] = fft.idct(spectrum, norm="ortho")
        return white

    @cached_property
    def _in_order(self) -> Array:
        """Ties are shuffled, so that a file sorted by the target shows no persistence."""
        return np.lexsort((np.random.default_rng(0).permutation(len(self.codes)), self.codes))


def _long_run_variance(sums: Array) -> tuple[float, float]:
    """The equal-weighted cosine estimator (Lazarus, Lewis, Stock and Watson, 2018).

    The longer the memory, the fewer low frequencies are flat enough to be averaged.
    """
    centred = sums - sums.mean()
    memory = np.clip(centred[1:] @ centred[:-1] / (centred @ centred or 1), 0, 0.99)
    count = int(np.clip(len(sums) / 4 * (1 - memory) ** 2, LEAST_COSINES, MOST_COSINES))
    cosines = fft.dct(centred, norm="ortho")[1 : count + 1]
    return float(len(sums) * np.square(cosines).mean()), count


def periods(time: Array, count: int) -> Array:
    """Number about equal runs of time from 0, never splitting one moment."""
    moments, inverse, sizes = np.unique(time, return_inverse=True, return_counts=True)
    middle = (np.cumsum(sizes) - sizes / 2) / len(time)
    return inverse if len(moments) <= count else numbered((middle * count).astype(int))[inverse]
