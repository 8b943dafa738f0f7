"""A column that is the target under another name: relabelled, transformed or pasted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.measurements.bins import MANY_DISTINCT, binned
from featlint.measurements.folds import MIN_ROWS
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, correlation

CLOSE = 0.995  # the agreement, or the rank correlation, that no honest measurement reaches
MINORITY_ERRORS = 0.02  # of the smaller classes, since a constant agrees with a rare target
RELATED, SLOW = 0.8, 0.9  # correlations: of a near copy; of a slow series with its own past
SAME_RANK, ALIGNED = 0.015, 0.9  # ranks this close in this share of rows also make a copy
FUNCTION_NATS, FUNCTION_SCATTER = 0.8, 0.01  # between neighbours in the target's order
OFTEN = 0.1  # a baseline equals the target in each series' first row, so fewer rows are a question
PASTED, OVER_CHANCE = 0.02, 10  # the least share of equal rows, and how far above chance


@dataclass(frozen=True)
class Relabelled:
    rows: int
    share: float  # in which its value gives the class


@dataclass(frozen=True)
class Transformed:
    rows: int
    spearman: float


@dataclass(frozen=True)
class Folded:
    """A function of the target that is not monotone, such as the distance from a goal."""


@dataclass(frozen=True)
class Pasted:
    rows: int  # in which it equals the target
    by_chance: int


def copies_of_the_target(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    tests = (_relabelled,) if study.task.classes else (_transformed, _folded, _pasted)
    for j in columns:
        if found := next(filter(None, (test(study, j) for test in tests)), None):
            yield Leak(
                features=[study.names[j]], mechanism="copy", proof=found[0], certain=found[1]
            )


def _relabelled(study: Study, j: int) -> tuple[Relabelled, bool] | None:
    if not 2 <= study.columns[j].distinct <= len(study.task.classes) + 1:
        return None
    counts = study.counts.by_bin[j][:-1]
    rows, wrong = int(counts.sum()), int(counts.sum() - counts.max(axis=1).sum())
    minority = rows - counts.sum(axis=0).max()
    if (
        minority < FEW
        or rows < MIN_ROWS
        or wrong > min((1 - CLOSE) * rows, MINORITY_ERRORS * minority)
    ):
        return None
    return Relabelled(rows, 1 - wrong / rows), True


def _transformed(study: Study, j: int) -> tuple[Transformed, bool] | None:
    column, seen = study.columns[j], study.relevance[j]
    if column.present < MIN_ROWS or not abs(seen.spearman) > RELATED:
        return None
    rows = np.flatnonzero(~np.isnan(column.values))
    ranks, target = column.ranks[rows], binned(study.outcome.column, study.rows.y[rows]).ranks
    rho = correlation(ranks, target)
    # Ties in the target hold rank correlation down, and so do a few mistyped rows.
    aligned = np.mean(np.abs(ranks - (target if rho > 0 else 1 - target)) <= SAME_RANK) >= ALIGNED
    closeness = max(abs(rho), abs(seen.pearson) if abs(rho) > 1 - 10 * (1 - CLOSE) else 0)
    if closeness < CLOSE and not (aligned and column.distinct > MIN_ROWS):
        return None
    return Transformed(len(rows), rho), not _is_a_lag(study, rows, column.values)


def _is_a_lag(study: Study, rows: Array, x: Array) -> bool:
    """Yesterday's price follows today's level, and not the direction of its moves."""
    data = study.rows
    keys = [key[rows] for key in (data.time, data.group) if key is not None]
    rows = rows[np.lexsort(keys)] if keys else rows
    x, y = x[rows], data.y[rows]
    dx, dy = (np.sign(np.diff(each))[np.diff(y) != 0] for each in (x, y))
    sorted_by_target = abs(dy.mean()) > RELATED  # which says nothing of time
    return (
        not sorted_by_target
        and abs(np.mean(dx == dy) - 0.5) < 0.35
        and correlation(y[1:], y[:-1]) > SLOW
    )


def _folded(study: Study, j: int) -> tuple[Folded, bool] | None:
    column, seen = study.columns[j], study.relevance[j]
    if (
        column.distinct <= MANY_DISTINCT
        or seen.information < FUNCTION_NATS
        or not abs(seen.spearman) <= SLOW
    ):
        return None
    ranks = column.ranks[study.by_target]
    ranks = ranks[~np.isnan(ranks)]
    return (
        (Folded(), True)
        if np.square(np.diff(ranks)).mean() <= FUNCTION_SCATTER * ranks.var()
        else None
    )


def _pasted(study: Study, j: int) -> tuple[Pasted, bool] | None:
    """The target itself on some rows, as when missing values were filled from it."""
    column, y, outcome = study.columns[j], study.rows.y, study.outcome
    if not column.ordered or outcome.distinct <= MANY_DISTINCT:
        return None
    ordinary = outcome.codes != outcome.counts.argmax()
    equal = (column.values == y) & ordinary
    by_chance = int(np.count_nonzero((column.values == np.roll(y, len(y) // 3)) & ordinary))
    if equal.sum() < max(MIN_ROWS, OVER_CHANCE * by_chance, PASTED * column.present):
        return None
    rest = ~equal & ordinary
    one_step_off = np.abs(column.values[rest] - y[rest]) <= np.diff(np.unique(y)).min() * 1.5
    if equal.sum() < OVER_CHANCE / 2 * one_step_off.sum():
        return None
    # Last month's rent also equals this month's, and is close to it where it does not.
    steady = correlation(column.ranks[rest], outcome.ranks[rest]) > RELATED
    return Pasted(int(equal.sum()), by_chance), not steady and equal.mean() >= OFTEN
