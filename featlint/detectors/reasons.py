"""Why correlation with the target missed a column that carries signal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featlint.detectors.lost_signal import Lost
from featlint.measurements.bins import bins_for
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import correlation, means_by, standardised
from featlint.stats.contingency import variance_explained

NOISE = 20  # an R² under this, over the rows, may be chance
CYCLE_TURNS = 3
LINKED, SUPPRESSED = 0.2, 1.5  # a suppressor's correlation with its partner, and how its own grows


@dataclass(frozen=True)
class Reason:
    kind: Literal[
        "interaction", "category", "gaps", "outliers", "cycle", "curve", "suppressor", "weak"
    ]
    partner: int | None = None
    trend: float = 0  # the rank correlation with the target
    partial: float = 0  # the same, beside the partner


def why_missed(study: Study, lost: Lost, kept: Sequence[int], y: Array) -> Reason:
    """The first shape that explains clearly more of `y` than a straight line does."""
    column = study.columns[lost.column]
    if lost.partner is not None:
        return Reason("interaction", lost.partner)
    if not column.ordered:
        return Reason("category")
    r, trend, missing = (
        float(np.nan_to_num(correlation(values, y)))
        for values in (column.values, column.ranks, np.isnan(column.values).astype(float))
    )
    bins = column.coarse(bins_for(len(y), 32))
    shape, noise = variance_explained(bins, standardised(y)), NOISE / len(y)
    if missing**2 > max(shape / 2, 2 * trend**2, noise):
        return Reason("gaps")
    if trend**2 > max(shape / 2, 3 * r**2, noise):
        return Reason("outliers", trend=trend)
    if shape > 2 * max(trend**2, noise):
        return Reason("cycle" if _turns(bins, y) >= CYCLE_TURNS else "curve")

    filled = (
        k for k in kept if study.columns[k].ordered and study.columns[k].present >= len(y) / 2
    )
    links = {k: np.nan_to_num(correlation(column.ranks, study.columns[k].ranks)) for k in filled}
    if links and abs(link := links[other := max(links, key=lambda k: abs(links[k]))]) > LINKED:
        theirs = correlation(study.columns[other].ranks, y)
        partial = (trend - link * theirs) / np.sqrt(max((1 - link**2) * (1 - theirs**2), 1e-9))
        if abs(partial) > SUPPRESSED * abs(trend):
            return Reason("suppressor", other, trend, float(partial))
    return Reason("weak")


def _turns(bins: Array, y: Array) -> int:
    """How often the bin means cross from well below the overall mean to well above, or back."""
    means = means_by(bins, y - y.mean())
    return int(np.count_nonzero(np.diff(np.sign(means[np.abs(means) > 0.3 * np.abs(means).max()]))))
