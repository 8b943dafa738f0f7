"""Regions of single columns that hold one class. Whether that is a leak is judged later."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featlint.measurements.bins import Binned
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.levels import PER_TABLE
from featlint.stats.regions import Region, search

REGIONS_A_TRY, KEPT = 20, 3  # about as many as a search of one column weighs, and the best of them
SAME = 0.9  # the share of their rows that two regions with one cause have in common


@dataclass(frozen=True)
class Suspect:
    columns: tuple[int, ...]
    region: Region
    subject: Binned  # the column, or the number made from two columns
    counts: Array  # of the subject, by bin and class
    signs: tuple[int, ...] = ()  # of a comparison: those of a − b in the region
    operator: str = ""  # of a combination

    @cached_property
    def mask(self) -> Array:
        return self.region.bins[self.subject.codes]

    @property
    def mechanism(self) -> str:
        if self.signs or self.operator:
            return "comparison" if self.signs else "combination"
        return "threshold" if self.region.complete and self.region.shape == "range" else "region"


def pure_regions(study: Study, counts: Sequence[Array], columns: Sequence[int]) -> list[Suspect]:
    critical = critical_ratio(study, len(columns))
    return [
        Suspect((j,), region, study.columns[j], counts[j])
        for j in columns
        for region in search(counts[j], study.columns[j].ordered, critical)[:KEPT]
    ]


def critical_ratio(study: Study, tries: int) -> float:
    """The log-likelihood ratio that luck seldom reaches in this many searches (Bonferroni)."""
    return float(np.log(REGIONS_A_TRY * max(tries, 1) * len(study.task.classes) / PER_TABLE))


def same_rows(a: Array, b: Array) -> bool:
    return bool(np.count_nonzero(a & b) > SAME * np.count_nonzero(a | b))
