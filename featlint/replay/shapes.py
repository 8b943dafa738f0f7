"""Tells a step that was fitted on all rows, such as a scaler, from one that reads later rows."""

from typing import Literal

import numpy as np

from featlint.measurements.bins import MANY_DISTINCT
from featlint.replay.baseline import Baseline
from featlint.stats import Array
from featlint.stats.arrays import FEW, correlation, numbered

# fitted: one map takes every row's old value to its new one. reshuffled: the new values have
# nothing to do with the old, as with seeded noise. unclear: too few rows to tell.
# own and by group: it follows its row's own target; rows that shared a value still do.
Shape = Literal["fitted", "local", "reshuffled", "unclear", "own", "by group"]
LEAST_CHANGED, LEAST_ROWS = 5, 30
EXACT = 1e-4  # of the new values' spread
UNRELATED = 4  # standard errors of a correlation
MOST_INPUTS = 40


def shape_of(baseline: Baseline, name: str, rows: Array, new: Array, changed: Array) -> Shape:
    """The rows are in order, from the cut-off back."""
    every, old = baseline.values[name], baseline.values[name][rows]
    if baseline.coders[name].kind != "number" or np.isnan(old + new)[changed].any():
        return "local"
    filled = ~np.isnan(old + new)
    rows, old, new, changed = rows[filled], old[filled], new[filled], changed[filled]
    distinct, count = len(np.unique(every)), int(changed.sum())
    one_fill = np.ptp(old[changed]) == np.ptp(new[changed]) == 0 and distinct >= 2 * FEW
    if one_fill and np.isclose(old[changed][0], [np.nanmedian(every), np.nanmean(every)]).any():
        return "fitted"
    if count < LEAST_CHANGED or len(rows) <= LEAST_ROWS:
        return "unclear"
    if distinct >= MANY_DISTINCT and _is_clipped(old, new, changed):
        return "fitted"
    if not changed[len(changed) // 2 :].any():  # a fitted step changes early rows as much
        return "local"
    if count <= len(rows) / 2:
        is_a_fill = _is_filled(old, new, changed) and _spans_time(baseline, rows[changed])
        return "fitted" if is_a_fill or _are_codes(old, new, distinct) else "local"
    # A few groups' means might keep their order by luck.
    if _are_codes(old, new, distinct) or (distinct >= MANY_DISTINCT and _keeps_order(old, new)):
        return "fitted"
    if linear := _linear(baseline, rows, old, new):
        return linear
    unrelated = abs(correlation(old[changed], new[changed])) < UNRELATED / np.sqrt(count)
    return "reshuffled" if distinct > MANY_DISTINCT and unrelated else "local"


def _spans_time(baseline: Baseline, rows: Array) -> bool:
    return baseline.time is None or len(np.unique(baseline.time[rows])) > 2


def _keeps_order(old: Array, new: Array) -> bool:
    return bool(np.all(np.diff(new[np.lexsort((new, old))]) >= -1e-9 * np.ptp(new)))


def _are_codes(old: Array, new: Array, distinct: int) -> bool:
    """Of bins or labels. A flag keeps its order whatever it reads."""
    codes = distinct > 2 and not (old % 1).any() and old.min() >= 0 and old.max() <= distinct
    return bool(codes and _keeps_order(old, new))


def _is_clipped(old: Array, new: Array, changed: Array) -> bool:
    """At each end, the values were at one limit or are now."""
    if changed.mean() > 0.5 or not _keeps_order(old, new):
        return False
    ends = changed & (old <= old[~changed].min()), changed & (old >= old[~changed].max())
    flat = all(not end.any() or min(np.ptp(old[end]), np.ptp(new[end])) == 0 for end in ends)
    return flat and bool(np.array_equal(ends[0] | ends[1], changed))


def _is_filled(old: Array, new: Array, changed: Array) -> bool:
    """A few values, such as each group's median, that far more rows share than share any other."""
    fills, others = np.unique(old[changed]), np.unique(old[~changed])
    pairs = np.unique(np.column_stack([old, new])[changed], axis=0)
    whole = np.isin(old[~changed], fills).sum() <= len(fills)  # a median is one row's own value
    shared = len(fills) == 1 or changed.sum() / len(fills) > 3 * np.sum(~changed) / len(others)
    return bool(len(pairs) == len(fills) and len(others) >= 2 * FEW and shared and whole)


def _linear(baseline: Baseline, rows: Array, old: Array, new: Array) -> Shape | None:
    """In itself, as after a scaler; or in the features that it was linear in, as after PCA."""
    codes = numbered(old)
    others = codes != np.bincount(codes).argmax() if codes.max() > 2 else codes >= 0  # or a fill
    if _fits(old[others, None], new[others]):
        return "fitted"
    inputs = (x[rows] for name, x in baseline.values.items() if name != baseline.target)
    inputs = (x for x in inputs if not np.isnan(x).any() and len(np.unique(x)) > 2)
    x = np.array([each for each in inputs if not np.array_equal(each, old)][:MOST_INPUTS]).T
    if x.size and _fits(x, old) and _fits(x, new):
        return "fitted" if len(x) > 2 * x.shape[1] else "unclear"
    return None


def _fits(x: Array, y: Array) -> bool:
    design = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-300)
    error = y - y.mean() - design @ np.linalg.lstsq(design, y - y.mean(), rcond=None)[0]
    return bool(np.ptp(y) and np.abs(error).max() <= EXACT * np.ptp(y))
