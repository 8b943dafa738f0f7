"""Columns that were left out and carry signal: screened on residuals, then confirmed by refits."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import special

from featlint.measurements.bins import Binned, bins_for
from featlint.measurements.importance import permutation_importance
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import standardised
from featlint.stats.inference import Statistic, benjamini_hochberg
from featlint.stats.levels import ORDINARY, PER_TABLE

WORTH = 0.002  # the least share of the loss that one column must account for
REFITS = 6
RELATED = 0.5  # the association from which a column may take credit from a kept one
WILD = 0.005  # the share of residuals at each end that are pulled in


@dataclass(frozen=True)
class Lost:
    column: int
    partner: int | None = None  # set if it matters only together with this column


def lost_signal(study: Study, kept: Sequence[int], cut: Sequence[int]) -> list[Lost]:
    """Strongest first. A strong effect masks weak ones, so the screen is run again after it."""
    found: dict[int, Lost] = {}
    for _ in range(2):
        base, rest = [*kept, *found], [j for j in cut if j not in found]
        screened = _screen(study, base, rest) if rest else {}
        if not (confirmed := _confirmed(study, base, list(screened))):
            break
        found |= {j: screened[j] for j in confirmed}
    base, rest = [*kept, *found], [j for j in cut if j not in found]
    # Many weak columns can add up to a loss that none of them shows in the screen.
    if rest and study.reference.gain(base, [*kept, *cut]).real:
        seen = permutation_importance(study.reference, [*kept, *cut], [[j] for j in rest])
        weak = compress(rest, benjamini_hochberg([each.loss.p for each in seen], ORDINARY))
        found |= {j: Lost(j) for j in _confirmed(study, base, list(weak))}
    return list(found.values())


def _screen(study: Study, kept: list[int], cut: list[int]) -> dict[int, Lost]:
    rows, residual = study.folds.scored, study.reference.residuals(kept)
    if study.outcome.ordered:  # a few wild targets must not pass for signal
        residual = np.clip(residual, *np.quantile(residual, [WILD, 1 - WILD]))
    z = study.folds.dependence.whitened(standardised(residual))
    p = study.runner.each(lambda j: score_test(study.columns[j], rows, z), cut)
    passing = sorted(compress(zip(p, cut, strict=True), benjamini_hochberg(p, PER_TABLE)))
    found = {j: Lost(j) for _, j in passing}
    for each in study.pairs_predicting(residual, rows, sorted([*kept, *cut])):
        for j, other in (each.columns, each.columns[::-1]):
            if j in cut:
                found.setdefault(j, Lost(j, other))
    return found


def score_test(column: Binned, rows: Array, z: Array) -> float:
    """The best of a few score tests, with Bonferroni's correction: a trend, a bend, any shape.

    Each takes the larger of two variances: one allows for uneven noise, one for a rare class.
    """
    tests = []
    if column.ordered:
        ranks = standardised(column.ranks[rows])
        shapes = standardised(np.column_stack([ranks, ranks**2, np.isnan(column.values[rows])]))
        variance = np.maximum(np.square(shapes).T @ np.square(z), len(rows))
        tests += special.chdtrc(1, np.square(shapes.T @ z) / variance).ravel().tolist()
    for most in (bins_for(len(rows), 10), bins_for(len(rows), 64)):
        bins = column.coarse(most)[rows]
        sizes = np.bincount(bins)
        for each in z.T - z.mean(axis=0)[:, None]:
            variance = np.maximum(np.bincount(bins, each**2), np.maximum(sizes, 1))
            statistic = (np.bincount(bins, each) ** 2 / variance).sum()
            tests.append(special.chdtrc(max(np.count_nonzero(sizes) - 1, 1), statistic))
    return float(min(min(tests) * len(tests), 1))


def _confirmed(study: Study, kept: list[int], screened: list[int]) -> list[int]:
    """Those that a model on held-out rows both uses and gains from."""
    fits, full = study.reference, [*kept, *screened]
    if not screened or not fits.gain(kept, full).real:
        return []
    groups: list[list[int]] = []
    for j in screened:  # twins are shuffled together, or each would cover for the other
        twins = study.association.twins([j])
        group = next((each for each in groups if each[0] in twins), None)
        group.append(j) if group else groups.append([j])
    passing = [e.columns for e in permutation_importance(fits, full, groups) if _matters(e.loss)]
    # A column can take credit from a related one and add nothing. Only a refit tells.
    related = [g for g in passing if set(study.association.partners(g[0], RELATED)) & set(kept)]
    for columns in related[::-1][:REFITS]:
        if not _matters(fits.gain(set(full) - set(columns), full).loss):
            passing.remove(columns)
            full = [j for j in full if j not in columns]
    return [j for columns in passing for j in columns]


def _matters(loss: Statistic) -> bool:
    return loss.p < ORDINARY and loss.mean >= WORTH
