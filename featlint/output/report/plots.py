"""The geometry of bars, curves, timelines and swarms."""

from collections import Counter

from featlint.core.charts import Bar, Bars, Curve, Dots, Swarm, Timeline
from featlint.core.text import counted, percent
from featlint.output.report.frame import WIDTH, Label, Plot, Size, column, omitted, row_names
from featlint.output.report.phrases import fixed, known, places, plain, short
from featlint.output.report.scales import Scale, day, scale

MOST_ROWS = 24
MOST_SERIES = 5
MOST_DOTS = 90  # of one feature in a swarm


def _rows(
    chart: Bars | Swarm | Timeline, size: Size, texts: list[str], pitch: int, right: int
) -> tuple[Plot, list[float]]:
    """An empty field with one named row for each text, and the middle of each row."""
    names, left, pitch = row_names(texts[:MOST_ROWS], size, pitch)
    plot = Plot(
        chart=chart,
        kind=type(chart).__name__.lower(),
        size=size,
        left=left,
        right=right,
        width=WIDTH[size] - left - right,
        height=pitch * len(names),
        names=names,
        left_out=omitted(len(texts), len(names), "rows"),
    )
    return plot, [name.y for name in names]


def bars(chart: Bars, size: Size) -> Plot:
    shown = chart.bars[:MOST_ROWS]
    whole = all(float(bar.value).is_integer() and bar.low is None for bar in shown)
    decimals = (
        0 if whole and any(bar.value > 1 for bar in shown) else places(bar.value for bar in shown)
    )
    values = [
        Label(
            percent(bar.value)
            if chart.percent and known(bar.value)
            else fixed(bar.value, decimals),
            marked=bar.marked,
            aside="" if bar.rows is None else counted(bar.rows, "row"),
        )
        for bar in shown
    ]
    has_rows = any(value.aside for value in values)
    right = column(text for value in values for text in (value.text, value.aside))
    pitch = 27 if has_rows else 20 if len(shown) <= 8 else 14
    plot, middles = _rows(chart, size, [bar.label for bar in chart.bars], pitch, right)
    ends = [end for bar in shown for end in (bar.value, bar.low, bar.high)]
    axis = scale([0, *ends], plot.width, percent=chart.percent)
    plot.rule(axis)
    for bar, name, value, y in zip(shown, plot.names, values, middles, strict=True):
        name.marked, value.y = bar.marked, y
        _bar(plot, axis, bar, y, thickness=12 if len(shown) <= 8 else 9)
    plot.values = values
    return plot


def _bar(plot: Plot, axis: Scale, bar: Bar, y: float, thickness: int) -> None:
    if known(bar.value):
        start, end = sorted((axis.at(0), axis.at(bar.value)))
        pen = "marked" if bar.marked else "bar"
        plot.box(pen, start, y - thickness / 2, max(end - start, 1), thickness)
    if known(bar.low) and known(bar.high):
        low, high = axis.at(bar.low), axis.at(bar.high)
        plot.draw("whisker", f"M{low} {y - 2.5}v5M{low} {y}H{high}M{high} {y - 2.5}v5")


def timeline(chart: Timeline, size: Size) -> Plot:
    spans = chart.spans[:MOST_ROWS]
    decimals = places((end for span in spans for end in (span.start, span.end)), 4)

    def moment(value: float) -> str:
        return day(value).isoformat() if chart.dates and known(value) else fixed(value, decimals)

    texts = [(f"{moment(s.start)} to {moment(s.end)}", counted(s.rows, "row")) for s in spans]
    right = column(text for pair in texts for text in pair)
    plot, middles = _rows(chart, size, [span.label for span in chart.spans], 30, right)
    ends = [end for span in spans for end in (span.start, span.end)]
    axis = scale(ends, plot.width, dates=chart.dates)
    plot.rule(axis)
    for index, (span, (when, rows), y) in enumerate(zip(spans, texts, middles, strict=True)):
        plot.values.append(Label(when, y=y, aside=rows))
        if known(span.start) and known(span.end):
            start, end = axis.at(span.start), axis.at(span.end)
            plot.box("marked" if index % 2 else "bar", start, y - 7, max(end - start, 2), 14)
    return plot


def swarm(chart: Swarm, size: Size) -> Plot:
    plot, middles = _rows(chart, size, [row.label for row in chart.rows], 20, 10)
    rows = [_thinned(row) for row in chart.rows[:MOST_ROWS]]
    axis = scale([0, *(value for row in rows for value, _ in row)], plot.width)
    plot.rule(axis)
    for row, middle in zip(rows, middles, strict=True):
        # Dots that share a slot stack outwards, closer together in a crowded row.
        slots = [round(axis.at(value) / 3) for value, _ in row]
        rise = min(2.4, 15 / max(Counter(slots).values(), default=1))
        stacked: Counter[int] = Counter()
        for (value, shade), slot in zip(row, slots, strict=True):
            level = (stacked[slot] + 1) // 2 * (-1) ** stacked[slot]
            stacked[slot] += 1
            pen = f"shade{shade}" if 0 <= shade <= 4 else "unshaded"
            plot.dot(pen, axis.at(value), middle + level * rise)
    return plot


def _thinned(row: Dots) -> list[tuple[float, int]]:
    """Evenly spaced order statistics, which keep the shape and both extremes."""
    dots = [dot for dot in zip(row.values, row.shades, strict=False) if known(dot[0])]
    if len(dots) <= MOST_DOTS:
        return dots
    return [dots[round(i * (len(dots) - 1) / (MOST_DOTS - 1))] for i in range(MOST_DOTS)]


def curve(chart: Curve, size: Size) -> Plot:
    shown = chart.series[:MOST_SERIES]
    height = 112
    heights = [
        y for series in shown for y in (*series.y, *(series.low or ()), *(series.high or ()))
    ]
    up = scale(heights, height, percent=chart.percent, upright=True)
    left = column(text for _, text in up.ticks)
    plot = Plot(
        chart=chart,
        kind="curve",
        size=size,
        left=left,
        right=16,
        width=WIDTH[size] - left - 16,
        height=height,
        names=[Label(text, y=height - y) for y, text in up.ticks],
        left_out=omitted(len(chart.series), len(shown), "lines"),
    )
    across = scale((x for series in shown for x in series.x), plot.width, dates=chart.dates)
    plot.ticks = [Label(text, x) for x, text in across.ticks]
    plot.draw("rule", "".join(f"M0 {name.y:.1f}H{plot.width}" for name in plot.names))
    plot.draw(
        "zero", f"M0 {height}H{plot.width}" + "".join(f"M{t.x} {height}v-3" for t in plot.ticks)
    )

    def points(xs: list[float], ys: list[float] | None) -> list[str]:
        pairs = [(x, y) for x, y in zip(xs, ys or (), strict=False) if known(x) and known(y)]
        return [f"{across.at(x)} {height - up.at(y):.1f}" for x, y in pairs]

    for index, series in enumerate(shown):
        pen = f"{'guide' if series.dashed else 'line'}{index}"
        if band := points(series.x, series.high) + points(series.x, series.low)[::-1]:
            plot.draw(f"band{index}", f"M{'L'.join(band)}z")
        if line := points(series.x, series.y):
            plot.draw(pen, f"M{'L'.join(line)}")
        if not series.dashed and len(line) <= 30:
            plot.draw(f"point{index}", "".join(f"M{point}h.01" for point in line))
        if len(shown) > 1:
            plot.key.append((pen, short(plain(series.name), 28)))
    return plot
