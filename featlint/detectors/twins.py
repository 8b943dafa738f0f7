"""Which of a family of twins to keep, confirmed by refits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from featlint.core.facts import MEASURES, TWINS, Family, Measure, Pair, families_among
from featlint.measurements.fits import Fits, Gain
from featlint.measurements.importance import Importance
from featlint.measurements.study import Study
from featlint.stats.arrays import FEW, standardised
from featlint.stats.levels import LENIENT, PER_TABLE

REFITS = 4  # families that get a refit of their own when dropping every twin at once costs score
LARGE_LOSS, HUGE_LOSS = 0.05, 0.2
NOTICEABLE = 0.005  # of the target; two refits of a good model differ by less through chance alone
AS_STRONG = 0.8  # a twin at 0.9 keeps about this share of the other's R²
CHANCE = 10  # over the rows: the R² that noise can give
NUDGE, MOST_BANDS = 1e-6, 100
NEAR_COPY = 0.99
MOST_SIGNS = 12  # members whose coefficients are compared


@dataclass(frozen=True)
class Trial:
    keep: list[str]
    gain: Gain | None  # of the whole family over `keep`; None if it had no refit

    @property
    def needed(self) -> bool:
        return self.gain is not None and _costly(self.gain)


def strengths(study: Study, pairs: Sequence[Pair]) -> dict[str, float]:
    """What ranks twins: how well each predicts alone. But a column goes before a coarser copy of
    it, and a hub before the spokes that it can replace, unless it predicts clearly worse."""
    names = dict.fromkeys(name for pair in pairs for name in pair.features)
    alone = {name: study.strength(study.index[name]) for name in names}
    twins: dict[str, set[str]] = {name: set() for name in names}
    for a, b in (pair.features for pair in pairs if abs(pair.value) > TWINS):
        twins[a].add(b)
        twins[b].add(a)

    def rank(name: str) -> float:
        covered = twins[name] | {name}
        lesser = [
            alone[other]
            for other in twins[name]
            if _is_coarser(study, other, name) or twins[other] | {other} < covered
        ]
        best = max(lesser, default=-np.inf)
        rival = alone[name] >= AS_STRONG * best - CHANCE / len(study.rows)
        return max(alone[name], round(best + NUDGE * len(covered), 6)) if rival else alone[name]

    return {name: rank(name) for name in names}


def _is_coarser(study: Study, name: str, than: str) -> bool:
    """As bands are of an age. A category with a few rows in each level is no better for that."""
    coarse, fine = (study.columns[study.index[each]] for each in (name, than))
    usable = fine.ordered or fine.distinct * FEW <= fine.present
    complete = fine.present >= coarse.present
    return usable and complete and coarse.distinct <= min(fine.distinct / 2, MOST_BANDS)


def twin_families(
    study: Study,
    names: Sequence[str],
    threshold: float = TWINS,
    measures: Sequence[Measure] = MEASURES,
) -> list[Family]:
    pairs = study.pairs(threshold, measures)
    families = families_among(names, pairs, strengths(study, pairs))
    return [replace(family, pinned=study.pinned) for family in families]


def trials(
    study: Study,
    fits: Fits,
    names: Sequence[str],
    ranked: Sequence[Family],
    importance: Mapping[str, Importance] | None = None,
) -> list[Trial]:
    """Refits of the model on `names`, without the spare members of these families."""
    columns = set(study.varied(names))
    families = [_reranked(study, each, importance) if importance else each for each in ranked]

    def worth(chosen: Iterable[Family]) -> Gain:
        spare = study.indices(name for family in chosen for name in family.drop)
        return fits.gain(columns.difference(spare), columns)

    def alone(i: int) -> Trial:
        """The first choice of members to keep that costs nothing, or else the first of all."""
        family = families[i]
        # The weaker of a pair can be the better one beside the other features, and the spokes
        # may hold what their hub lacks.
        first, *rest = family.members
        for each in (family, replace(family, members=[*rest, first])):
            if not _costly(gain := worth([each])):
                return Trial(each.keep, gain)
        return Trial(family.keep, worth([family]))

    found: dict[int, Trial] = {}
    rest = sorted(range(len(families)), key=lambda i: -_promise(study, families[i]))
    while rest and len(found) < REFITS and _costly(worth(families[i] for i in rest)):
        i = rest.pop(0)
        found[i] = alone(i)
    gain = worth(families[i] for i in rest) if rest else None
    found |= {
        i: Trial(families[i].keep, None if gain is None or _costly(gain) else gain) for i in rest
    }
    return [found[i] for i in range(len(families))]


def signs_flip(study: Study, family: Family) -> bool:
    """Whether a linear model's coefficients for the family change sign between folds."""
    columns = [j for j in study.indices(family.members[:MOST_SIGNS]) if study.columns[j].ordered]
    if len(columns) < 2 or min(study.relevance[j].p for j in columns) > PER_TABLE:
        return False
    z, y = standardised(study.rows.x[:, columns]), standardised(study.indicators[:, -1])
    fits = [np.linalg.lstsq(z[rows], y[rows], rcond=1e-8)[0] for rows in study.folds.fitted]
    return bool(np.ptp(np.sign(fits), axis=0).max() == 2)


def _costly(gain: Gain) -> bool:
    """A large loss need not be proven: it is the advice to drop that needs the proof."""
    large = gain.loss.mean >= LARGE_LOSS and gain.loss.p < LENIENT
    return (gain.real or large) and (gain.explained >= NOTICEABLE or gain.loss.mean >= HUGE_LOSS)


def _reranked(study: Study, family: Family, importance: Mapping[str, Importance]) -> Family:
    """Put first a member that the model leans on twice as much as on the best lone predictor.

    Between near copies the model's preference is luck, so they keep their order.
    """
    first = family.members[0]
    top = max(family.members, key=lambda name: importance[name].loss.mean)
    close = any({first, top} == set(p.features) and abs(p.value) > NEAR_COPY for p in family.pairs)
    close |= _is_coarser(study, top, first)
    if close or not importance[top].loss.estimate.low > 2 * max(importance[first].loss.mean, 0):
        return family
    other = replace(family, members=sorted(family.members, key=lambda name: name != top))
    return family if len(other.keep) > len(family.keep) else other


def _promise(study: Study, family: Family) -> float:
    """How much the members to drop might add: their signal, times how much they differ."""
    signal = max(study.relevance[j].explained for j in study.indices(family.members))
    return (signal + 0.01) * (1 - family.pairs[-1].value ** 2)
