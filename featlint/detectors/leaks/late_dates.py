"""A date that lies after the row's own time, and predicts. It may be a planned one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.measurements.study import Study
from featlint.stats.levels import PER_COLUMN

LATE = 0.2  # the least share of its filled rows


@dataclass(frozen=True)
class LateDate:
    share: float


def late_dates(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    time = study.rows.time
    if time is None or not study.dataset.time_is_date:
        return
    for column in (study.columns[j] for j in columns if study.relevance[j].p < PER_COLUMN):
        late = np.count_nonzero(column.values > time + 1) / max(column.present, 1)
        if column.column.kind == "date" and late >= LATE:
            yield Leak(
                features=[column.name], mechanism="future", certain=False, proof=LateDate(late)
            )
