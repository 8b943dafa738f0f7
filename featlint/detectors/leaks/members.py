"""Which member of a joint leak comes late, where the data shows it."""

from collections.abc import Sequence

import numpy as np

from featlint.core.facts import Leak
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.levels import PER_COLUMN, PER_TABLE

MORE_VARIED = 1.2  # times as many distinct values
NEARLY_ALL = 0.98  # a delivery is before its due date in some rows, and still comes later
RELATED = 0.05  # the share of the target that the late member explains alone


def blamed(study: Study, columns: Sequence[int], leak: Leak, rows: Array | None = None) -> Leak:
    """The leak with its `features` and `partners`. It holds on these rows, or on all."""
    late = _late_member(study, list(columns), slice(None) if rows is None else rows)
    leak.features = study.named(columns if late is None else [late])
    leak.partners = study.named(j for j in columns if late not in (None, j))
    return leak


def _late_member(study: Study, columns: list[int], rows: Array | slice) -> int | None:
    """The date that is always latest; else the only one that predicts alone; else the one with most
    values by far, since a result is more varied than its inputs, and an outcome than its plan."""
    known, seen = study.columns, study.relevance
    if len(columns) < 2:
        return None
    if all(known[j].column.kind == "date" for j in columns):
        x = study.rows.x[:, columns][rows]
        latest = np.mean((x >= x.max(axis=1, keepdims=True))[~np.isnan(x).any(axis=1)], axis=0)
        if latest.max() >= NEARLY_ALL:
            return columns[int(latest.argmax())]
    related = [j for j in columns if seen[j].p < PER_TABLE]
    if len(related) == 1 and seen[j := related[0]].p < PER_COLUMN and seen[j].explained >= RELATED:
        return j
    *others, richest = sorted(columns, key=lambda j: known[j].distinct)
    rival = max(known[others[-1]].distinct, study.outcome.distinct)
    stands_out = known[richest].ordered and known[richest].distinct > MORE_VARIED * rival
    return richest if stands_out else None
