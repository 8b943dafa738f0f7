"""Which of a family of twins to keep, confirmed by refits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import MEASURES, TWINS, Family, Measure, Pair, families_among
from featlint.measurements.fits import Fits, Gain
from featlint.measurements.importance import Importance
from featlint.measurements.study import Study
from featlint.stats.arrays import standardised
from featlint.stats.levels import LENIENT, PER_TABLE

REFITS = 4  # families that get a refit of their own when dropping every twin at once costs score
LARGE_LOSS = 0.05
NEAR_COPY = 0.99
MOST_SIGNS = 12  # members whose coefficients are compared


@dataclass(frozen=True)
class Trial:
    keep: list[str]
    gain: Gain | None  # of the whole family over `keep`; None if it had no refit

    @property
    def needed(self) -> bool:
        return self.gain is not None and _costly(self.gain)


def strengths(study: Study, pairs: Iterable[Pair]) -> dict[str, float]:
    names = dict.fromkeys(name for pair in pairs for name in pair.features)
    return {name: study.strength(study.index[name]) for name in names}


def twin_families(
    study: Study,
    names: Sequence[str],
    threshold: float = TWINS,
    measures: Sequence[Measure] = MEASURES,
) -> list[Family]:
    pairs = study.pairs(threshold, measures)
    return families_among(names, pairs, strengths(study, pairs))


def trials(
    study: Study,
    fits: Fits,
    names: Sequence[str],
    ranked: Sequence[Family],
    importance: Mapping[str, Importance] | None = None,
) -> list[Trial]:
    """Refits of the model on `names`, without the spare members of these families."""
    columns = set(study.varied(names))
    families = [_reranked(each, importance) if importance else each for each in ranked]

    def worth(chosen: Iterable[Family]) -> Gain:
        spare = study.indices(name for family in chosen for name in family.drop)
        return fits.gain(columns.difference(spare), columns)

    def alone(i: int) -> Trial:
        """The first choice of members to keep that costs nothing, or else the first of all."""
        family, pair = families[i], len(families[i].members) == 2
        # The weaker of a pair on its own can be the better one beside the other features.
        for each in (family, Family(family.members[::-1], family.pairs) if pair else ranked[i]):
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
    return gain.real or (gain.loss.mean >= LARGE_LOSS and gain.loss.p < LENIENT)


def _reranked(family: Family, importance: Mapping[str, Importance]) -> Family:
    """Put first a member that the model leans on twice as much as on the best lone predictor.

    Between near copies the model's preference is luck, so they keep their order.
    """
    first = family.members[0]
    top = max(family.members, key=lambda name: importance[name].loss.mean)
    close = any({first, top} == set(p.features) and abs(p.value) > NEAR_COPY for p in family.pairs)
    if close or not importance[top].loss.estimate.low > 2 * max(importance[first].loss.mean, 0):
        return family
    return Family(sorted(family.members, key=lambda name: name != top), family.pairs)


def _promise(study: Study, family: Family) -> float:
    """How much the members to drop might add: their signal, times how much they differ."""
    signal = max(study.relevance[j].explained for j in study.indices(family.members))
    return (signal + 0.01) * (1 - family.pairs[-1].value ** 2)
