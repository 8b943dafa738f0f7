"""A date that lies after the row's own time, and predicts. It may be a planned one."""

from collections.abc import Sequence

import numpy as np

from featlint.core.text import percent
from featlint.core.verdicts import Leak
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks.copies import along

LATE = 0.2  # the least share of its filled rows


def find(study: Study, columns: Sequence[int]) -> list[Leak]:
    time, found = study.rows.time, []
    if time is None or not study.dataset.time_is_date:
        return []
    for column in (study.columns[j] for j in columns if study.relevance[j].p < 1e-6):
        late = np.count_nonzero(column.values > time + 1) / max(column.present, 1)
        if column.column.kind == "date" and late >= LATE:
            summary = (
                f"`{column.name}` predicts `{study.target.name}`, and is later than the row's own "
                f"time in {percent(late)} of the rows that have it."
            )
            found.append(along(study, column, "future", summary, certain=False))
    return found
