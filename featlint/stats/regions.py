"""Regions of a column that hold one class, found in its table of counts by bin and class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from featlint.stats import Array
from featlint.stats.arrays import FEW

Shape = Literal["missing", "present", "levels", "unusual", "range"]
# The most exceptions, and how many times lower than expected their odds must then be.
PURITY = ((0.03, 20), (0.05, 60), (0.1, 300))
STEP = 9.0  # how much likelier, in nats, a step must be than a smooth rise
NEIGHBOURS = 150  # the step is judged on the nearest rows outside that hold this many exceptions
STRAYS = 0.03  # the share of rows that may fall on the wrong side of a clean cut
COMMON = 5 * FEW  # rows, from which a level's own rate is known
CODES, MUCH = 30, 0.25  # the values of a column of codes; the share of a class that is much of it
SPIKE = 0.1  # a value with this share of the rows is a default
LOW_RATE = 0.3  # a level with fewer exceptions than this lies near a pure one


@dataclass(frozen=True)
class Region:
    shape: Shape
    bins: Array  # a flag for each bin
    label: int
    rows: int
    misses: int  # rows of another class
    log_ratio: float
    complete: bool  # the class occurs nowhere else in the column


def is_pure(rows: float, misses: float, expected: float) -> bool:
    """Whether exceptions are rare, and far rarer than the `expected` share."""
    rate = misses / max(rows, 1)
    odds, usual = rate * (1 - expected), expected * (1 - rate)
    return any(rate <= most and ratio * odds <= usual for most, ratio in PURITY)


def log_ratio(rows: float, misses: float, expected: float) -> float:
    """The binomial log-likelihood ratio. Its exponential bounds the p-value (Chernoff, 1952)."""
    rate = misses / max(rows, 1)
    return float(
        rows * (special.rel_entr(rate, expected) + special.rel_entr(1 - rate, 1 - expected))
    )


def search(counts: Array, ordered: bool, critical: float) -> list[Region]:
    """The pure regions whose log_ratio is at least `critical`, the least likely first."""
    sizes, found = counts.sum(axis=1), []
    for label in np.flatnonzero(counts.sum(axis=0) >= FEW).tolist():
        misses = sizes - counts[:, label]
        usual = misses.sum() / sizes.sum()
        if usual == 0:
            continue
        for shape, bins in _candidates(sizes, misses, usual, ordered, critical):
            rows, missed = int(sizes[bins].sum()), int(misses[bins].sum())
            amount = log_ratio(rows, missed, usual)
            if rows < FEW or amount < critical or not is_pure(rows, missed, usual):
                continue
            if shape == "range" and not (
                _could_be_written(sizes[:-1], bins[:-1], counts[:, label].sum())
                and _is_a_step(sizes[:-1], misses[:-1], bins[:-1])
            ):
                continue
            if shape in ("levels", "unusual") and _ends_a_scale(sizes, misses, bins):
                continue
            outside, rest = counts[:-1][~bins[:-1], label].sum(), sizes[:-1][~bins[:-1]].sum()
            complete = bool(rest >= FEW and outside <= STRAYS * min(rows, rest))
            found.append(Region(shape, bins, label, rows, missed, amount, complete))
    # Of two that are about as unlikely, the plainer one came first and stays first.
    found.sort(key=lambda region: -round(np.log(region.log_ratio) * 20))
    distinct: dict[bytes, Region] = {}
    for region in found:
        distinct.setdefault(region.bins[sizes > 0].tobytes(), region)
    return list(distinct.values())


def _candidates(
    sizes: Array, misses: Array, usual: float, ordered: bool, critical: float
) -> Iterator[tuple[Shape, Array]]:
    index = np.arange(len(sizes))
    present = index < len(sizes) - 1
    if sizes[-1]:
        yield "present", present
        yield "missing", ~present
    # Each bin's log-likelihood ratio: nearly pure against ordinary.
    rare = min(0.01, usual / 50)
    score = (sizes - misses) * np.log((1 - rare) / (1 - usual)) + misses * np.log(rare / usual)
    score[-1] = -np.inf
    mode = int(sizes[:-1].argmax())
    if not ordered or np.count_nonzero(sizes[:-1]) <= 2:
        # Choosing among levels must be paid for, or chance would assemble a pure set.
        yield "levels", score > min(critical, np.log(np.count_nonzero(sizes)) + 4)
        yield "levels", (score > critical) & (misses <= sizes * usual / 100)
        yield "levels", present & (sizes > 0) & (index == mode)
        yield "unusual", present & (index != mode)
        yield "unusual", present & (sizes < FEW)
        return
    score = score[:-1]
    for _ in range(3):  # the runs of bins with the highest sum, by Kadane's algorithm
        totals = np.append(0, np.cumsum(score))
        gains = totals - np.minimum.accumulate(totals)
        stop = int(gains.argmax())
        start = int(totals[: stop + 1].argmin())
        if gains[stop] < critical / 2:
            break
        # A few stray rows at the very end do not make a tail into an inner range.
        start = 0 if sizes[:start].sum() < FEW else start
        stop = len(score) if sizes[stop:-1].sum() < FEW else stop
        if stop - start < len(score):
            yield "range", (index >= start) & (index < stop)
        score[start:stop] = -gains.max()
    if sizes[mode] > SPIKE * sizes.sum():
        # Anything but zero, say. The values next to zero must be pure too, or it is a slope.
        others = np.flatnonzero(present & (index != mode))
        others = others[np.argsort(np.abs(others - mode), kind="stable")]
        near = others[: np.searchsorted(np.cumsum(sizes[others]), COMMON) + 1]
        if misses[near].sum() <= STRAYS * sizes[near].sum() + 1.5:
            yield "unusual", present & (index != mode)


def _could_be_written(sizes: Array, bins: Array, members: int) -> bool:
    """Whether a pipeline could have written it: a tail, a code, or much of the class.

    Prices and brackets make small pure patches in the middle of honest columns.
    """
    inside, filled = np.flatnonzero(bins & (sizes > 0)), np.flatnonzero(sizes)
    tail = inside[0] == filled[0] or inside[-1] == filled[-1]
    peak = inside[sizes[inside].argmax()]  # odd bins hold a single value
    spike = peak % 2 and sizes[peak] >= np.sort(sizes)[-2] > 3 * np.median(sizes[filled])
    code = len(filled) <= CODES or spike
    return bool(tail or code or sizes[inside].sum() >= MUCH * members)


def _ends_a_scale(sizes: Array, misses: Array, bins: Array) -> bool:
    """Whether nearly pure levels are only the end of a scale of levels, such as credit grades."""
    rows, missed = sizes[bins].sum(), misses[bins].sum()
    others = ~bins & (sizes >= COMMON)
    rates = misses[others] / sizes[others]
    if len(rates) < 2 or (nearest := float(rates.min())) > LOW_RATE:
        return False
    blurred = missed > 0.005 * rows and nearest < 10 * missed / rows
    return bool(blurred or log_ratio(rows, missed, nearest) < STEP)


def _is_a_step(sizes: Array, misses: Array, bins: Array) -> bool:
    """Whether the class is reached by a step on each side. Honest tails are reached smoothly."""
    table = np.column_stack([sizes, misses]).astype(float)[sizes > 0]
    inside = np.flatnonzero(bins[sizes > 0])
    start, stop = inside[0], inside[-1] + 1
    sides = [(table[:start][::-1], table[start:stop]), (table[stop:], table[start:stop][::-1])]
    steps = [_edge_is_a_step(outer, inner, sizes.sum()) for outer, inner in sides if len(outer)]
    # A spike at one value needs only one side: the other may be an honest tail.
    return any(steps) if len(inside) == 1 else all(steps)


def _edge_is_a_step(outer: Array, inner: Array, total: int) -> bool:
    """Each side lists (rows, exceptions) by bin, going away from the edge."""

    def nearest(side: Array, column: int, amount: float, least: int = 1) -> Array:
        return side[: max(int(np.searchsorted(np.cumsum(side[:, column]), amount)) + 1, least)]

    # From one class straight to the other? The bin that the edge falls in holds both.
    near = (side[int(len(side) > 1 and side[0, 0] < total / 100) :] for side in (outer, inner))
    (rows, misses), (inside, missed) = (nearest(side, 0, 3 * FEW).sum(axis=0) for side in near)
    if misses >= 0.9 * rows and rows >= FEW and missed <= 0.07 * inside:
        return True
    edge, outer = outer[:, 0].sum(), nearest(outer, 1, NEIGHBOURS, least=2)
    rows, misses = outer.sum(axis=0)
    inner = nearest(inner, 0, rows)
    (first, first_missed), (inside, missed) = inner[0], inner.sum(axis=0)
    if not is_pure(inside, missed, misses / rows):
        return False
    if len(outer) == 1:  # one value outside: there is no slope to follow
        return is_pure(first, first_missed, misses / rows)
    if len(inner) == 1 and inner[0, 0] > rows and len(outer) > 2:
        # A spike in a smooth column: its rows lie right at the edge.
        rows, misses = nearest(outer, 1, FEW).sum(axis=0)
        return is_pure(first, first_missed, misses / rows)
    both = np.concatenate([outer[::-1], inner])
    rank = (edge - rows + np.cumsum(both[:, 0]) - both[:, 0] / 2) / total
    # In a long tail, values spread out where ranks do not, so both scales get their chance.
    smooth = max(_logistic(both, rank), _logistic(both, special.logit(rank)))
    step = _logistic(both[: len(outer)], rank[: len(outer)]) + _one_rate(inner)
    return step - smooth >= max(STEP, 0.05 * (step - _one_rate(both)))


def _one_rate(table: Array) -> float:
    """The log-likelihood of one rate for all of these bins."""
    rows, misses = table.sum(axis=0)
    return float(-rows * (special.entr(misses / rows) + special.entr(1 - misses / rows)))


def _logistic(table: Array, place: Array) -> float:
    """The log-likelihood of a rate that follows a logistic curve along these places."""
    rows, misses = table.T
    design = np.column_stack([np.ones(len(rows)), (place - place.mean()) / np.ptp(place)])
    beta, best = np.zeros(2), _one_rate(table)
    beta[0] = special.logit((misses.sum() + 0.5) / (rows.sum() + 1))
    for _ in range(25):
        rate = special.expit(design @ beta)
        curvature = (design.T * (rows * rate * (1 - rate))) @ design + 1e-6 * np.eye(2)
        move = np.linalg.solve(curvature, design.T @ (misses - rows * rate))
        beta += move / max(1, np.abs(move).max() / 4)  # short steps cannot overshoot
        logit = design @ beta
        best = max(best, float(misses @ logit - rows @ np.logaddexp(0, logit)))
        if np.abs(move).max() < 1e-3:
            break
    return best
