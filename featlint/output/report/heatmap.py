"""The geometry of a grid of coloured cells."""

from featlint.core.charts import Grid
from featlint.output.report.frame import WIDTH, Label, Plot, Size, omitted, row_names
from featlint.output.report.phrases import fixed, known, places, plain, short, width
from featlint.output.report.scales import FONT

MOST_CELLS = 24  # on a side
LEVELS = 8  # of colour on each side of the centre
MOST_NUMBERS = 36  # a larger grid prints only its strongest values


def grid(chart: Grid, size: Size) -> Plot:
    rows, columns = chart.rows[:MOST_CELLS], chart.columns[:MOST_CELLS]
    # A matrix of features numbers them, which spares the reader turned or truncated headings.
    mirrored = is_matrix(chart)
    pitch = min(max(112 // max(len(rows), 1), 15), 28)
    names, left, pitch = row_names(rows, size, pitch, wrap=not mirrored)
    if mirrored:
        left += 18
        for number, name in enumerate(names, 1):
            name.number = number
    plot = Plot(
        chart=chart,
        kind="grid",
        size=size,
        left=left,
        right=0,
        width=WIDTH[size] - left,
        height=pitch * len(rows),
        names=names,
        left_out=omitted(len(chart.rows), len(rows), "rows")
        or omitted(len(chart.columns), len(columns), "columns"),
    )
    across = plot.width / max(len(columns), 1)
    _headings(plot, [plain(name) for name in columns], across, mirrored)
    cells = {
        (row, place): value
        for row, values in enumerate(chart.values[: len(rows)])
        for place, value in enumerate(values[: len(columns)])
        if known(value)
    }
    levels = _levels(plot, cells, chart.centre)
    for row in range(len(rows)):
        for place in range(len(columns)):
            x, y = place * across, row * pitch
            if mirrored and row == place:
                plot.box("itself", x + 0.5, y + 0.5, across - 1, pitch - 1)
                cells.pop((row, place), None)
            elif (row, place) in cells:
                plot.box(f"heat{levels[row, place]}", x + 0.5, y + 0.5, across - 1, pitch - 1)
            else:
                plot.draw("absent", f"M{x + across / 2 - 3:.1f} {y + pitch / 2}h6")
    decimals = places(cells.values(), 2)
    decimals = max(decimals, 2) if all(abs(value) <= 1 for value in cells.values()) else decimals
    numbered = list(cells)
    if len(numbered) > MOST_NUMBERS:
        strong = [
            at for at in cells if abs(levels[at]) > LEVELS / 2 and (at[0] > at[1] or not mirrored)
        ]
        numbered = sorted(strong, key=lambda at: -abs(cells[at] - (chart.centre or 0)))[
            : MOST_NUMBERS // 2
        ]
    for row, place in numbered:
        text = fixed(cells[row, place], decimals)
        if width(text) * FONT * 0.9 <= across:
            plot.cells.append(Label(text, (place + 0.5) * across, (row + 0.5) * pitch))
    level = [*plot.cells, *([] if plot.slanted else plot.ticks)]
    widest = max((width(line) for label in level for line in label.text.split("\n")), default=0)
    plot.least = min(round(len(columns) * max(widest * FONT, 20)), plot.width)
    return plot


def is_matrix(chart: Grid) -> bool:
    return chart.rows == chart.columns and chart.x_axis == chart.y_axis


def _headings(plot: Plot, texts: list[str], across: float, mirrored: bool) -> None:
    """Column names below the grid, on up to two lines, or slanted where those would not fit."""
    room = (across - 2) / FONT
    folded = [text if width(text) <= room else "\n".join(text.rsplit(" ", 1)) for text in texts]
    fits = all(width(line) * 0.92 <= room for text in folded for line in text.split("\n"))
    if mirrored:
        folded = [str(number) for number in range(1, len(texts) + 1)]
    elif not fits:
        # The first one leans out to the left, under the row names.
        folded = [short(text, min(11, (plot.left + 10) / FONT)) for text in texts]
        plot.slanted = True
        plot.below += round(max(map(width, folded)) * FONT * 0.55)
    plot.ticks = [Label(text, (index + 0.5) * across) for index, text in enumerate(folded)]
    plot.below += 11 * any("\n" in text for text in folded)


def _levels(
    plot: Plot, cells: dict[tuple[int, int], float], centre: float | None
) -> dict[tuple[int, int], int]:
    """Each cell's step of colour, negative below the centre. Also fills in the key."""
    low, high = min(cells.values(), default=0), max(cells.values(), default=1)
    origin = low if centre is None else centre
    reach = max(high - origin, origin - low) or 1

    def level(value: float) -> int:
        return round((value - origin) / reach * LEVELS)

    decimals = places((low, high), 2) + (max(abs(low), abs(high)) == 1)
    ends = {
        level(value): value for value in (low, (low + high) / 2 if centre is None else centre, high)
    }
    plot.key = [(f"heat{step}", fixed(value, decimals)) for step, value in sorted(ends.items())]
    return {at: level(value) for at, value in cells.items()}
