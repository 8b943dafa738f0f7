"""Which charts share a row."""

from featlint.core.charts import Bars, Chart, Curve, Grid, Swarm, Timeline
from featlint.output.report import heatmap, plots
from featlint.output.report.frame import Plot, Size
from featlint.output.report.phrases import plain, width

OVERVIEW = {
    "Which features matter": ("permutation", "shap"),
    "Which features overlap": ("association",),
    "How the strongest ones act, alone and in pairs": ("dependence", "interactions"),
}


def arranged(charts: list[Chart], *, open_end: bool = False) -> list[list[Plot]]:
    """Rows of one wide chart or two narrow ones.

    A narrow chart without a neighbour is widened, unless it comes last and the caller has
    something to put beside it (`open_end`).
    """
    rows: list[list[Chart]] = []
    for chart in charts:
        if rows and len(rows[-1]) == 1 and not (_needs_room(chart) or _needs_room(rows[-1][0])):
            rows[-1].append(chart)
        else:
            rows.append([chart])

    def size(row: list[Chart]) -> Size:
        if len(row) == 2:
            return "half"
        return "most" if open_end and row is rows[-1] and not _needs_room(row[0]) else "wide"

    return [[_plot(chart, size(row)) for chart in row] for row in rows]


def overview(charts: dict[str, list[Chart]]) -> dict[str, list[list[Plot]]]:
    """Rows of charts under each heading that has any."""
    groups = {
        heading: [chart for key in keys for chart in charts.get(key, [])]
        for heading, keys in OVERVIEW.items()
    }
    return {heading: arranged(group) for heading, group in groups.items() if group}


def _needs_room(chart: Chart) -> bool:
    match chart:
        case Bars():
            longest = max((width(plain(bar.label)) for bar in chart.bars), default=0)
            return len(chart.bars) > 10 or longest > 26
        case Swarm():
            return len(chart.rows) > 10
        case Grid():
            return len(chart.columns) > 8
    return isinstance(chart, Timeline)


def _plot(chart: Chart, size: Size) -> Plot:
    match chart:
        case Bars():
            return plots.bars(chart, size)
        case Curve():
            return plots.curve(chart, size)
        case Grid():
            return heatmap.grid(chart, size)
        case Timeline():
            return plots.timeline(chart, size)
    return plots.swarm(chart, size)
