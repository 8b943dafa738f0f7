"""A total and its parts: columns that never exceed a numeric target, or that it never exceeds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from featlint.core.facts import Leak
from featlint.measurements.bins import MANY_DISTINCT
from featlint.measurements.folds import MIN_ROWS
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import subsample
from featlint.stats.levels import PER_COLUMN

ROWS, MOST_PARTS = 5000, 100
STRAYS = 0.002  # the share of rows that may break the bound, as typing errors
BY_CHANCE = 0.1  # the share of rows that must break it when paired with another row's target
RELATED = 0.7  # the rank correlation of a part that is worth a question
WEIGHTS = (0.7, 1.6)  # a missing term's weight goes to those that resemble it
LEAST_TERMS, LEFT = 3, 0.35  # the missing term's spread, as a share of the target's


@dataclass(frozen=True)
class NearSum:
    explained: float  # of the target's variance, by the plain sum


@dataclass(frozen=True)
class Bound:
    part: bool  # False if the target is the part
    by_chance: float


def sums_with_a_missing_term(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    """A plain sum of amounts that the target never falls short of, and exceeds by little."""
    rows = subsample(len(study.rows), ROWS)
    y, parts = study.rows.y[rows], _amounts(study, columns)
    parts = [j for j in parts if _exceeds(study.rows.x[rows, j], y) <= STRAYS][:MOST_PARTS]
    if len(parts) < LEAST_TERMS:
        return
    x = np.nan_to_num(study.rows.x[np.ix_(rows, np.array(parts))])
    weights = nnls(x - x.mean(axis=0), y - y.mean(), maxiter=100 * len(parts))[0]
    terms = np.flatnonzero((weights > WEIGHTS[0]) & (weights < WEIGHTS[1]))
    left = y - x[:, terms].sum(axis=1)
    if (
        len(terms) >= LEAST_TERMS
        and np.mean(left < -1e-6 * y.std()) <= STRAYS
        and left.std() <= LEFT * y.std()
        and left.mean() <= 2 * x[:, terms].mean(axis=0).max()
    ):
        names = study.named(sorted(parts[k] for k in terms))
        yield Leak(features=names, mechanism="formula", proof=NearSum(1 - left.var() / y.var()))


def bounds(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    """A question, since a list price also bounds the price paid."""
    y = study.rows.y
    others = y[np.random.default_rng(0).permutation(len(y))]
    for j in (j for j in _amounts(study, columns) if study.relevance[j].spearman > RELATED):
        for sign in (1, -1):
            x = sign * study.columns[j].values
            if (
                _exceeds(x, sign * y) <= STRAYS
                and (chance := _exceeds(x, sign * others)) >= BY_CHANCE
            ):
                proof = Bound(sign == 1, chance)
                yield Leak(features=[study.names[j]], mechanism="part", certain=False, proof=proof)


def _amounts(study: Study, columns: Sequence[int]) -> list[int]:
    """Numbers that are never negative and rise with such a target, the closest first."""
    if study.task.classes or study.rows.y.min() < 0 or study.outcome.distinct <= MANY_DISTINCT / 2:
        return []
    seen, known = study.relevance, study.columns
    found = [
        j
        for j in columns
        if known[j].column.kind == "number"
        and known[j].present >= MIN_ROWS
        and seen[j].p < PER_COLUMN
        and seen[j].spearman > 0
        and np.nanmin(known[j].values) >= 0
    ]
    return sorted(found, key=lambda j: -seen[j].spearman)


def _exceeds(x: Array, y: Array) -> float:
    """The share of the filled rows."""
    return float(np.sum(x > y + 1e-9 * np.abs(y)) / np.sum(~np.isnan(x)).clip(1))
