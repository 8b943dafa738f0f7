"""Test rows that are copies of training rows, on the features in use."""

from functools import reduce

import numpy as np

from featlint.core.facts import Overlap
from featlint.measurements.counts import row_hashes
from featlint.measurements.folds import MANY_VALUES, Folds, by_group
from featlint.measurements.study import Study
from featlint.stats.arrays import numbered
from featlint.stats.dependence import Dependence
from featlint.stats.levels import PER_TABLE

LEAST_ROWS = 5  # distinct ones on both sides; fewer are an accident
# A table has few kinds of row if under this share of them are distinct. Dummies repeat each
# other, so a table of them looks more varied than it is.
FEW_KINDS, FEW_KINDS_OF_DUMMIES, MANY_DUMMIES = 0.1, 0.9, 60
DISAGREEING = 0.15  # of the repeats; some of them are by chance
MEMORISED = 0.5  # the share of the error that a row's copies must take away
NEGLIGIBLE = 0.002  # of the target's variance
PRIOR = 0.25  # the rows that the model's own prediction counts for, beside a row's copies


def overlap(study: Study) -> Overlap | None:
    """Equal rows are copies if the columns' variety cannot explain them, or if they share their
    target far more often than a model of the features expects."""
    train, test = study.counts.train, study.counts.test
    own, asked = reduce(np.add, train.hashes), np.sort(reduce(np.add, test.hashes))
    known = np.sort(own)
    asked_again = asked[known.take(np.searchsorted(known, asked), mode="clip") == asked]
    shared = len(np.unique(asked_again))
    if shared < LEAST_ROWS:
        return None
    known, first = np.unique(own, return_index=True)
    place = np.searchsorted(known, asked_again)
    sizes = np.unique(np.append(own, asked), return_counts=True)[1]
    distinct, part, expected = len(sizes), test.rows / (train.rows + test.rows), float(shared)
    if study.split.method == "random":  # over all seeds, so that none of them decides
        expected = float(np.sum(1 - part ** (sizes := sizes[sizes > 1]) - (1 - part) ** sizes))
    equal = Dependence("groups", numbered(row_hashes(study.rows.x, study.counts.compared)))
    too_many = expected > _by_chance(study, distinct) and _share_their_target(study, equal)
    if not (too_many or _memorised(study, equal)):
        return None
    # A rare class may be all copies in a table that has few. Its test rows are told by their
    # originals, so that no test target is read.
    copied = np.bincount(train.labels[first[place]], minlength=len(train.classes))
    held_out = np.maximum(train.classes / train.rows * test.rows, 1)
    worst = max(
        len(place) / test.rows,
        min(float((copied / held_out)[copied >= LEAST_ROWS].max(initial=0)), 1),
    )
    return Overlap(len(place), shared, round(worst, 6))


def _by_chance(study: Study, distinct: int) -> float:
    """Where rows repeat by chance, many more of them become equal once a third of the columns is
    ignored. Where they are copies, ignoring columns changes little."""
    counts, columns = study.counts, [study.columns[j] for j in study.counts.compared]
    variety = [column.distinct for column in columns if column.varies]
    measured = sum(c.ordered and c.distinct >= MANY_VALUES and not c.whole for c in columns) >= 2
    dummies = max(variety, default=0) <= 2 and len(variety) < MANY_DUMMIES
    few = (FEW_KINDS_OF_DUMMIES if dummies else FEW_KINDS) * (counts.train.rows + counts.test.rows)
    if not measured and (len(variety) < 3 or distinct < few):
        return np.inf
    sides = counts.train.hashes, counts.test.hashes
    parts = (np.concatenate([each[i] + each[i - 1] for each in sides]) for i in range(3))
    return 2 * (distinct - min(len(np.unique(part)) for part in parts))


def _share_their_target(study: Study, equal: Dependence) -> bool:
    """Whether equal training rows do, as copies must. Without any, nothing speaks against it."""
    y, repeats = study.rows.y, len(study.rows) - equal.count
    differing = np.count_nonzero(y != y[np.unique(equal.codes, return_index=True)[1]][equal.codes])
    return bool(differing <= max(DISAGREEING * repeats, 2))


def _memorised(study: Study, equal: Dependence) -> bool:
    """Whether looking a training row's equals up beats a model that never met them."""
    rows, compared = study.rows, study.counts.compared
    if not (pairs := by_group(equal.codes, 3, study.split.seed)) or _collide_by_chance(
        study, equal
    ):
        return False
    folds = Folds.of("group", rows, equal, pairs)
    fits, cluster = study.reference_on(folds), folds.dependence.codes
    residual = fits.residuals(set(compared).intersection(study.varying))
    others = (np.bincount(cluster)[cluster] - 1)[:, None]
    theirs = (
        np.column_stack([np.bincount(cluster, each)[cluster] for each in residual.T]) - residual
    )
    before = np.square(residual).sum(axis=1) * (others[:, 0] > 0)
    after = np.square(residual - theirs / (others + PRIOR)).sum(axis=1) * (others[:, 0] > 0)
    gain = fits.mean_difference(before - after)
    error, spread = before @ folds.weight, study.indicators.var(axis=0).sum()
    return gain.p < PER_TABLE and gain.mean > max(MEMORISED * error, NEGLIGIBLE * spread)


def _collide_by_chance(study: Study, equal: Dependence) -> bool:
    """Whether half as many rows repeat once each column is shuffled on its own."""
    x = np.random.default_rng(0).permuted(study.rows.x[:, study.counts.compared], axis=0)
    repeats = len(x) - len(np.unique(row_hashes(x, range(x.shape[1]))))
    return 2 * repeats >= len(x) - equal.count
