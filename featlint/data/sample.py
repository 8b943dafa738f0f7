"""Picks the rows that models see when there are too many."""

from dataclasses import dataclass, replace

import numpy as np

from featlint.data.dataset import Rows
from featlint.stats import Array

TRAIN_ROWS, TEST_ROWS = 50_000, 20_000
CELLS, LEAST_ROWS = 25_000_000, 2_000
LEAST_GROUPS = 200
RARE_SHARE = 0.1  # rare classes may together fill up this much of a sample


@dataclass(frozen=True)
class Sample:
    rows: Array  # ascending
    weights: Array | None = None  # by class: undoes the favour shown to rare ones
    whole_groups: bool = False

    def weighted(self, rows: Rows) -> Rows:
        if self.weights is None:
            return rows
        return replace(
            rows, weight=self.weights[rows.y] * (1 if rows.weight is None else rows.weight)
        )


def of_sides(
    sides: list[Array], columns: int, seed: int, classes: Array | None, group: Array | None
) -> list[Sample]:
    """The test sample ignores the target, so that nothing but a score can depend on it."""
    (train, test), most = sides, max(CELLS // max(columns, 1), LEAST_ROWS)
    return [
        draw(train, min(TRAIN_ROWS, most), seed, classes, group),
        draw(test, min(TEST_ROWS, most), seed, None, group),
    ]


def draw(rows: Array, most: int, seed: int, classes: Array | None, group: Array | None) -> Sample:
    """At most `most` of `rows`. `classes` and `group` cover the whole table."""
    if len(rows) <= most:
        return Sample(rows)
    random = np.random.default_rng(seed)
    y = np.zeros(len(rows), np.int8) if classes is None else classes[rows]
    counts = np.array([np.count_nonzero(y == code) for code in range(y.max() + 1)])
    floor = int(RARE_SHARE * most / max(int(np.count_nonzero(counts)) - 1, 1))
    rare = (counts > 0) & (counts * (most / len(rows)) < floor)
    chosen = np.zeros(len(rows), bool)
    for code in np.flatnonzero(rare):
        members = np.flatnonzero(y == code)
        chosen[random.choice(members, min(floor, len(members)), replace=False)] = True
    common = np.flatnonzero(~rare[y]) if rare.any() else None
    room = most - int(chosen.sum())
    size = len(rows) if common is None else len(common)
    picks = None
    if group is not None:
        picks = _whole_groups(group[rows if common is None else rows[common]], room, random)
    whole = picks is not None
    if picks is None:
        picks = random.choice(size, min(room, size), replace=False)
    chosen[picks if common is None else common[picks]] = True
    if not rare.any():
        return Sample(rows[chosen], whole_groups=whole)
    y = y[chosen]
    taken = np.bincount(y, minlength=len(counts))
    weights = np.where(rare, counts / np.maximum(taken, 1), size / len(picks))
    return Sample(rows[chosen], weights / weights[y].mean(), whole)


def _whole_groups(group: Array, room: int, random: np.random.Generator) -> Array | None:
    """The rows of random groups, unless the groups are so large that few would fit."""
    sizes = np.bincount(group)
    order = random.permutation(np.flatnonzero(sizes))
    fitting = order[np.cumsum(sizes[order]) <= room]
    if len(fitting) < LEAST_GROUPS or sizes.max() > room // 10:
        return None
    chosen = np.zeros(len(sizes), bool)
    chosen[fitting] = True
    return np.flatnonzero(chosen[group])


def describe(samples: list[Sample], totals: list[int], seed: int) -> str | None:
    parts = [
        f"{len(drawn.rows):,} of {total:,} {side} rows"
        for drawn, total, side in zip(samples, totals, ("training", "test"), strict=True)
        if len(drawn.rows) < total
    ]
    if not parts:
        return None
    groups = ", drawn by group" if samples[0].whole_groups else ""
    rare = ", with rare classes favoured and then weighted back" * (samples[0].weights is not None)
    return f"Models saw a random {' and '.join(parts)} (seed {seed}){groups}{rare}."
