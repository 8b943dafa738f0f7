"""What the training and test rows have in common, and whether they can be told apart."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from featlint.config.schema import Split
from featlint.core.charts import Span
from featlint.core.errors import NotApplicable
from featlint.core.facts import Holdout
from featlint.core.findings import Estimate
from featlint.data.dataset import Rows
from featlint.data.task import Binary
from featlint.measurements.folds import MANY_VALUES, MIN_ROWS, dependence_of
from featlint.measurements.importance import permutation_importance
from featlint.measurements.metric import Metric
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, subsample
from featlint.stats.levels import STRICT

SHIFT_ROWS = 2000  # from each side
MINOR = 0.05  # a column with less than this share of the top one's importance is not named


@dataclass(frozen=True)
class Shift:
    auc: Estimate
    features: dict[str, Estimate]  # the fall in AUC when each is shuffled, the largest first


def holdout_counts(study: Study) -> Holdout:
    train, test = study.counts.train, study.counts.test
    found = Holdout(train_rows=train.rows, test_rows=test.rows)
    if not test.rows:
        return found
    if study.task.classes:
        found.scarcest = int(test.rows - test.classes.max())
    found.shared_rows, found.chance_rows = _overlap(study)
    found.test_groups = len(test.groups)
    found.shared_groups = len(np.intersect1d(train.groups, test.groups))
    if len(train.times) and len(test.times):
        found.future_rows = int((train.times > test.times.min()).sum())
        sides = (("Training", train.times), ("Test", test.times))
        found.spans = [Span(name, float(t.min()), float(t.max()), len(t)) for name, t in sides]
    return found


def _overlap(study: Study) -> tuple[int, int]:
    """Distinct rows on both sides, and how many chance could explain.

    Where rows repeat by chance, many more of them become equal once a third of the columns is
    ignored. Where they are copies, ignoring columns changes little.
    """
    counts, columns = study.counts, study.columns
    train, test = (_distinct(reduce(np.add, side.hashes)) for side in (counts.train, counts.test))
    place = np.minimum(np.searchsorted(train, test), len(train) - 1)
    shared = int((train[place] == test).sum()) if len(train) else 0
    distinct = len(train) + len(test) - shared
    variety = [column.distinct for column in columns if column.varies]
    measured = sum(c.ordered and c.distinct >= MANY_VALUES and not c.whole for c in columns) >= 2
    # Dummies repeat each other, so a table of them looks more varied than it is.
    dummies = max(variety, default=0) <= 2 and len(variety) < 60
    rows = counts.train.rows + counts.test.rows
    few_kinds = len(variety) < 3 or distinct < (0.9 if dummies else 0.1) * rows
    if not shared or (few_kinds and not measured):
        return shared, shared
    sides = counts.train.hashes, counts.test.hashes
    parts = (np.concatenate([each[i] + each[i - 1] for each in sides]) for i in range(3))
    return shared, min(2 * (distinct - min(len(_distinct(part)) for part in parts)), shared)


def _distinct(hashes: Array) -> Array:
    hashes.sort()
    return hashes[np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]]


def shift(study: Study, columns: list[int], least_auc: float) -> Shift | None:
    """A classifier two-sample test (Lopez-Paz and Oquab, 2017) by the reference model."""
    dataset = study.dataset
    if min(len(dataset.train), len(dataset.test)) < MIN_ROWS:
        raise NotApplicable(f"a side of the split has under {MIN_ROWS} rows to compare")
    sides = [side.take(subsample(len(side), SHIFT_ROWS)) for side in (dataset.train, dataset.test)]
    x = np.asfortranarray(np.concatenate([side.x for side in sides]))
    both = Rows(x, np.repeat([0, 1], [len(side) for side in sides]))
    # Groups and copies are held out whole, or the model would only recognise them.
    groups = [side.group for side in sides if side.group is not None]
    if groups and min(len(np.unique(each)) for each in groups) >= FEW:
        both = replace(both, group=np.concatenate(groups))
    elif (copies := dependence_of(both, study.columns, False)).kind == "groups":
        both = replace(both, group=copies.codes)
    task = Binary("side", ("train", "test"))
    sided = replace(dataset, task=task, train=both)
    fits = Study(sided, Split(method="cv", folds=3), study.runner, Metric.of(None, task)).reference
    auc = fits.score(columns)
    if not auc.low > least_auc:
        return None
    ranked = sorted(permutation_importance(fits, columns), key=lambda each: -each.loss.mean)
    named = [e for e in ranked if e.loss.p < STRICT and e.loss.mean > MINOR * ranked[0].loss.mean]
    return Shift(
        Estimate(auc.mean, auc.low, auc.high), {study.names[e.columns[0]]: e.score for e in named}
    )
