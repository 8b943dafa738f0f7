"""The proof, by nested cross-validation: each outer fold is scored with the list that the method
chooses without it. The outer folds are training rows; the test rows take no part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import Struct, structs

from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.data.dataset import Array
from featlint.data.partition import Whole
from featlint.evidence.groundwork.fits import Fits, Fitter
from featlint.evidence.groundwork.folds import Folds
from featlint.evidence.live import Evidence
from featlint.evidence.selection import choose
from featlint.evidence.selection.choice import kept
from featlint.models.base import Fitted

ROWS, CASES = 500, 100  # outer folds are added until they hold this many rows, and rarer cases
EACH_FOLDS_OWN = (-1,)  # in place of columns


class Rival(Struct):
    score: Score
    difference: Estimate  # the selected list's score less this one, paired by row


class Ablation(Struct, kw_only=True):
    metric: str
    label: str
    rows: int
    folds: str
    lists: list[list[str]]  # what the method chose without each outer fold
    selected: Score
    all_candidates: Rival
    configured: Rival


def measure(
    evidence: Evidence, method: str, clean: list[str], count: int, tell: Callable[[int, int], None]
) -> Ablation:
    """`count` is the length of the list that was chosen from `clean` on all training rows."""
    study, model, pool = evidence.study, evidence.fits, evidence.study.places(clean)
    outer, lists = _outer(study.folds), {}
    for done, rows in enumerate(outer.fitted):
        tell(done, len(outer.fitted))
        train = study.rows.take(rows)
        none = train.take(rows[:0])
        dataset = replace(study.dataset, train=train, test=none, partitions=[Whole(train, none)])
        inner = Evidence(evidence.config, dataset, study.runner)
        lists[rows.tobytes()] = kept(choose.among(inner, pool, method))
    tell(len(lists), len(lists))
    fits = Fits(model.name, _Nested(model.fitter, lists), outer, study.metric, study.runner)

    def rival(names: Sequence[str]) -> Rival:
        gain = fits.gain(evidence.places(names), EACH_FOLDS_OWN)
        return Rival(structs.replace(gain.before, features=len(names)), gain.change)

    return Ablation(
        metric=study.metric.name,
        label=study.metric.label,
        rows=len(outer.scored),
        folds=f"{len(lists)} of {study.folds}",
        lists=[
            sorted(study.named(each), key=study.dataset.header.index) for each in lists.values()
        ],
        selected=structs.replace(fits.score(EACH_FOLDS_OWN), features=count),
        all_candidates=rival(clean),
        configured=rival(evidence.used),
    )


@dataclass(frozen=True)
class _Nested:
    """A fitter that knows which list was chosen on which rows."""

    fitter: Fitter
    lists: dict[bytes, list[int]]

    def __call__(self, columns: Sequence[int], rows: Array) -> Fitted:
        own = tuple(columns) == EACH_FOLDS_OWN
        return self.fitter(self.lists[rows.tobytes()] if own else columns, rows)


def _outer(folds: Folds) -> Folds:
    """As few of the last folds as suffice, since each costs a whole selection."""
    for first in reversed(range(len(folds.held))):
        part = folds.fold >= first
        y = folds.y[part]
        if len(y) >= ROWS and len(y) - np.unique(y, return_counts=True)[1].max() >= CASES:
            break
    units = None if folds.units is None else np.unique(folds.units[part], return_inverse=True)[1]
    return replace(
        folds,
        fitted=folds.fitted[first:],
        held=folds.held[first:],
        scored=folds.scored[part],
        fold=folds.fold[part] - first,
        y=y,
        weight=folds.weight[part] / folds.weight[part].sum(),
        units=units,
    )
