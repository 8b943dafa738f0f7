"""A column that copies the target in some rows only: a stretch of time, or one source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.data.dataset import Column
from featlint.detectors.leaks.copies import CLOSE, RELATED
from featlint.detectors.leaks.suspects import Stratum, Suspect, critical_ratio
from featlint.measurements.bins import MANY_DISTINCT, Binned, binned
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import correlation
from featlint.stats.contingency import crosstab, goodman_kruskal_lambda
from featlint.stats.levels import PER_TABLE
from featlint.stats.regions import search

MOST_COLUMNS, MOST_KEYS = 40, 12  # the most relevant columns; the keys with the fewest levels
LEVELS, PERIODS = 24, 12
LEAST_ROWS = 30  # of a stratum, outside its commonest class
# The share of those rows that the column's bins get wrong: inside, and at least outside.
WRONG_INSIDE, WRONG_OUTSIDE = 0.1, 0.5
EVERYWHERE = 0.85  # with a higher lambda over all rows, it is judged as a whole


@dataclass(frozen=True)
class PartialCopy:
    stratum: Stratum
    rows: int
    inside: float  # its rank correlation with the target
    outside: float


def pure_within_strata(study: Study, columns: Sequence[int]) -> Iterator[Suspect]:
    """It gives the class in some strata, and little in the others."""
    y, classes, keys = study.rows.y, len(study.task.classes), list(_keys(study))
    critical = critical_ratio(study, len(columns) * len(keys) * LEVELS)
    for j in _relevant(study, columns):
        column, most = study.columns[j], max(32, 2 * classes)
        bins = column.coarse(most)
        if goodman_kruskal_lambda(crosstab(bins, most + 1, y, classes)) > EVERYWHERE:
            continue
        for key, strata in (each for each in keys if each[0] is not column):
            size = (strata.max() + 1) * (most + 1)
            table = crosstab(strata * (most + 1) + bins, size, y, classes).reshape(
                -1, most + 1, classes
            )
            wrong = table.sum(axis=(1, 2)) - table.max(axis=2).sum(axis=1)
            minority = table.sum(axis=(1, 2)) - table.sum(axis=1).max(axis=1)
            pure = (minority >= LEAST_ROWS) & (wrong <= WRONG_INSIDE * minority)
            if not pure.any() or wrong[~pure].sum() < max(
                WRONG_OUTSIDE * minority[~pure].sum(), LEAST_ROWS
            ):
                continue
            stratum = Stratum(key, pure[strata])
            subject = binned(column.column, np.where(stratum.rows, column.values, np.nan))
            counts = crosstab(subject.codes, subject.scale.size, y, classes)
            counts[-1] = 0
            if clean := [
                each for each in search(counts, subject.ordered, critical) if each.complete
            ]:
                yield Suspect((j,), clean[0], subject, counts, stratum=stratum)
                break


def partial_copies(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    """The same for a numeric target, by rank correlation."""
    if study.outcome.distinct <= MANY_DISTINCT or study.task.classes:
        return
    keys, y = list(_keys(study)), study.rows.y
    for column in (study.columns[j] for j in _relevant(study, columns) if study.columns[j].ordered):
        for key, strata in (each for each in keys if each[0] is not column):
            parts = (
                np.flatnonzero((strata == k) & ~np.isnan(column.values)) for k in np.unique(strata)
            )
            copied = [
                p for p in parts if len(p) >= 2 * LEAST_ROWS and _is_a_copy(column.values[p], y[p])
            ]
            if not copied:
                continue
            inside = np.isin(np.arange(len(y)), np.concatenate(copied))
            r = [
                correlation(column.ranks[side], study.outcome.ranks[side])
                for side in (inside, ~inside)
            ]
            if abs(r[1]) < RELATED:
                proof = PartialCopy(Stratum(key, inside), int(inside.sum()), *r)
                yield Leak(features=[column.name], mechanism="copy", proof=proof)
                break


def _is_a_copy(x: Array, y: Array) -> bool:
    if not abs(correlation(x, y)) > RELATED or len(np.unique(y)) < LEAST_ROWS:
        return False
    if not abs(correlation(np.diff(x), np.diff(y))) > RELATED:  # two trends also rank alike
        return False
    return abs(correlation(*(binned(Column("", "number"), each).ranks for each in (x, y)))) >= CLOSE


def _relevant(study: Study, columns: Sequence[int]) -> list[int]:
    related = [j for j in columns if study.relevance[j].p < PER_TABLE]
    return sorted(related, key=lambda j: -study.relevance[j].explained)[:MOST_COLUMNS]


def _keys(study: Study) -> Iterator[tuple[Binned, Array]]:
    """What may part the rows by when or where they were recorded, with each row's stratum."""
    rows, roles = study.rows, []
    if rows.time is not None:
        roles.append(
            binned(Column("", "date" if study.dataset.time_is_date else "number"), rows.time)
        )
    if rows.group is not None and rows.group.max() < LEVELS:
        roles.append(
            binned(
                Column("", "category", study.dataset.groups.to_pylist()), rows.group.astype(float)
            )
        )
    dates = [each for each in study.columns if each.column.kind == "date"]
    few = sorted(
        (c for c in study.columns if 2 <= c.distinct <= LEVELS),
        key=lambda c: (c.ordered, c.distinct),
    )
    for key in (*roles, *dates[:MOST_KEYS], *few[:MOST_KEYS]):
        yield key, key.coarse(PERIODS if key.distinct > LEVELS else LEVELS + 1)
