"""Columns that are constant, empty or identifiers."""

import numpy as np
from scipy import stats

from featlint.core.facts import ColumnIssue
from featlint.measurements.bins import Binned
from featlint.measurements.folds import MIN_ROWS
from featlint.measurements.study import Study
from featlint.stats.arrays import FEW
from featlint.stats.levels import STRICT

NEARLY_CONSTANT = 0.995
DISTINCT = 0.9  # the share of an identifier's values; a few rows may repeat
SAME_ORDER = 0.999
REPEATS = 0.05  # an identifier repeats at most this often, beside a measurement that is as dense


def column_issues(study: Study) -> list[ColumnIssue]:
    found = []
    for j, column in enumerate(study.columns):
        counts = study.counts.by_bin[j].sum(axis=1)
        if study.split.method == "random":
            counts = counts + study.counts.test_by_bin[j]  # so that the seed does not decide
        peak, rows = int(counts.argmax()), int(counts.sum())
        share = float(counts[peak] / max(rows, 1))
        if share == 1:
            found.append(
                ColumnIssue(column.name, "empty" if peak == len(counts) - 1 else "constant", 1)
            )
        elif share >= NEARLY_CONSTANT and rows - counts[peak] < FEW:
            if _p_of_rare_rows(study, j, peak) >= STRICT:
                found.append(ColumnIssue(column.name, "nearly-constant", round(share, 6)))
        elif is_identifier(study, j):
            found.append(
                ColumnIssue(column.name, "identifier", round(column.distinct / column.present, 4))
            )
    return found


def _p_of_rare_rows(study: Study, j: int, usual: int) -> float:
    """The chance that the few training rows outside the `usual` bin have such unusual targets."""
    if study.task.classes:  # an exact binomial test of each class
        table = study.counts.by_bin[j]
        rare = (table.sum(axis=0) - table[usual]).astype(int)
        tails = stats.binom.sf(rare - 1, rare.sum(), table.sum(axis=0) / table.sum())
        return float(tails.min() * len(tails))
    ranks = study.outcome.ranks[study.columns[j].codes != usual]
    if not len(ranks):
        return 1.0
    # Fisher's method, for each end of the target.
    return 2 * min(float(stats.combine_pvalues(each).pvalue) for each in (ranks, 1 - ranks))


def is_identifier(study: Study, j: int) -> bool:
    column = study.columns[j]
    filled = column.present >= max(MIN_ROWS, len(column.values) / 2)
    if not filled or column.distinct < DISTINCT * column.present:
        return False
    if not column.ordered:
        return True
    if not _never_repeats(column):
        return False
    # Unique whole numbers may also be the ranks of a measurement that is in the table.
    twins = [study.columns[k] for k in study.association.partners(j, SAME_ORDER)]
    return all(_never_repeats(each) for each in twins if each.ordered)


def _never_repeats(column: Binned) -> bool:
    """The birthday problem, in each eighth: measured whole numbers this close would repeat."""
    if not column.whole:
        return False
    steps = np.diff(np.nanquantile(column.values, np.linspace(0, 1, 9)))
    expected = float(np.sum((column.present / 8) ** 2 / 2 / np.maximum(steps, 1)))
    return expected >= FEW and column.present - column.distinct <= REPEATS * min(
        expected, column.present
    )
