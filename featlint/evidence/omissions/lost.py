"""Columns that were left out and carry signal: screened on residuals, then confirmed by refits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from featlint.core.verdicts import TWINS
from featlint.data.dataset import Array
from featlint.evidence.effects import importance
from featlint.evidence.groundwork import interactions
from featlint.evidence.groundwork.bins import Binned, bins_for
from featlint.evidence.groundwork.fits import SURE
from featlint.evidence.groundwork.stats import discoveries, standardised
from featlint.evidence.groundwork.study import Study

RATE = 0.002  # the false discovery rate of the screen
WORTH = 0.002  # the least share of the loss that one column must account for
REFITS = 6


@dataclass(frozen=True)
class Found:
    column: int
    partner: int | None  # set if it matters only together with this column


def find(study: Study, kept: Sequence[int], cut: Sequence[int]) -> list[Found]:
    """Strongest first. A strong effect masks weak ones, so the screen is run again after it."""
    found: dict[int, Found] = {}
    for _ in range(2):
        base, rest = [*kept, *found], [j for j in cut if j not in found]
        fresh = _screen(study, base, rest) if rest else {}
        fresh = {j: fresh[j] for j in _confirmed(study, base, list(fresh))}
        if not fresh:
            break
        found |= fresh
    base = [*kept, *found]
    # Many weak columns can add up to a loss that none of them shows in the screen.
    if study.reference.gain(base, [*kept, *cut]).real:
        rest = [j for j in cut if j not in found]
        seen = importance.measure(study.reference, [*kept, *cut], [[j] for j in rest])
        passing = discoveries(np.array([each.loss.p for each in seen]), 0.05)
        weak = [j for j, passed in zip(rest, passing, strict=True) if passed]
        found |= {j: Found(j, None) for j in _confirmed(study, base, weak)}
    return list(found.values())


def _screen(study: Study, kept: list[int], cut: list[int]) -> dict[int, Found]:
    rows, residual = study.folds.scored, study.residuals(kept)
    if study.outcome.ordered:  # a few wild targets must not pass for signal
        residual = np.clip(residual, *np.quantile(residual, [0.005, 0.995]))
    z = standardised(residual)
    p = np.array(study.runner.each(lambda j: _p(study.columns[j], rows, z), cut))
    passing = np.flatnonzero(discoveries(p, RATE))
    found = {cut[i]: Found(cut[i], None) for i in passing[np.argsort(p[passing], kind="stable")]}
    pairs = interactions.screen(study.columns, sorted([*kept, *cut]), rows, residual, study.runner)
    for each in pairs:
        for j, other in (each.columns, each.columns[::-1]):
            if j in cut:
                found.setdefault(j, Found(j, other))
    return found


def _p(column: Binned, rows: Array, z: Array) -> float:
    """The best of a few score tests, corrected for their number: a trend, a bend, any shape."""
    tests = []
    if column.ordered:
        ranks = standardised(column.ranks[rows])
        shapes = standardised(np.column_stack([ranks, ranks**2, np.isnan(column.values[rows])]))
        # The larger of two variances, as in the screen for interactions.
        variance = np.maximum(np.square(shapes).T @ np.square(z), len(rows))
        tests += special.chdtrc(1, np.square(shapes.T @ z) / variance).ravel().tolist()
    for most in (bins_for(len(rows), 10), bins_for(len(rows), 64)):
        places = column.coarse(most)[rows]
        sizes = np.bincount(places)
        for each in z.T:
            variance = np.maximum(np.bincount(places, each**2), np.maximum(sizes, 1))
            statistic = (np.bincount(places, each) ** 2 / variance).sum()
            tests.append(special.chdtrc(max(np.count_nonzero(sizes) - 1, 1), statistic))
    return float(min(min(tests) * len(tests), 1))


def _confirmed(study: Study, kept: list[int], screened: list[int]) -> list[int]:
    """Those that a model on held-out rows both uses and gains from."""
    fits, full = study.reference, [*kept, *screened]
    if not screened or not fits.gain(kept, full).real:
        return []
    groups: list[list[int]] = []
    for j in screened:  # twins are shuffled together, or each would cover for the other
        twins = study.association.partners(j, TWINS)
        group = next((each for each in groups if each[0] in twins), None)
        group.append(j) if group else groups.append([j])
    seen = importance.measure(fits, full, groups)
    passing = [list(e.columns) for e in seen if e.loss.p < 5 * SURE and e.share >= WORTH]
    # A column can take credit from a related one and add nothing. Only a refit tells.
    related = [g for g in passing if set(study.association.partners(g[0], 0.5)) & set(kept)]
    for group in related[::-1][:REFITS]:
        gain = fits.gain(set(full) - set(group), full)
        if gain.loss.p > 5 * SURE or gain.share < WORTH:
            passing.remove(group)
            full = [j for j in full if j not in group]
    return [j for group in passing for j in group]
