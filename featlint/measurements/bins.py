"""Each column binned and ranked once.

A number has up to about 300 cut values, each with a bin of its own and a bin for the stretch
below it, so that both spikes and ranges can be counted. A category has a bin for each level.
The last bin holds the missing values.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from featlint.data.dataset import Column
from featlint.stats import Array
from featlint.stats.arrays import FEW
from featlint.stats.jit import compiled

QUANTILES = 256
MANY_DISTINCT = 50  # a column with more values is an amount or a key, not a set of tiers
SPIKE = 3  # a value that fills this many coarse bins' worth of rows keeps a bin to itself


@compiled
def _place(values: Array, cuts: Array, codes: Array) -> None:
    """Binary searches that step together, ten times quicker than one after another."""
    low = np.empty(256, np.uint64)
    for first in range(0, len(values), len(low)):
        part, out = values[first : first + len(low)], codes[first : first + len(low)]
        low[:], size = 0, len(cuts)
        while size > 1:
            half = np.uint64(size // 2)
            for i in range(len(part)):
                low[i] += half * np.uint64(cuts[low[i] + half] <= part[i])
            size -= size // 2
        for i in range(len(part)):
            value, cut = part[i], cuts[low[i]]
            code = 2 * np.int64(low[i]) + (cut <= value) + (cut < value)
            out[i] = code if value == value else 2 * len(cuts) + 1


@dataclass(frozen=True)
class Scale:
    """How one column's values map to bins."""

    cuts: Array | None  # None for a category
    size: int

    def codes(self, values: Array) -> Array:
        if self.cuts is None:
            return np.where(np.isnan(values), self.size - 1, values).astype(np.int32)
        codes = np.empty(len(values), np.int32)
        _place(np.require(values, np.float64, ["C", "W"]), self.cuts, codes)
        return codes


@dataclass(frozen=True)
class Binned:
    column: Column
    values: Array
    scale: Scale
    codes: Array
    counts: Array  # rows in each bin
    distinct: int

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def ordered(self) -> bool:
        return self.scale.cuts is not None

    @property
    def present(self) -> int:
        return int(self.counts[:-1].sum())

    @property
    def varies(self) -> bool:
        return self.distinct + (self.counts[-1] > 0) > 1

    @property
    def whole(self) -> bool:
        """Whether it is a number with no fractions."""
        if self.column.kind != "number" or np.any(self.values[:16] % 1 > 0):
            return False
        return not np.any(self.values % 1 > 0)

    @cached_property
    def positions(self) -> Array:
        """Each bin's mid-rank, from 0 to 1."""
        counts = self.counts[:-1]
        return np.append((np.cumsum(counts) - counts / 2) / max(self.present, 1), np.nan)

    @property
    def ranks(self) -> Array:
        return self.positions[self.codes]

    def merged(self, most: int) -> Array:
        """For each bin, which of at most `most` larger ones takes it; missing values get `most`."""
        counts = self.counts[:-1]
        if not self.ordered:  # the commonest levels, and one bin for the rest
            common = np.argsort(-counts, kind="stable")[: most - 1]
            common = common[counts[common] >= (FEW if self.distinct > 3 else 1)]
            coarse = np.full(len(counts), most - 1)
            coarse[common] = np.arange(len(common))
        elif self.distinct <= most:
            coarse = np.clip(np.cumsum(counts > 0) - 1, 0, most - 1)
        else:
            coarse = np.minimum((self.positions[:-1] * most).astype(int), most - 1)
            peak = int(counts.argmax())
            if counts[peak] > SPIKE * self.present / most:
                beside = (coarse == coarse[peak]) & (np.arange(len(counts)) != peak)
                coarse[beside] += np.sign(np.flatnonzero(beside) - peak)
        return np.append(coarse, most)

    def coarse(self, most: int) -> Array:
        """Each row's bin, as in `merged`."""
        return self.merged(most)[self.codes]


def binned(column: Column, values: Array, *, cut_at_zero: bool = False) -> Binned:
    if column.kind == "category":
        scale = Scale(None, len(column.levels) + 2)  # one more for levels outside the sample
        distinct = None
    else:
        ordered = np.sort(values[~np.isnan(values)])
        cuts = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        distinct = len(cuts)
        if distinct > QUANTILES:
            cuts = np.unique(ordered[_cut_ranks(len(ordered) - 1)])
        if cut_at_zero or not distinct:
            cuts = np.union1d(cuts, [0.0])
        scale = Scale(cuts, 2 * len(cuts) + 2)
    codes = scale.codes(values)
    counts = np.bincount(codes, minlength=scale.size)
    distinct = int(np.count_nonzero(counts[:-1])) if distinct is None else distinct
    return Binned(column, values, scale, codes, counts, distinct)


@lru_cache(64)
def _cut_ranks(last: int) -> Array:
    ends = np.geomspace(1, max(last / 64, 1), 16).astype(int)  # leaks hide in tails
    even = np.linspace(0, last, QUANTILES).round().astype(int)
    return np.concatenate([even, ends, last - ends])


def bins_for(rows: int, most: int = 16) -> int:
    """How many bins this many rows can fill."""
    return int(np.clip(np.sqrt(rows) / 3, 3, most))
