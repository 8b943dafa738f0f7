"""Refits that confirm which twins can go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.charts import Chart
from featlint.evidence.effects.importance import Importance
from featlint.evidence.facts import Family
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.fits import Fits, Gain
from featlint.evidence.groundwork.stats import standardised
from featlint.evidence.groundwork.study import Study

REFITS = 4  # families that get a refit of their own when dropping every twin at once costs score


def costly(gain: Gain) -> bool:
    """A large loss need not be proven: it is the advice to drop that needs the proof."""
    return gain.real or (gain.share >= 0.05 and gain.loss.p < 0.1)


@dataclass(frozen=True)
class Trial:
    keep: list[str]
    gain: Gain | None  # of the whole family over `keep`; None if it had no refit
    flips: bool  # whether a linear model's signs for the family change between folds
    picture: Chart | None  # of the closest pair

    @property
    def needed(self) -> bool:
        return self.gain is not None and costly(self.gain)


def _reranked(family: Family, importance: Mapping[str, Importance]) -> Family:
    """Put first a member that the model leans on far more than on the best lone predictor.

    Between near copies the model's preference is luck, so they keep their order.
    """
    first = family.members[0]
    top = max(family.members, key=lambda name: importance[name].loss.mean)
    close = any({first, top} == set(p.features) and abs(p.value) > 0.99 for p in family.pairs)
    if close or importance[top].loss.estimate.low <= 2 * max(importance[first].loss.mean, 0):
        return family
    return Family(sorted(family.members, key=lambda name: name != top), family.pairs)


def trials(
    study: Study,
    fits: Fits,
    names: Sequence[str],
    ranked: Sequence[Family],
    importance: Mapping[str, Importance] | None = None,
) -> list[Trial]:
    """Refits of the model on `names`, without the spare members of these families."""
    columns = set(study.places(names)).intersection(study.varying)
    families = [_reranked(each, importance) if importance else each for each in ranked]

    def worth(names: Sequence[str]) -> Gain:
        return fits.gain(columns - set(study.places(names)), columns)

    def spare(chosen: Sequence[Family]) -> Gain:
        return worth([name for family in chosen for name in family.drop])

    def alone(i: int) -> tuple[list[str], Gain]:
        """The first choice of members to keep that costs nothing, or else the first of all."""
        family, pair = families[i], len(families[i].members) == 2
        # The weaker of a pair on its own can be the better one beside the other features.
        for each in (family, Family(family.members[::-1], family.pairs) if pair else ranked[i]):
            if not costly(gain := spare([each])):
                return each.keep, gain
        return family.keep, spare([family])

    found: dict[int, tuple[list[str], Gain | None]] = {}
    rest = list(range(len(families)))
    if families and costly(spare(families)):
        rest.sort(key=lambda i: -_hint(study, families[i]))
        while rest and len(found) < REFITS and costly(spare([families[i] for i in rest])):
            i = rest.pop(0)
            found[i] = alone(i)
    gain = spare([families[i] for i in rest]) if rest else None
    found |= {i: (families[i].keep, None if gain is None or costly(gain) else gain) for i in rest}
    return [
        Trial(*found[i], _flips(study, family), _picture(study, family))
        for i, family in enumerate(families)
    ]


def _picture(study: Study, family: Family) -> Chart | None:
    pair = (study.columns[j] for j in study.places(family.pairs[0].features))
    a, b = sorted(pair, key=lambda column: column.column.kind == "number")
    if b.column.kind != "number":
        return None
    rows, title = np.flatnonzero(~np.isnan(b.values)), "One follows the other"
    return pictures.response(a, b.values[rows], f"Mean {b.name}", title, rows=rows)


def _hint(study: Study, family: Family) -> float:
    """How much the members to drop might add: their signal, times how much they differ."""
    signal = max(study.relevance[j].explained for j in study.places(family.members))
    return (signal + 0.01) * (1 - family.pairs[-1].value ** 2)


def _flips(study: Study, family: Family) -> bool:
    columns = [j for j in study.places(family.members[:12]) if study.columns[j].ordered]
    if len(columns) < 2 or min(study.relevance[j].p for j in columns) > 1e-4:
        return False
    z, y = standardised(study.rows.x[:, columns]), standardised(study.signal[:, -1])
    fits = [np.linalg.lstsq(z[rows], y[rows], rcond=1e-8)[0] for rows in study.folds.fitted]
    return bool(np.ptp(np.sign(fits), axis=0).max() == 2)
