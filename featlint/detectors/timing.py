"""Which features to ask about next, so that the score rests on confirmed ones alone."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from featlint.core.facts import Facts
from featlint.core.names import stems
from featlint.measurements.fits import MATERIAL, Gain
from featlint.measurements.importance import Importance
from featlint.measurements.metric import Metric
from featlint.measurements.study import Study
from featlint.stats.levels import LENIENT, PER_TABLE

Why = Literal["doubted", "neighbour", "important"]  # the most suspicious first
WHYS: tuple[Why, ...] = ("doubted", "neighbour", "important")
REACH = 2  # columns on each side of a late one
POINTS = 0.005  # of a metric whose best is 1; an error has `MATERIAL` of its size instead
SHUFFLING = 2  # a shuffle costs twice what a refit without the column does (Gregorutti, 2017)
LONGEST = 8  # neighbours in one block, unless their names tie them


@dataclass(frozen=True)
class Block:
    """Features that a person can answer for at once."""

    features: list[str]  # in the table's order
    why: Why
    worth: float  # the fall in the metric when they are shuffled, one family of twins at a time
    pattern: str | None  # such as `r_*`, if that matches them and no other column


def tolerance(gain: Gain, metric: Metric) -> float:
    """The least gap in the metric that a reviewer would mind."""
    return POINTS if metric.best else MATERIAL * abs(gain.after.mean)


def differs(gain: Gain, metric: Metric) -> bool:
    """It is the signed score that needs the proof, so a doubtful gap counts."""
    sure = gain.loss.p < LENIENT or gain.change.low > 0
    return sure and gain.change.mean >= tolerance(gain, metric)


def next_blocks(
    study: Study,
    facts: Facts,
    families: Sequence[Importance],
    importance: Mapping[str, Importance],
    confirmed: Collection[str],
    late: Collection[str],
    least: float,
) -> list[Block]:
    """`families` has the importance of each family of twins and of each other clean feature."""
    open_ = set(study.named(study.varied(facts.unaccused))).difference(confirmed)
    asked: dict[str, Why] = dict.fromkeys(
        _carriers(study, families, importance, open_, least), "important"
    )
    asked |= dict.fromkeys(open_.intersection(_neighbours(study, late, facts.doubted)), "neighbour")
    asked |= dict.fromkeys(open_ & facts.doubted, "doubted")
    if not asked:  # they matter only together
        ranked = sorted(open_, key=lambda name: study.relevance[study.index[name]].p)
        asked = dict.fromkeys(ranked[: max(len(ranked) // 2, 1)], "important")
    blocks = [
        Block(
            names,
            min((asked[name] for name in names), key=WHYS.index),
            sum({e.columns: e.score.mean for e in map(importance.get, names) if e}.values()),
            pattern,
        )
        for names, pattern in _grouped(study.dataset.header, asked)
    ]
    return sorted(blocks, key=lambda block: (WHYS.index(block.why), -block.worth))


def _carriers(
    study: Study,
    families: Sequence[Importance],
    alone: Mapping[str, Importance],
    open_: set[str],
    least: float,
) -> list[str]:
    """The fewest, by importance, that leave the rest with under `least`. A twin stands for all."""
    found = []
    for each in (each for each in families if each.loss.p < LENIENT):
        members = study.named(each.columns)
        if names := [name for name in members if name in open_]:
            best = max(names, key=lambda name: alone[name].loss.mean)
            worth = each if len(names) == len(members) else alone[best]
            found.append((max(worth.score.mean, 0), best))
    found.sort(reverse=True)
    left = np.cumsum([worth for worth, _ in reversed(found)])[::-1]
    return [name for (_, name), rest in zip(found, left, strict=True) if rest >= SHUFFLING * least]


def _neighbours(study: Study, late: Collection[str], doubted: Collection[str]) -> Iterator[str]:
    """Tables list columns in the order in which they are filled in."""
    header = [name for name in study.dataset.header if name != study.task.target]
    suspect = {*late, *doubted}
    threes = zip(header, header[1:], header[2:], strict=False)
    yield from (name for a, name, b in threes if {a, b} <= suspect and (a in late or b in late))
    for at in (at for at, name in enumerate(header) if name in late):
        for name in header[max(at - REACH, 0) : at + REACH + 1]:
            if name in study.index and study.relevance[study.index[name]].p < PER_TABLE:
                yield name


def _grouped(
    header: Sequence[str], asked: Mapping[str, Why]
) -> Iterator[tuple[list[str], str | None]]:
    """By the stem of their names, which also joins one-hot columns; then runs of neighbours."""
    stem, by_stem = stems(header), dict[str, list[str]]()
    for name in (name for name in header if name in asked and name in stem):
        by_stem.setdefault(stem[name], []).append(name)
    rest = dict(asked)
    for names in by_stem.values():
        if len(names) > 1:
            start = names[0][: len(stem[names[0]]) + 1]  # with its separator
            whole = names == [name for name in header if name.startswith(start)]
            yield names, f"{start}*" if whole else None
            rest = {name: why for name, why in rest.items() if name not in names}
    for why, run in groupby(header, rest.get):
        names = list(run) if why else []
        yield from ((names[at : at + LONGEST], None) for at in range(0, len(names), LONGEST))
