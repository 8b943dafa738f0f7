"""A target encoding that saw its own row.

An honest column predicts its groups' mean outcome only up to sampling noise. One that was computed
from these rows follows the noise too.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import special

from featlint.core.charts import Bar, Bars
from featlint.core.text import percent
from featlint.core.verdicts import Leak
from featlint.data.dataset import Array
from featlint.evidence.groundwork.stats import correlation, some, standardised
from featlint.evidence.groundwork.study import Study

GROUPS, MOST_KEYS = 20, 8


def find(study: Study, columns: Sequence[int]) -> list[Leak]:
    known = study.columns
    numbers = [j for j in columns if known[j].column.kind == "number" and known[j].distinct > 3]
    keys = _keys(study)
    found = {}
    for j in numbers:
        if study.relevance[j].p < 1e-4 and known[j].distinct <= 0.7 * known[j].present:
            found[j] = next(_group_means(study, j, keys), None)
    for key in (key for key in keys if numbers and key.max() + 1 < len(key)):
        found.update(_leave_one_out(study, numbers, key))
    return [leak for leak in found.values() if leak]


def _keys(study: Study) -> list[Array]:
    """The columns that an encoding may have been grouped by, as group numbers."""
    many = [each for each in study.columns if 5 <= each.distinct <= 0.7 * each.present]
    many = sorted(many, key=lambda each: (each.ordered, -each.distinct))
    values = [each.values for each in many if not each.ordered or each.whole][:MOST_KEYS]
    values += [] if study.rows.group is None else [study.rows.group]
    return [np.unique(each, return_inverse=True)[1] for each in values]


def _means(group: Array, values: Array) -> Array:
    return np.bincount(group, values) / np.maximum(np.bincount(group), 1)


def _group_means(study: Study, j: int, keys: list[Array]) -> Iterator[Leak]:
    column = study.columns[j]
    rows = ~np.isnan(column.values)
    x, signal = column.values[rows], study.signal[rows]
    y = signal[:, np.argmax(np.abs(standardised(x) @ standardised(signal)))]
    for key in (x, *(each[rows] for each in keys)):
        group = np.unique(key, return_inverse=True)[1]
        sizes, value, mean = np.bincount(group), _means(group, x), _means(group, y)
        # Groups of one row cannot show how much noise there is.
        if len(sizes) < GROUPS or np.mean(sizes > 1) < 0.4 or not np.allclose(value[group], x):
            continue
        # With many large groups, a row's own part in its encoding is too small to matter.
        if len(sizes) < 0.005 * len(x) and study.relevance[j].explained < 0.05:
            continue
        squares, several = np.bincount(group, (y - mean[group]) ** 2), sizes > 1
        each = (squares[several] / (sizes[several] - 1)).mean()
        noise = min(squares.sum() / max(len(x) - len(sizes), 1), each)
        # Smoothing pulls small groups to the overall mean, and a log-odds encoding bends the line.
        z = standardised(value)
        terms = [
            np.ones(len(z)),
            z,
            z / sizes,
            1 / sizes,
            special.expit(value),
            special.expit(-value),
        ]
        design, root = np.column_stack(terms), np.sqrt(sizes)
        fitted = design @ np.linalg.lstsq(design * root[:, None], mean * root, rcond=None)[0]
        if study.target.classes:  # a group that is sure to hold one class has no noise to follow
            noise = min(noise, 2 * float(np.mean(np.clip(fitted * (1 - fitted), 0, 1))))
        if noise <= 0.05 * y.var():
            continue
        freedom = len(sizes) - len(terms)
        ratio = float(sizes @ (mean - fitted) ** 2 / freedom / noise)
        p = special.fdtr(freedom, len(x) - len(sizes), ratio)
        most, chance = _limits(x, y, bool(study.target.classes))
        if ratio < most and p < chance:
            summary = (
                f"`{column.name}` is a target encoding that saw its own rows: it follows the mean "
                f"of `{study.target.name}` in {len(sizes):,} groups with only {percent(ratio)} "
                "of the scatter that sampling must leave."
            )
            bars = [
                Bar("An honest column leaves at least", 1),
                Bar(column.name, ratio, marked=True),
            ]
            chart = Bars(
                "Scatter, as a share of sampling noise", bars, True, title="Too close a fit"
            )
            yield _leak(column.name, summary, {"groups": len(sizes), "scatter": ratio}, chart)


def _limits(x: Array, y: Array, classes: bool) -> tuple[float, float]:
    """The scatter and the p-value to be under. The more x looks like a mean of y, the milder."""
    forms = (x, 1 - x, special.expit(x), special.expit(-x)) if classes else (x,)
    means = [
        f for f in forms if abs(f.mean() - y.mean()) < 0.2 * y.std() and f.std() < 1.1 * y.std()
    ]
    # A rate from other rows is never exactly right about hundreds of zeros.
    if classes and any(np.sum(f == 0) * y.mean() >= 30 and not y[f == 0].any() for f in means):
        return 0.7, 0.1
    return (0.6, 1e-4) if means else (0.35, 1e-9)


def _leave_one_out(study: Study, numbers: list[int], key: Array) -> Iterator[tuple[int, Leak]]:
    """Leaving a row out of its group's mean makes the encoding fall exactly as its target rises."""
    # An encoding varies little within a group, which neighbours in the key's order show cheaply.
    order = np.argsort(key, kind="stable")
    pairs = np.flatnonzero(np.diff(key[order]) == 0)
    pairs = pairs[some(len(pairs), 500)]
    first, second = (study.rows.x[np.ix_(order[pairs + k], np.array(numbers))] for k in (0, 1))
    z = standardised(np.concatenate([first, second]))
    moves = np.square(z[: len(pairs)] - z[len(pairs) :]).mean(axis=0)
    others = np.maximum(np.bincount(key)[key] - 1, 1)
    for j in (numbers[i] for i in np.flatnonzero((moves > 1e-12) & (moves < 1.4))[:MOST_KEYS]):
        column = study.columns[j]
        x = np.where(np.isnan(column.values), np.nanmean(column.values), column.values)
        within = x - _means(key, x)[key]
        y = study.signal[:, np.argmax(np.abs(within @ standardised(study.signal)))]
        pull = (y - _means(key, y)[key]) / others
        # Between groups it follows the target; of two classes, it may follow either.
        between = correlation(x - within, _means(key, y)[key])
        r = -float(np.sign(between)) * correlation(within, pull)
        if abs(between) > 0.6 and r > 0.8 and 0.2 < abs(within @ pull) / (pull @ pull) < 1.3:
            summary = (
                f"`{column.name}` is a leave-one-out target encoding: within a group it falls as "
                f"the row's own `{study.target.name}` rises (r = {-r:.2f}), which a model can undo."
            )
            bars = [Bar("An honest encoding", 0), Bar(column.name, -r, marked=True)]
            chart = Bars("Correlation with the target", bars, title="Within each group")
            yield j, _leak(column.name, summary, {"within_groups": -r}, chart)


def _leak(name: str, summary: str, evidence: dict[str, float], chart: Bars) -> Leak:
    return Leak(
        features=[name], mechanism="encoding", summary=summary, evidence=evidence, charts=[chart]
    )
