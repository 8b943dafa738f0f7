"""What the training and test rows have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from featlint.config.schema import Split
from featlint.core.charts import Bar, Bars, Span, Timeline
from featlint.core.errors import NotApplicable
from featlint.core.findings import Estimate
from featlint.core.verdicts import Holdout
from featlint.data.dataset import Array, Rows, Target
from featlint.evidence.effects import importance
from featlint.evidence.groundwork.bins import Binned
from featlint.evidence.groundwork.census import Census
from featlint.evidence.groundwork.folds import MIN_ROWS
from featlint.evidence.groundwork.metrics import metric
from featlint.evidence.groundwork.repeats import repeats
from featlint.evidence.groundwork.stats import some
from featlint.evidence.groundwork.study import Study

SHIFT_ROWS = 2000  # from each side


@dataclass(frozen=True)
class Shift:
    auc: Estimate
    features: list[str]
    chart: Bars


def facts(study: Study) -> Holdout:
    census, dataset = study.census, study.dataset
    train, test = census.train, census.test
    found = Holdout(train_rows=train.rows, test_rows=test.rows)
    if not test.rows:
        return found
    if dataset.target.classes:
        found.scarcest = int(test.rows - test.classes.max())
    found.shared_rows, found.chance_rows = _overlap(census, study.columns)
    found.test_groups = len(test.groups)
    found.shared_groups = len(np.intersect1d(train.groups, test.groups))
    if len(train.times) and len(test.times):
        found.future_rows = int((train.times > test.times.min()).sum())
        sides = (("Training", train.times), ("Test", test.times))
        spans = [Span(name, float(t.min()), float(t.max()), len(t)) for name, t in sides]
        title = "When the training and test rows lie"
        found.timeline = Timeline(spans, dataset.time_is_date, title=title)
    return found


def _overlap(census: Census, columns: Sequence[Binned]) -> tuple[int, int]:
    """Distinct rows on both sides, and how many chance could explain.

    Where rows repeat by chance, many more of them become equal once a third of the columns is
    ignored. Where they are copies, ignoring columns changes little.
    """
    train, test = (_distinct(reduce(np.add, side.hashes)) for side in (census.train, census.test))
    place = np.minimum(np.searchsorted(train, test), len(train) - 1)
    shared = int((train[place] == test).sum()) if len(train) else 0
    distinct = len(train) + len(test) - shared
    variety = [column.distinct for column in columns if column.varies]
    measured = sum(c.ordered and c.distinct >= 100 and not c.whole for c in columns) >= 2
    # Dummies repeat each other, so a table of them looks more varied than it is.
    dummies = max(variety, default=0) <= 2 and len(variety) < 60
    rows = census.train.rows + census.test.rows
    few_kinds = len(variety) < 3 or distinct < (0.9 if dummies else 0.1) * rows
    if not shared or (few_kinds and not measured):
        return shared, shared
    sides = census.train.hashes, census.test.hashes
    parts = (np.concatenate([each[i] + each[i - 1] for each in sides]) for i in range(3))
    return shared, min(2 * (distinct - min(len(_distinct(part)) for part in parts)), shared)


def _distinct(hashes: Array) -> Array:
    hashes.sort()
    return hashes[np.append(True, hashes[1:] != hashes[:-1])[: len(hashes)]]


def shift(study: Study, columns: list[int]) -> Shift:
    """How well the reference model tells training rows from test rows, and by which columns."""
    dataset = study.dataset
    if min(len(dataset.train), len(dataset.test)) < MIN_ROWS:
        raise NotApplicable(f"a side of the split has under {MIN_ROWS} rows to compare")
    sides = [side.take(some(len(side), SHIFT_ROWS)) for side in (dataset.train, dataset.test)]
    y = np.repeat([0, 1], [len(side) for side in sides])
    x = np.asfortranarray(np.concatenate([side.x for side in sides]))
    # Groups and copies are held out whole, or the model would only recognise them.
    groups = [side.group for side in sides if side.group is not None]
    enough = groups and min(len(np.unique(each)) for each in groups) >= 10
    group = np.concatenate(groups) if enough else repeats(study.columns, x)
    target = Target("side", "binary", ("train", "test"))
    both = replace(dataset, target=target, train=Rows(x, y, group=group))
    fits = Study(
        both, Split(method="cv", folds=3), study.runner, metric(None, "binary", y)
    ).reference
    score = fits.score(columns)
    auc = Estimate(score.mean, score.low, score.high)
    found = importance.measure(fits, columns, [[j] for j in columns]) if auc.low > 0.55 else []
    found.sort(key=lambda each: -each.loss.mean)
    named = [e for e in found if e.loss.p < 0.01 and e.loss.mean > 0.05 * found[0].loss.mean]
    bars = [
        Bar(study.names[e.columns[0]], e.score.mean, e.score.low, e.score.high, marked=True)
        for e in named[:10]
    ]
    chart = Bars("Fall in AUC when shuffled", bars, title="What tells test rows from training rows")
    return Shift(auc, [study.names[each.columns[0]] for each in named], chart)
