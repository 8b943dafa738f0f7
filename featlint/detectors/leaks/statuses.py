"""A status whose levels are nearly pure both ways: each holds one class, and each class its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.data.dataset import Column
from featlint.detectors.leaks.comparisons import Difference
from featlint.detectors.leaks.members import blamed
from featlint.detectors.leaks.relatives import is_fixed_by
from featlint.detectors.leaks.suspects import STATUSES
from featlint.measurements.bins import Binned, binned
from featlint.measurements.fits import Fits
from featlint.measurements.study import Study
from featlint.stats import Array, scores
from featlint.stats.contingency import crosstab, goodman_kruskal_lambda
from featlint.stats.dependence import Dependence
from featlint.stats.inference import REUSE_IN_A_TEST, Statistic
from featlint.stats.levels import PER_TABLE, STRICT

WRONG = 0.15  # of the rows outside the commonest class
FEWER = 2  # times as many rows must the other columns get wrong
SIGNS = Column("", "category", ("below", "equal", "above"))


@dataclass(frozen=True)
class Status:
    columns: tuple[int, ...]  # one, or two that are compared
    subject: Binned
    right: float  # the share of rows whose class it gives
    others: float  # the same for a model of the other columns


def pure_statuses(
    study: Study, columns: Sequence[int], differences: Sequence[Difference]
) -> Iterator[Leak]:
    """Whether one column is below, at or above another is a status too. In a table that is
    separable by nature, the other columns do as well as the status does."""
    known, fits = study.columns, study.reference
    subjects: dict[tuple[int, ...], Binned] = {
        (j,): known[j] for j in columns if 2 < known[j].distinct <= STATUSES
    }
    for pair, difference in (each for each in differences if set(columns).issuperset(each[0])):
        sign = binned(SIGNS, np.sign(difference) + 1)
        if all(_wrong(study, known[j]) > FEWER * _wrong(study, sign) for j in pair):
            subjects[pair] = sign
    found = {key: each for key, each in subjects.items() if _is_pure(study, each)}
    if not found:
        return
    out = {j for key in found for j in key}
    out |= {j for j in columns for each in found.values() if is_fixed_by(known[j], each)}
    expected, folds = fits(set(columns) - out - study.association.twins(out)).expected, fits.folds
    theirs = (expected.argmax(axis=1) if expected.ndim == 2 else expected > 0.5) != folds.y
    for key, subject in found.items():
        own = _table(study, subject).argmax(axis=1)[subject.codes[folds.scored]] != folds.y
        wrong, others = (float(each @ folds.weight) for each in (own, theirs))
        if others > FEWER * wrong and _is_positive(fits, theirs * 1.0 - own):
            proof = Status(key, subject, 1 - wrong, 1 - others)
            yield blamed(study, key, Leak(features=[], mechanism="status", proof=proof))


def _is_positive(fits: Fits, by_row: Array) -> bool:
    """The search counts each row. Groups or periods, which are far fewer, only confirm it."""
    mean, rows = scores.mean(by_row, fits.folds.weight), Dependence.none(len(by_row))
    found = Statistic.of(*mean, rows, REUSE_IN_A_TEST).p < PER_TABLE
    return found and fits.mean_difference(by_row).p < STRICT


def _table(study: Study, column: Binned) -> Array:
    return crosstab(column.codes, column.scale.size, study.rows.y, len(study.task.classes))


def _wrong(study: Study, column: Binned) -> float:
    bins = column.coarse(STATUSES + 1)
    return 1 - goodman_kruskal_lambda(
        crosstab(bins, STATUSES + 2, study.rows.y, len(study.task.classes))
    )


def _is_pure(study: Study, column: Binned) -> bool:
    """A single cut-off on a number is left out, as it may be a rule."""
    if _wrong(study, column) > WRONG:
        return False
    table = _table(study, column)
    cuts = np.count_nonzero(np.diff(table[table.any(axis=1)].argmax(axis=1)))
    return not column.ordered or bool(cuts > 1)
