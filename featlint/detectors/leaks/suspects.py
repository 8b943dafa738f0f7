"""Regions of single columns that hold one class. Whether that is a leak is judged later."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featlint.measurements.bins import Binned, binned
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW
from featlint.stats.contingency import crosstab
from featlint.stats.levels import PER_TABLE
from featlint.stats.regions import Region, search

REGIONS_A_TRY, KEPT = 20, 3  # about as many as a search of one column weighs, and the best of them
STATUSES = 20  # a category with more levels may be an entity's key
STRAYS, NEAR = 0.005, 0.1  # of the rows outside a range: those past its edge; those next to it
SAME = 0.9  # the share of their rows that two regions with one cause have in common


@dataclass(frozen=True)
class Stratum:
    key: Binned  # it has no name if it is the row's time or group
    rows: Array  # flags the training rows


@dataclass(frozen=True)
class Suspect:
    columns: tuple[int, ...]
    region: Region
    subject: Binned  # the column, or the number made from two columns
    counts: Array  # of the subject, by bin and class
    signs: tuple[int, ...] = ()  # of a comparison: those of a − b in the region
    operator: str = ""  # of a combination
    stratum: Stratum | None = None  # the only rows in which the region holds
    spelling: bool = False  # the subject is how the column's cells are spelt

    @cached_property
    def mask(self) -> Array:
        return self.region.bins[self.subject.codes]

    @property
    def is_a_mark(self) -> bool:
        """Whether a cell is filled, or off its default: what a later process leaves behind."""
        sizes, inside = self.counts[:-1].sum(axis=1), self.region.bins[:-1]
        one_value = sizes[inside].max(initial=0) >= SAME * self.region.rows
        plain = self.region.shape != "range" or one_value or np.count_nonzero(sizes[~inside]) == 1
        return bool(plain) and not (self.signs or self.operator or self.stratum)

    @property
    def may_be_a_rule(self) -> bool:
        """Whether an honest process could make it: a cut-off on an amount that decides some rows,
        the entities of a key, or a pattern that holds in one stratum."""
        if self.stratum:
            return self.subject.distinct > self.counts.shape[1] + 1
        if self.region.complete or len(self.columns) > 1 or self.signs:
            return False
        chosen = np.count_nonzero(self.region.bins[:-1] & (self.counts[:-1].sum(axis=1) > 0))
        is_a_key = self.region.shape == "levels" and self.subject.distinct > STATUSES and chosen > 1
        is_an_amount = self.subject.column.kind == "number" and not self.is_a_mark
        return bool(is_a_key) or (is_an_amount and not self._ends_the_usual_values)

    @property
    def _ends_the_usual_values(self) -> bool:
        """Whether rows thin out abruptly at the region's edge. At a rule's cut-off their density is
        smooth (McCrary, 2008); a later write puts them where no value was before."""
        default = self.subject.codes == self.subject.counts.argmax()
        x = np.where(default & ~self.mask, np.nan, self.subject.values)
        inside, outside = x[self.mask], x[~self.mask & ~np.isnan(x)]
        if min(len(inside), len(outside)) < FEW:
            return False
        sign = np.sign(np.median(inside) - np.median(outside))
        ordered = np.sort(sign * outside)
        edge = ordered[int(len(ordered) * (1 - STRAYS))]
        width = edge - ordered[int(len(ordered) * (1 - STRAYS - NEAR))]
        before, near, past = np.histogram(sign * x, edge + width * np.arange(-2, 2))[0]
        return bool(width > 0 and near >= 10 * FEW and near >= before / 1.5 and past <= near / 2)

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


def pure_spellings(study: Study, columns: Sequence[int]) -> Iterator[Suspect]:
    """A stray space, an infinity or a word for missing that marks one class."""
    for j in set(columns).intersection(study.dataset.hidden):
        subject = binned(*study.dataset.hidden[j])
        counts = crosstab(subject.codes, subject.scale.size, study.rows.y, len(study.task.classes))
        for region in search(counts, False, critical_ratio(study, len(columns)))[:1]:
            yield Suspect((j,), region, subject, counts, spelling=True)


def critical_ratio(study: Study, tries: int) -> float:
    """The log-likelihood ratio that luck seldom reaches in this many searches (Bonferroni)."""
    return float(np.log(REGIONS_A_TRY * max(tries, 1) * len(study.task.classes) / PER_TABLE))


def same_rows(a: Array, b: Array) -> bool:
    return bool(np.count_nonzero(a & b) > SAME * np.count_nonzero(a | b))
