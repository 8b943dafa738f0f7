"""Charts of binned columns; no point rests on under ten rows. It loads numeric libraries."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np

from featlint.core.charts import Bar, Bars, Chart, Curve, Grid, Series
from featlint.core.text import number
from featlint.measurements.bins import Binned, bins_for
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, standardised
from featlint.stats.contingency import variance_explained


def value(amount: float, is_date: bool = False, digits: int = 4) -> str:
    if is_date and -700_000 < amount < 2_900_000:
        return str(date(1970, 1, 1) + timedelta(days=int(np.floor(amount))))
    return number(float(f"{amount:.{digits}g}"))


def span(low: float, high: float, is_date: bool = False, digits: int = 6) -> str:
    start, end = value(low, is_date, digits), value(high, is_date, digits)
    return start if start == end else f"{start} to {end}"


def labelled(column: Binned, most: int) -> tuple[Array, dict[int, str]]:
    """Each row's bin, of a few, and a label for each that may be shown."""
    bins = column.coarse(most)
    shown = np.flatnonzero(np.bincount(bins) >= FEW).tolist()
    inner = [place for place in shown if place != most]
    labels = {most: "missing"}
    # Edges are rounded as far as keeps them apart, so that they are nobody's exact value.
    edges = {float(column.values[bins == place].min()) for place in inner}
    digits = next((k for k in range(2, 9) if len({f"{e:.{k}g}" for e in edges}) == len(edges)), 9)
    for place in inner:
        values = column.values[bins == place]
        low, high, is_date = values.min(), values.max(), column.column.kind == "date"
        if not column.ordered:
            labels[place] = column.column.levels[int(low)] if low == high else "other levels"
        elif low == high:
            labels[place] = value(low, is_date, 15)
        elif place == inner[0]:  # the extremes belong to single rows
            labels[place] = f"up to {value(high, is_date, digits)}"
        elif place == inner[-1]:
            labels[place] = f"from {value(low, is_date, digits)}"
        else:
            labels[place] = span(low, high, is_date, digits)
    return bins, {place: labels[place] for place in shown}


def mean_bar(label: str, values: Array, *, marked: bool = False, share: bool = False) -> Bar:
    if share:
        return share_bar(label, float(values.sum()), len(values), marked=marked)
    mean, margin = float(values.mean()), float(1.96 * values.std() / np.sqrt(len(values)))
    return Bar(label, mean, mean - margin, mean + margin, marked, len(values))


def share_bar(label: str, hits: float, rows: int, *, marked: bool = False) -> Bar:
    """With Wilson's interval, which stays sensible at 0% and 100%."""
    middle = (hits + 1.92) / (rows + 3.84)
    margin = 1.96 * float(np.sqrt(hits * (rows - hits) / rows + 0.96)) / (rows + 3.84)
    return Bar(label, hits / rows, max(middle - margin, 0), min(middle + margin, 1), marked, rows)


def target(study: Study, column: Binned) -> tuple[Array, str]:
    """The target as one number a row, and its axis label, for a chart along this column."""
    name, classes = study.task.target, study.task.classes
    if not classes:
        return study.rows.y, f"Mean {name}"
    label = 1
    if len(classes) > 2:
        fits = [variance_explained(column.coarse(8), y) for y in standardised(study.indicators).T]
        label = int(np.argmax(fits))
    return (study.rows.y == label).astype(float), f"Share with {name} = {classes[label]}"


def target_along(study: Study, column: Binned, title: str) -> Chart:
    return response(column, *target(study, column), title)


def response(
    column: Binned,
    y: Array,
    axis: str,
    title: str,
    *,
    rows: Array | None = None,
    line: bool = False,
    levels: bool = False,
) -> Chart:
    """The mean of `y` along a column. `y` belongs to `rows`, or to all of the training rows.

    `line` adds the straight line that r describes; `levels` asks for bars even for a number.
    """
    rows = np.arange(len(y)) if rows is None else rows
    share = bool(np.isin(y, (0, 1)).all())
    as_bars = levels or not column.ordered or column.distinct < 5
    bins, labels = labelled(column, 8 if as_bars else bins_for(len(y), 24))
    bins, x = bins[rows], column.values[rows]
    masks = {label: bins == place for place, label in labels.items()}
    masks = {label: mask for label, mask in masks.items() if mask.sum() >= FEW}
    bars = {label: mean_bar(label, y[mask], share=share) for label, mask in masks.items()}
    points = [label for label in bars if label != "missing"]
    if as_bars or len(points) < 3:
        return Bars(axis, list(bars.values()), share, title=title)
    # The middle half of each bin: a mean that a wild value cannot drag off the page.
    middles = [np.sort(x[masks[label]]) for label in points]
    xs = [float(each[len(each) // 4 : -(len(each) // 4)].mean()) for each in middles]
    ys, lows, highs = (
        [getattr(bars[p], part) for p in points] for part in ("value", "low", "high")
    )
    series = [Series("Mean in each bin", xs, ys, lows, highs)]
    if line:
        known = ~np.isnan(x)
        centred = x[known] - x[known].mean()
        slope = centred @ y[known] / (centred @ centred)
        ends = [float(y[known].mean() + slope * (end - x[known].mean())) for end in (xs[0], xs[-1])]
        series.append(Series("The line that r sees", [xs[0], xs[-1]], ends, dashed=True))
    return Curve(column.name, axis, series, share, column.column.kind == "date", title=title)


def one_along_another(pair: Sequence[Binned]) -> Chart | None:
    a, b = sorted(pair, key=lambda column: column.column.kind == "number")
    if b.column.kind != "number":
        return None
    rows = np.flatnonzero(~np.isnan(b.values))
    return response(a, b.values[rows], f"Mean {b.name}", "One follows the other", rows=rows)


def grid(pair: Sequence[Binned], y: Array, legend: str, title: str) -> Grid:
    """The mean of `y` in each cell of two columns."""
    most = int(np.clip(np.sqrt(len(y) / 60), 2, 6))
    (across, columns), (down, rows) = (labelled(each, most + (not each.ordered)) for each in pair)

    def cell(row: int, column: int) -> float | None:
        inside = y[(down == row) & (across == column)]
        return float(inside.mean()) if len(inside) >= FEW else None

    order = list(rows)[::-1]
    values = [[cell(row, column) for column in columns] for row in order]
    names = list(columns.values()), [rows[row] for row in order]
    return Grid(pair[0].name, pair[1].name, *names, values, legend, float(y.mean()), title=title)
