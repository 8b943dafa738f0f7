"""What to draw, as data. Each number sums up ten rows or more; none is a raw value of one row."""

from msgspec import Struct


class Figure(Struct, kw_only=True, tag_field="kind", tag=str.lower, omit_defaults=True):
    title: str
    note: str = ""


class Bar(Struct, omit_defaults=True):
    label: str
    value: float
    low: float | None = None
    high: float | None = None
    marked: bool = False  # the bar that the finding is about
    rows: int | None = None


class Bars(Figure):
    """Labelled horizontal bars, with optional intervals."""

    axis: str
    bars: list[Bar]
    percent: bool = False  # values are shares from 0 to 1


class Series(Struct, omit_defaults=True):
    name: str
    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
    dashed: bool = False  # a guide, such as the straight line that r describes


class Curve(Figure):
    x_axis: str
    y_axis: str
    series: list[Series]
    percent: bool = False
    dates: bool = False  # x counts days since 1970


class Grid(Figure):
    """A heatmap. `values[row][column]` is None where there are too few rows to show."""

    x_axis: str
    y_axis: str
    columns: list[str]
    rows: list[str]
    values: list[list[float | None]]
    legend: str
    centre: float | None = None  # colours diverge from this value


class Span(Struct):
    label: str
    start: float
    end: float
    rows: int


class Timeline(Figure):
    spans: list[Span]
    dates: bool = False


class Dots(Struct):
    """One feature's SHAP values, sorted, so that no two features can be joined into a row."""

    label: str
    values: list[float]
    shades: list[int]  # the feature's own quintile, 0 to 4; -1 for a missing value or a category


class Swarm(Figure):
    axis: str
    rows: list[Dots]


Chart = Bars | Curve | Grid | Timeline | Swarm
