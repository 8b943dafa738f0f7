"""Features that stand in for a protected column: the reference model predicts it from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from featlint.config.schema import Split
from featlint.core.errors import TooLittleData
from featlint.core.result import Score
from featlint.data.dataset import Rows
from featlint.data.task import Binary
from featlint.measurements.bins import Binned
from featlint.measurements.fits import Fits
from featlint.measurements.importance import permutation_importance
from featlint.measurements.metric import Metric
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, subsample
from featlint.stats.levels import PER_TABLE, STRICT

ROWS = 3000  # inside a subgroup, and as many outside it; AUC is then known to about 0.01
MOST_LEVELS = 12  # each costs a model; a number with more values is cut into ranges
TAIL = 0.2  # a stand-in may mark only the oldest or the youngest
ROUNDS = 4  # of taking features out, since a strong stand-in hides weaker ones
MINOR = 0.1  # a feature with less than this share of the top one's importance is not named


@dataclass(frozen=True)
class Subgroup:
    """The rows in which a column is at, above or below a value."""

    relation: Literal["at", "above", "below"]
    value: float  # a category's code
    rows: Array  # flags the training rows


@dataclass(frozen=True)
class Proxy:
    subgroup: Subgroup  # the one that is told best
    auc: Score
    without: Score  # for the subgroup that is told best without `features`
    features: list[str]  # the most telling first


def subgroups(column: Binned) -> list[Subgroup]:
    """Those with enough rows, inside and outside, to be predicted."""
    values, present = column.values, column.values[~np.isnan(column.values)]
    if column.ordered and column.distinct > MOST_LEVELS:
        low, middle, high = np.quantile(present, [TAIL, 0.5, 1 - TAIL], method="lower")
        found = [Subgroup("above", cut, values > cut) for cut in dict.fromkeys([middle, high])]
        found.append(Subgroup("below", low, values < low))
    else:
        levels, counts = np.unique(present, return_counts=True)
        common = levels[np.argsort(-counts, kind="stable")[:MOST_LEVELS]]
        found = [Subgroup("at", level, values == level) for level in common[len(common) == 2 :]]
    return [each for each in found if FEW <= each.rows.sum() <= len(present) - FEW]


def find_proxy(study: Study, column: Binned, columns: Sequence[int], auc: float) -> Proxy | None:
    """Raises `TooLittleData` if no subgroup of the column can be predicted on held-out rows."""
    models = list(_models(study, column))
    if not models:
        raise TooLittleData(f"it takes {FEW} rows with one value, and {FEW} with others")

    def told(fits: Fits, among: Sequence[int]) -> bool:
        found = fits.statistic(among)
        return found.mean >= auc and found.p_above(0.5) < PER_TABLE

    def best(among: Sequence[int]) -> tuple[Subgroup, Fits]:
        return max(models, key=lambda each: each[1].statistic(among).mean)

    if not (models := [each for each in models if told(each[1], columns)]):
        return None
    carriers, rest = list[int](), list(columns)
    for _ in range(ROUNDS):
        telling = (j for _, fits in models if told(fits, rest) for j in _relied_on(fits, rest))
        found = list(dict.fromkeys(telling))
        carriers += [*found, *sorted(study.association.twins(found) & set(rest) - set(found))]
        rest = [j for j in rest if j not in carriers]
    subgroup, fits = best(columns)
    return Proxy(subgroup, fits.score(columns), best(rest)[1].score(rest), study.named(carriers))


def _models(study: Study, column: Binned) -> Iterator[tuple[Subgroup, Fits]]:
    """One for each subgroup, against the other rows that have a value."""
    task, group = Binary(column.name, ("outside", "inside")), study.rows.group
    # One person's rows are held out together, or the model would only recognise that person.
    if column.name == study.dataset.roles.get("group"):
        group = None
    elif group is None and study.dependence.kind == "groups":
        group = study.dependence.codes
    for subgroup in subgroups(column):
        sides = map(np.flatnonzero, (subgroup.rows, ~subgroup.rows & ~np.isnan(column.values)))
        chosen = np.sort(np.concatenate([side[subsample(len(side), ROWS)] for side in sides]))
        rows = Rows(study.rows.x, subgroup.rows.astype(np.int64), group=group).take(chosen)
        dataset = replace(study.dataset.of(rows), task=task)
        split = Split(method="cv", folds=3)
        yield subgroup, Study(dataset, split, study.runner, Metric.of(None, task)).reference


def _relied_on(fits: Fits, columns: Sequence[int]) -> list[int]:
    first, *rest = sorted(permutation_importance(fits, columns), key=lambda each: -each.loss.mean)
    named = (e for e in rest if e.loss.p < STRICT and e.loss.mean > MINOR * first.loss.mean)
    return [each.columns[0] for each in (first, *named)]
