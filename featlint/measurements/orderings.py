"""The ways in which a table's rows may form series: by `time` and `group`, declared or guessed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, numbered

MOST_TIMES, MOST_KEYS = 2, 3  # of those that are guessed
ONE_A_MOMENT = 0.95  # the share of a series' rows that must have a moment of their own


@dataclass(frozen=True)
class Ordering:
    time: str | None  # None for the file's order
    group: str | None
    rows: Array  # into the training rows followed by the test rows, series after series
    series: Array  # of each of those


def orderings(study: Study) -> Iterator[Ordering]:
    """The likeliest first. A sample of a larger table has no neighbouring rows, and so none."""
    dataset, roles = study.dataset, study.dataset.roles

    def both(role: str) -> Array:
        return np.concatenate([getattr(side, role) for side in study.sides])

    def values(j: int) -> Array:
        return np.concatenate([side.x[:, j] for side in study.sides])

    if study.rows.position is None or (dataset.full and "group" not in roles):
        return
    varied = sorted(study.varying, key=lambda j: -study.columns[j].distinct)
    dates = [j for j in varied if study.columns[j].column.kind == "date"][:MOST_TIMES]
    times: dict[str | None, Array] = {study.names[j]: values(j) for j in dates}
    times = {roles["time"]: both("time")} if "time" in roles else times
    keys = [
        j
        for j in varied
        if (not study.columns[j].ordered or study.columns[j].whole)
        and study.columns[j].distinct <= len(study.rows) / FEW
    ]
    position = both("position")
    for time, moments in (times | {None: position}).items():
        groups: list[tuple[str | None, Array]] = [(None, np.zeros(len(position), int))]
        if "group" in roles:
            groups.insert(0, (roles["group"], both("group")))
        elif time is not None:
            groups += [(study.names[j], numbered(values(j))) for j in keys[: 5 * MOST_KEYS]]
        found = 0
        for group, series in groups:
            rows = np.lexsort((position, moments, series))
            repeats = (np.diff(series[rows]) == 0) & (np.diff(moments[rows]) == 0)
            if group == roles.get("group") or repeats.mean() <= 1 - ONE_A_MOMENT:
                yield Ordering(time, group, rows, series[rows])
                if (found := found + 1) > MOST_KEYS:
                    break
