"""Columns that are constant, empty or identifiers."""

import numpy as np

from featlint.core.verdicts import Quirk
from featlint.evidence.groundwork.bins import FEW, Binned
from featlint.evidence.groundwork.study import Study

NEARLY = 0.995


def find(study: Study) -> list[Quirk]:
    found = []
    for j, column in enumerate(study.columns):
        counts = study.census.counts[j].sum(axis=1)
        peak, rows = int(counts.argmax()), int(counts.sum())
        share = float(counts[peak] / max(rows, 1))
        if share == 1:
            found.append(Quirk(column.name, "empty" if peak == len(counts) - 1 else "constant", 1))
        elif share >= NEARLY and rows - counts[peak] < FEW:
            found.append(Quirk(column.name, "nearly-constant", round(share, 6)))
        elif is_identifier(study, j):
            share = round(column.distinct / column.present, 4)
            found.append(Quirk(column.name, "identifier", share))
    return found


def is_identifier(study: Study, j: int) -> bool:
    column = study.columns[j]
    if column.present < max(30, len(column.values) / 2) or column.distinct < 0.9 * column.present:
        return False
    if not column.ordered:
        return True
    # Unique whole numbers may also be the ranks of a measurement that is in the table.
    twins = [study.columns[k] for k in study.association.partners(j, 0.999)]
    return _never_repeats(column) and all(_never_repeats(each) for each in twins if each.ordered)


def _never_repeats(column: Binned) -> bool:
    """Measured whole numbers this close together would repeat far more often."""
    if not column.whole:
        return False
    steps = np.diff(np.nanquantile(column.values, np.linspace(0, 1, 9)))
    expected = float(np.sum((column.present / 8) ** 2 / 2 / np.maximum(steps, 1)))
    repeats = column.present - column.distinct
    return expected >= 10 and repeats <= 0.05 * min(expected, column.present)
