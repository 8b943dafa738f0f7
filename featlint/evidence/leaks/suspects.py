"""Pure regions of single columns, put into words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featlint.core.text import listed
from featlint.data.dataset import Array
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.bins import FEW, Binned
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks import regions
from featlint.evidence.leaks.regions import Region

CHANCE = 0.001  # of one pure region by luck in a whole table


@dataclass(frozen=True)
class Suspect:
    columns: tuple[int, ...]
    mechanism: str
    region: Region
    subject: Binned  # the column, or the number made from two columns
    counts: Array  # of the subject, by bin and class
    where: str  # such as "`boat` is filled"
    vaguely: str  # the same with no data value

    @cached_property
    def mask(self) -> Array:
        return self.region.bins[self.subject.codes]


def same(a: Array, b: Array) -> bool:
    """Whether two masks mark nearly the same rows."""
    return bool(np.count_nonzero(a & b) > 0.9 * np.count_nonzero(a | b))


def bar(study: Study, tries: int) -> float:
    """The surprise that luck reaches with probability CHANCE, at about 20 regions a try."""
    return float(np.log(20 * max(tries, 1) * len(study.target.classes) / CHANCE))


def find(study: Study, counts: Sequence[Array], columns: Sequence[int]) -> list[Suspect]:
    least = bar(study, len(columns))
    return [
        Suspect(
            (j,), _mechanism(region), region, column, counts[j], *_words(column, counts[j], region)
        )
        for j, column in ((j, study.columns[j]) for j in columns)
        for region in regions.find(counts[j], column.ordered, least)[:3]
    ]


def _mechanism(region: Region) -> str:
    return "threshold" if region.complete and region.shape == "stretch" else "region"


def _words(column: Binned, counts: Array, region: Region) -> tuple[str, str]:
    exact, vague = _condition(column, counts.sum(axis=1), region)
    return f"`{column.name}` {exact}", f"`{column.name}` {vague}"


def _condition(column: Binned, sizes: Array, region: Region) -> tuple[str, str]:
    if region.shape in ("missing", "present"):
        words = "is missing" if region.shape == "missing" else "is filled"
        return words, words
    inside, outside = (
        np.flatnonzero(part[:-1] & (sizes[:-1] > 0)) for part in (region.bins, ~region.bins)
    )
    if region.shape == "stretch" and len(inside) > 1:
        return stretch(column, inside, outside), "is in one range of its values"
    vague = "has one value" if len(inside) == 1 else "has certain values"
    negated = region.shape == "unusual" and len(outside) == 1 < len(inside)
    shown = (outside if negated else inside).tolist()
    if sizes[shown].min() < FEW or not all(_nameable(column, each) for each in shown):
        return "has a rare value", vague
    names = [_value(column, each) for each in shown]
    words = (
        listed(names, 4).replace("` and ", "` or ") if not column.ordered else " or ".join(names)
    )
    return f"is {'not ' if negated else ''}{words}", vague


def stretch(column: Binned, inside: Array, outside: Array) -> str:
    """Words for a run of bins, by the cut values just outside or on its edges."""
    cuts, is_date = column.scale.cuts, column.column.kind == "date"
    assert cuts is not None
    below, above = outside[outside < inside[0]], outside[outside > inside[-1]]

    def edge(place: int) -> str:
        """A cut is one row's value, so it is blurred unless many rows share it."""
        at = int(np.clip(place, 0, len(cuts) - 1))
        if is_date or cuts[at] == 0 or column.counts[2 * at + 1] >= FEW:
            return pictures.value(cuts[at], is_date, 15)
        return f"about {pictures.value(cuts[at], digits=3)}"

    if len(below) and len(above):
        return f"is between {edge((inside[0] - 1) // 2)} and {edge(inside[-1] // 2)}"
    if len(below):
        return f"is {'after' if is_date else 'above'} {edge(below[-1] // 2)}"
    return f"is {'no later than' if is_date else 'at most'} {edge(inside[-1] // 2)}"


def _nameable(column: Binned, place: int) -> bool:
    return place % 2 == 1 if column.ordered else place < len(column.column.levels)


def _value(column: Binned, place: int) -> str:
    if column.scale.cuts is None:
        return column.column.levels[place]
    return pictures.value(column.scale.cuts[place // 2], column.column.kind == "date", 15)
