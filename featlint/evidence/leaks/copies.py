"""A column that is the target under another name: relabelled, transformed or pasted."""

from collections.abc import Sequence

import numpy as np

from featlint.core.charts import Grid
from featlint.core.text import counted, percent
from featlint.core.verdicts import Leak
from featlint.data.dataset import Array
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.bins import FEW, Binned, binned, tally
from featlint.evidence.groundwork.stats import correlation
from featlint.evidence.groundwork.study import Study

CLOSE = 0.995
MOST_BANDS = 50


def find(study: Study, columns: Sequence[int]) -> list[Leak]:
    tests = (_relabelled,) if study.target.classes else (_transformed, _folded, _pasted)
    found = (next(filter(None, (test(study, j) for test in tests)), None) for j in columns)
    return [leak for leak in found if leak]


def _relabelled(study: Study, j: int) -> Leak | None:
    column, classes = study.columns[j], study.target.classes
    if not 2 <= column.distinct <= len(classes) + 1:
        return None
    counts = study.census.counts[j][:-1]
    rows, wrong = int(counts.sum()), int(counts.sum() - counts.max(axis=1).sum())
    minority = rows - counts.sum(axis=0).max()
    if minority < FEW or rows < 30 or wrong > min(0.005 * rows, 0.02 * minority):
        return None
    places, labels = pictures.labelled(column, len(classes) + 2)
    table = tally(places, places.max() + 1, study.rows.y, len(classes))[list(labels)[:12]]
    shown = np.flatnonzero(table.sum(axis=0) >= FEW)[:12]
    shares = (table / table.sum(axis=1, keepdims=True))[:, shown].tolist()
    axes = study.target.name, column.name, [classes[k] for k in shown], list(labels.values())[:12]
    chart = Grid(*axes, shares, "Share of the row", title="Each value belongs to one class")
    summary = (
        f"`{column.name}` is `{study.target.name}` relabelled: its value gives the class in "
        f"{percent(1 - wrong / rows)} of {counted(rows, 'row')}."
    )
    evidence = {"rows": rows, "share": 1 - wrong / rows}
    return Leak(
        features=[column.name], mechanism="copy", summary=summary, evidence=evidence, charts=[chart]
    )


def _transformed(study: Study, j: int) -> Leak | None:
    column, y, seen = study.columns[j], study.rows.y, study.relevance[j]
    if not column.ordered or column.present < 30 or not abs(seen.spearman) > 0.8:
        return None
    rows = np.flatnonzero(~np.isnan(column.values))
    ranks, target = column.ranks[rows], binned(study.outcome.column, y[rows]).ranks
    rho = correlation(ranks, target)
    # Ties in the target hold rank correlation down, and so do a few mistyped rows.
    aligned = np.mean(np.abs(ranks - (target if rho > 0 else 1 - target)) <= 0.015)
    closeness = max(abs(rho), abs(seen.pearson) if abs(rho) > 0.95 else 0)
    if closeness < CLOSE and not (aligned >= 0.9 and column.distinct > 3 * FEW):
        return None
    summary = (
        f"`{column.name}` tracks `{study.target.name}` like a copy of it: their rank correlation "
        f"is {rho:.4f} over {counted(len(rows), 'row')}."
    )
    return along(study, column, "copy", summary, certain=not _lags(study, rows, column.values))


def _lags(study: Study, rows: Array, x: Array) -> bool:
    """Whether a slow series explains it. Yesterday's price follows today's, not its moves."""
    data = study.rows
    keys = [key[rows] for key in (data.time, data.group) if key is not None]
    rows = rows[np.lexsort(keys)] if keys else rows
    dx, dy = np.diff(x[rows]), np.diff(data.y[rows])
    moving = dy != 0
    if not 0.1 < np.mean(dy[moving] > 0) < 0.9:  # sorted by the target, which says nothing of time
        return False
    agreement = np.mean(np.sign(dx[moving]) == np.sign(dy[moving]))
    return bool(0.15 < agreement < 0.85) and correlation(data.y[rows][1:], data.y[rows][:-1]) > 0.9


def _folded(study: Study, j: int) -> Leak | None:
    """A transform that is not monotone, such as the distance from a goal."""
    column = study.columns[j]
    if column.distinct <= MOST_BANDS or not column.ordered or study.relevance[j].information < 0.8:
        return None
    ranks = column.ranks[study.by_target]
    ranks = ranks[~np.isnan(ranks)]
    if (
        abs(study.relevance[j].spearman) > 0.9
        or np.square(np.diff(ranks)).mean() > 0.01 * ranks.var()
    ):
        return None
    summary = f"`{column.name}` is a function of `{study.target.name}`: the target fixes its value."
    return along(study, column, "copy", summary)


def _pasted(study: Study, j: int) -> Leak | None:
    """The target itself on some rows, as when gaps were filled from it."""
    column, y, outcome = study.columns[j], study.rows.y, study.outcome
    if not column.ordered or outcome.distinct <= MOST_BANDS:
        return None
    ordinary = outcome.codes != outcome.counts.argmax()
    equal = (column.values == y) & ordinary
    by_chance = np.count_nonzero((column.values == np.roll(y, len(y) // 3)) & ordinary)
    if equal.sum() < max(3 * FEW, 10 * by_chance, 0.02 * column.present):
        return None
    rest = ~equal & ordinary
    nearby = np.abs(column.values[rest] - y[rest]) <= np.diff(np.unique(y)).min() * 1.5
    if equal.sum() < 5 * nearby.sum():
        return None
    # Last month's rent also equals this month's, and is close to it where it does not.
    steady = correlation(column.ranks[rest], outcome.ranks[rest]) > 0.8
    summary = (
        f"`{column.name}` equals `{study.target.name}` exactly in {equal.sum():,} rows "
        f"({percent(float(equal.mean()))}); chance would match about {by_chance:,}."
    )
    return along(study, column, "copy", summary, certain=not steady)


def along(study: Study, column: Binned, mechanism: str, summary: str, certain: bool = True) -> Leak:
    """A leak whose picture is the target along the column."""
    chart = pictures.response(column, *study.shown(column), "The target along this column")
    return Leak(
        features=[column.name],
        mechanism=mechanism,
        summary=summary,
        certain=certain,
        charts=[chart],
    )
