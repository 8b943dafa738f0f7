"""A column that was cut from the target: a tier, a flag past a limit, or a coarser label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.measurements.bins import MANY_DISTINCT, Binned
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW
from featlint.stats.contingency import crosstab
from featlint.stats.levels import PER_COLUMN
from featlint.stats.regions import search

ERRORS = 0.01  # of the rows that could have gone wrong
MOST_COARSER = 2  # more columns than this that follow from the class are traits of the classes
WIDE = 0.3  # the share of rows that must lie before a limit
LIMIT_NATS = 40
NEAR, ABRUPT = 0.1, 0.7  # the first rows past a limit; their rate, as a share of the rate past it


@dataclass(frozen=True)
class Bands:
    """Each level holds its own classes, or its own range of the target."""

    by_missing: bool  # the levels are whether it is filled


@dataclass(frozen=True)
class PastLimit:
    marked: Array  # the rows in which it lacks its commonest value
    filled: bool  # that value is "missing"
    above: bool
    limit: float


def cut_from_the_target(study: Study, columns: Sequence[int]) -> list[Leak]:
    related = [study.columns[j] for j in columns if study.relevance[j].p < PER_COLUMN]
    if study.task.classes:
        found = [_leak(each) for each in related if _is_coarser(study, each)]
        return found if len(found) <= MOST_COARSER else []
    leaks = (
        _leak(each) if _is_tiers(study, each) else _past_a_limit(study, each) for each in related
    )
    return list(filter(None, leaks))


def _leak(column: Binned) -> Leak:
    return Leak(
        features=[column.name], mechanism="bands", proof=Bands(column.distinct > MANY_DISTINCT)
    )


def _levels(column: Binned) -> Array:
    """Its values if they are few, or else whether it is filled."""
    return column.codes if column.distinct <= MANY_DISTINCT else np.isnan(column.values).astype(int)


def _is_coarser(study: Study, column: Binned) -> bool:
    """Each class lies in one level. A level that holds a single class is judged as a region."""
    level = _levels(column)
    table = crosstab(level, level.max() + 1, study.rows.y, len(study.task.classes))
    spread, wrong = len(level) - table.sum(axis=1).max(), len(level) - table.max(axis=0).sum()
    shared_levels = np.count_nonzero(np.bincount(table.argmax(axis=0)) > 1)
    return bool(spread >= 10 * FEW and wrong <= ERRORS * spread and shared_levels >= 2)


def _is_tiers(study: Study, column: Binned) -> bool:
    """In the target's order its levels form almost as few runs as there are levels."""
    level, y = _levels(column)[study.by_target], study.rows.y[study.by_target]
    sizes, edges = np.bincount(level), np.flatnonzero(np.diff(level))
    by_chance, bands = len(y) - sizes @ sizes / len(y), np.count_nonzero(sizes)
    if by_chance < 2 * (FEW + bands) or len(edges) > bands + 2 * ERRORS * by_chance:
        return False
    # Honest clusters leave a gap in the target. A cut falls between rows that are side by side.
    around = y[np.minimum(edges + 2 * FEW, len(y) - 1)] - y[np.maximum(edges - 2 * FEW, 0)]
    gap = y[np.minimum(edges + 3, len(y) - 1)] - y[np.maximum(edges - 2, 0)]
    return study.outcome.distinct <= MANY_DISTINCT or bool(
        np.median(gap / np.maximum(around, 1e-300)) <= 0.5
    )


def _past_a_limit(study: Study, column: Binned) -> Leak | None:
    """Set on some rows past a limit of the target and on none before it: a region, turned round."""
    outcome, y, peak = study.outcome, study.rows.y, int(column.counts.argmax())
    marked = (column.codes != peak).astype(int)
    if outcome.distinct <= MANY_DISTINCT or marked.mean() > 0.5:
        return None
    for region in search(crosstab(outcome.codes, outcome.scale.size, marked, 2), True, LIMIT_NATS):
        inside, outside = (y[region.bins[outcome.codes] == side] for side in (True, False))
        above = inside.min() == y.min()
        # A target's floor is a class of its own, and the search for regions words that better.
        wide = region.rows >= WIDE * len(y) and np.ptp(inside) and np.unique(outside).size > FEW
        clean = region.label == 0 and region.misses <= ERRORS * region.rows * marked.mean()
        if wide and clean and (above or inside.max() == y.max()):
            filled = peak == column.scale.size - 1
            proof = PastLimit(marked, filled, above, inside.max() if above else inside.min())
            # An honest category can have a floor too, as smokers' costs do, but sets in gradually.
            past = marked[study.by_target][~region.bins[outcome.codes][study.by_target]]
            first = past[:: 1 if above else -1][: max(int(NEAR * len(past)), 3 * FEW)]
            if first.mean() >= ABRUPT * past.mean():
                return Leak(features=[column.name], mechanism="bands", certain=filled, proof=proof)
    return None
