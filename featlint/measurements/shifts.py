"""How a column's values in other rows differ from those in the training rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from featlint.measurements.bins import Binned, bins_for
from featlint.stats import Array
from featlint.stats.contingency import g_test
from featlint.stats.levels import PER_COLUMN, PER_TABLE

BINS, LEVELS = 10, 32
FAR = 0.5  # the share of rows that would have to move, beyond what sampling explains
HARDLY = 0.1  # of the usual share of rows that are filled, or that lack the default
Kind = Literal["empty", "default", "unseen", "far", "shifted", "same"]


@dataclass(frozen=True)
class Shift:
    kind: Kind
    moved: float  # the total variation distance: the share of rows that would have to move
    psi: float  # the population stability index (Siddiqi, 2006)
    before: float = 0  # the share that is missing, at the default or unseen: in the training rows
    after: float = 0  # and in the others


def shift_of(column: Binned, values: Array) -> Shift:
    most = bins_for(len(values), BINS) if column.ordered else LEVELS
    codes, merged = column.scale.codes(values), column.merged(most)
    fine = np.array([column.counts, np.bincount(codes, minlength=column.scale.size)])
    if column.ordered:  # values outside the training range get a bin of their own
        merged = np.where(np.isin(np.arange(len(merged)), [0, len(merged) - 2]), most + 1, merged)
    counts = np.array([np.bincount(merged, each, most + 2) for each in fine])
    counts = counts[:, counts.any(axis=0)]
    (old, new), rows = counts / counts.sum(axis=1, keepdims=True), counts.sum(axis=1)
    moved = float(np.abs(old - new).sum() / 2)
    smooth = (counts + 0.5) / (counts + 0.5).sum(axis=1, keepdims=True)
    psi = float((smooth[0] - smooth[1]) @ np.log(smooth[0] / smooth[1]))

    shares, peak = fine / rows[:, None], int(fine[1].argmax())
    usual, now = shares[:, peak]
    rest = int(rows[1] - fine[1, peak])
    one_value = peak % 2 if column.ordered else peak != len(merged) - 2  # that one holds new labels
    stuck = one_value and 1 - now <= HARDLY * (1 - usual)
    if stuck and special.bdtr(rest, len(values), 1 - usual) < PER_COLUMN:
        return Shift("empty" if peak == len(merged) - 1 else "default", moved, psi, usual, now)
    if g_test(counts.astype(int))[1] > PER_TABLE:
        return Shift("same", moved, psi)
    noise = float(np.sqrt(old * (1 - old) * (1 / rows).sum()).sum() / 2)
    if not column.ordered:  # Good and Turing: new labels are as common as those seen once
        usual, now = shares[0, fine[0] == 1].sum(), shares[1, :-1][fine[0, :-1] == 0].sum()
        if now - usual - noise >= FAR / 2:
            return Shift("unseen", moved, psi, usual, now)
    return Shift("far" if moved - noise >= FAR else "shifted", moved, psi, *shares[:, -1])


def moved_like(column: Binned, own: Array, values: Array) -> Array:
    """`own` as it would be if distributed as `values` are, and changed as little as that allows."""
    random = np.random.default_rng(0)
    old, new = (
        np.bincount(column.scale.codes(each), None, column.scale.size) / len(each)
        for each in (own, values)
    )
    if column.ordered:
        filled, moved = np.sort(values[~np.isnan(values)]), np.full(len(own), np.nan)
        rows = np.flatnonzero(~np.isnan(own))
        rows = rows[np.lexsort((random.random(len(rows)), own[rows]))]
        if len(filled):
            moved[rows] = filled[np.linspace(0, len(filled) - 1, len(rows)).round().astype(int)]
        lost = max(new[-1] - old[-1], 0) / max(1 - old[-1], 1e-9)
        return np.where(random.random(len(own)) < lost, np.nan, moved)
    codes, excess = column.scale.codes(own), np.maximum(new - old, 1e-12)
    drawn = random.choice(len(old), len(own), p=excess / excess.sum()).astype(float)
    drawn[drawn == len(old) - 1] = np.nan
    return np.where(random.random(len(own)) * old[codes] <= new[codes], own, drawn)
