"""What the training and test rows have in common, and whether they can be told apart."""

from dataclasses import dataclass, replace

import numpy as np

from featlint.config.schema import Split
from featlint.core.charts import Span
from featlint.core.errors import NotApplicable
from featlint.core.facts import Holdout
from featlint.core.findings import Estimate
from featlint.data.dataset import Rows
from featlint.data.task import Binary
from featlint.detectors.near_copies import SHARE, near_copies
from featlint.detectors.overlap import overlap
from featlint.measurements.folds import MIN_ROWS, dependence_of
from featlint.measurements.importance import permutation_importance
from featlint.measurements.metric import Metric
from featlint.measurements.study import Study
from featlint.stats.arrays import FEW, subsample
from featlint.stats.levels import STRICT

FAR_MORE = 0.1  # of the target's uncertainty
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
    found.overlap = overlap(study)
    found.near = None if found.overlap and found.overlap.share > SHARE else near_copies(study)
    found.shared_moments = len(np.intersect1d(train.moments, test.moments))
    found.test_groups = len(test.groups)
    found.shared_groups = len(np.intersect1d(train.groups, test.groups))
    if len(train.times) and len(test.times):
        found.future_rows = int((train.times > test.times.min()).sum())
        known = train.times + study.dataset.horizon - 1e-9
        found.reaching_rows = int((known > test.times.min()).sum()) - found.future_rows
        found.reaching_rows *= study.dataset.horizon > 0
        sides = (("Training", train.times), ("Test", test.times))
        found.spans = [Span(name, float(t.min()), float(t.max()), len(t)) for name, t in sides]
    return found


def stronger_on_test_rows(study: Study, columns: list[int]) -> list[str]:
    """The columns that alone explain far more of the target there, the most changed first."""
    there = study.on(study.dataset.test)
    after = there.relevance_of([there.columns[j] for j in columns])
    rises = {
        j: each.explained - study.relevance[j].explained
        for j, each in zip(columns, after, strict=True)
    }
    return study.named(sorted((j for j in columns if rises[j] > FAR_MORE), key=lambda j: -rises[j]))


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
