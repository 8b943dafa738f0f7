"""The proof, by nested cross-validation: each outer fold is scored with the list that the method
chooses without it. The outer folds are training rows; the test rows take no part."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct, structs

from featlint.core.findings import Estimate
from featlint.core.result import Score
from featlint.measurements.fits import Fits
from featlint.measurements.folds import Folds
from featlint.measurements.study import Study
from featlint.models.base import Fitted, Learner
from featlint.selection.choice import kept
from featlint.selection.choose import choose
from featlint.stats import Array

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


def nested_ablation(
    study: Study,
    learner: Learner,
    method: str,
    clean: list[str],
    used: list[str],
    count: int,  # the length of the list that was chosen from `clean` on all training rows
    tell: Callable[[int, int], None],
) -> Ablation:
    outer, lists = _outer(study), {}
    for done, rows in enumerate(outer.fitted):
        tell(done, len(outer.fitted))
        lists[rows.tobytes()] = kept(
            choose(study.on(study.rows.take(rows)), study.indices(clean), method)
        )
    tell(len(lists), len(lists))
    nested = _Nested(learner.name, learner, lists, learner.costly)
    fits = Fits.of(nested, outer, study.metric, study.runner)
    fits.several([EACH_FOLDS_OWN, study.varied(clean), study.varied(used)])

    def rival(names: Sequence[str]) -> Rival:
        gain = fits.gain(study.varied(names), EACH_FOLDS_OWN)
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
        configured=rival(used),
    )


@dataclass
class _Nested:
    """A `Learner` that knows which list was chosen on which rows."""

    name: str
    learner: Learner
    lists: dict[bytes, list[int]]
    costly: bool
    predictions: int = 0

    def identity(self, columns: Sequence[int]) -> bytes | None:
        own = tuple(columns) == EACH_FOLDS_OWN
        return None if own else self.learner.identity(columns)

    def fit(self, columns: Sequence[int], rows: Array, cores: int = 1) -> Fitted:
        own = tuple(columns) == EACH_FOLDS_OWN
        return self.learner.fit(self.lists[rows.tobytes()] if own else columns, rows, cores)


def _outer(study: Study) -> Folds:
    """As few of the last folds as suffice, since each costs a whole selection."""
    folds = study.folds
    for first in reversed(range(len(folds.held))):
        y = folds.y[folds.fold >= first]
        if len(y) >= ROWS and len(y) - np.unique(y, return_counts=True)[1].max() >= CASES:
            break
    pairs = [(rows, folds.scored[folds.fold == k]) for k, rows in enumerate(folds.fitted)]
    return Folds.of(folds.kind, study.rows, study.dependence, pairs[first:])
