"""Axes: where a value falls, and which values get a label."""

import math
from collections.abc import Iterable
from datetime import date, timedelta
from itertools import count

from msgspec import Struct

from featlint.output.report.phrases import fixed, known, width

FONT = 10  # pixels, the size of every label in a chart
EPOCH = date(1970, 1, 1)


class Scale(Struct):
    """Maps values onto pixels, from 0 to `length`."""

    low: float
    high: float
    length: float
    ticks: list[tuple[float, str]]  # pixel and label

    def at(self, value: float) -> float:
        return round((value - self.low) / (self.high - self.low) * self.length, 1)


def scale(
    values: Iterable[float | None],
    length: float,
    *,
    percent: bool = False,
    dates: bool = False,
    upright: bool = False,
) -> Scale:
    """An axis that covers the values, with as many round ticks as fit without touching."""
    finite = [value for value in values if known(value)] or [0.0, 1.0]
    low, high = min(finite), max(finite)
    if high - low <= 1e-12 * max(abs(low), abs(high), 1e-200):
        margin = 1 if dates else abs(low) / 10 or 1
        low, high = low - margin * bool(low), high + margin
    margin = (high - low) * 0.04
    axis = Scale(low - margin * bool(low), high + margin * bool(high), length, [])
    for most in range(6, 0, -1):
        ticks = _days(axis, most) if dates else _numbers(axis, most, percent)
        if len(ticks) < 2 <= len(axis.ticks):  # one tick gives no scale: keep the outer two
            axis.ticks = [axis.ticks[0], axis.ticks[-1]]
            break
        axis.ticks = [(axis.at(value), label) for value, label in ticks]
        widest = max((width(label) for _, label in ticks), default=0) * FONT
        gap = axis.ticks[1][0] - axis.ticks[0][0] if len(ticks) > 1 else length
        if gap >= (20 if upright else widest + 10):
            break
    return axis


def day(days: float) -> date:
    return EPOCH + timedelta(days=min(max(days, -700_000), 2_900_000))


def _step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _multiples(low: float, high: float, step: float) -> list[float]:
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _numbers(axis: Scale, most: int, percent: bool) -> list[tuple[float, str]]:
    step = _step((axis.high - axis.low) / most)
    unit, suffix = (0.01, "%") if percent else (1.0, "")
    for size, letter in ((1e4, "k"), (1e6, "M"), (1e9, "bn")):
        if step >= size / 2 and not percent:
            unit, suffix = 1e3 if letter == "k" else size, letter
    places = max(0, -math.floor(math.log10(step / unit) + 1e-9))
    return [
        (value, fixed(value / unit, places) + suffix if value or percent else "0")
        for value in _multiples(axis.low, axis.high, step)
    ]


def _days(axis: Scale, most: int) -> list[tuple[float, str]]:
    """Ticks on the first of a year or a month, or on whole days over a short span."""
    span = axis.high - axis.low
    if span < 75:
        days = _multiples(axis.low, axis.high, max(1, _step(span / most)))
        return [(value, day(value).isoformat()) for value in days]
    least = span / most / 30.5
    step = next((n for n in (1, 2, 3, 6) if n >= least), 0) or 12 * max(1, int(_step(least / 12)))
    first, last = day(axis.low), day(axis.high)
    ticks = []
    for month in count(math.ceil((first.year * 12 + first.month) / step) * step, step):
        if month >= last.year * 12 + last.month:
            break
        start = date(month // 12, month % 12 + 1, 1)
        ticks.append((float((start - EPOCH).days), start.isoformat()[: 4 if step >= 12 else 7]))
    return ticks
