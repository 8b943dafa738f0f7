"""The geometry that all charts share.

Marks are SVG and stretch with the page. Labels are HTML laid over them: they keep their size on a
phone, and WeasyPrint, which sets SVG text one letter at a time, shapes them properly and quickly.
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from featlint.core.charts import Chart
from featlint.output.report.phrases import plain, short, width
from featlint.output.report.scales import FONT, Scale

Size = Literal["half", "most", "wide"]
# On paper, in pixels: a figure's width, and the most of it that row names may take.
WIDTH: dict[Size, int] = {"half": 316, "most": 382, "wide": 658}
BOLD = 1.1  # how much wider a marked label is
NAMES: dict[Size, int] = {"half": 132, "most": 156, "wide": 176}


class Label(Struct):
    text: str
    x: float = 0  # pixels from the field's left edge
    y: float = 0  # and from its top
    marked: bool = False
    aside: str = ""  # quieter text after it
    number: int = 0  # by which a column heading refers to this row
    full: str = ""  # the whole text, if it was shortened


class Plot(Struct, kw_only=True):
    """A field of marks with labels around it. `paths` holds SVG path data by the name of a pen."""

    chart: Chart
    kind: str
    size: Size
    left: int
    right: int
    width: int
    height: int
    paths: dict[str, str] = {}
    names: list[Label] = []  # left of the field
    values: list[Label] = []  # right of it
    ticks: list[Label] = []  # below it
    cells: list[Label] = []  # on it
    below: int = 17  # the height of the ticks
    least: int = 0  # on a screen too narrow for this width, the field scrolls
    slanted: bool = False  # ticks too long to stand side by side
    key: list[tuple[str, str]] = []  # pen and meaning
    left_out: str = ""

    def draw(self, pen: str, path: str) -> None:
        self.paths[pen] = self.paths.get(pen, "") + path

    def box(self, pen: str, x: float, y: float, across: float, down: float) -> None:
        self.draw(pen, f"M{x:.1f} {y:.1f}h{across:.1f}v{down:.1f}h{-across:.1f}z")

    def dot(self, pen: str, x: float, y: float) -> None:
        """A line too short to see but for its round cap, which stays round when stretched."""
        self.draw(pen, f"M{x:.1f} {y:.1f}h.01")

    def rule(self, axis: Scale) -> None:
        """Tick labels below the field, each with a faint upright line."""
        for x, text in axis.ticks:
            self.ticks.append(Label(text, x))
            self.draw("zero" if text in ("0", "0%") else "rule", f"M{x} 0V{self.height}")


def column(texts: Iterable[str]) -> int:
    """The pixels that a column of labels needs, with its gutter."""
    return round(max(map(width, texts), default=0) * FONT) + 9


def row_names(
    texts: list[str], size: Size, pitch: int, *, wrap: bool = True
) -> tuple[list[Label], int, int]:
    """Labels for rows, their column's width, and the rows' pitch, which grows for two lines."""
    texts = [plain(text) for text in texts]
    left = min(round(BOLD * column(texts)), NAMES[size])
    line = (left - 8) / FONT
    # Words wrap, at some waste. One long word is shortened instead, unless there are few rows.
    wraps = [wrap and width(text) > line and (" " in text or len(texts) <= 8) for text in texts]
    pitch = max(pitch, 26) if any(wraps) else pitch
    labels = []
    for index, (text, folded) in enumerate(zip(texts, wraps, strict=True)):
        shown = _two_lines(text, line) if folded else short(text, line)
        labels.append(Label(shown, y=(index + 0.5) * pitch, full=text if "…" in shown else ""))
    return labels, left, pitch


def _two_lines(text: str, line: float) -> str:
    """Break after the last whole word that fits, or failing that in the middle of one."""
    fits = max(end for end in range(min(len(text), 80)) if width(text[:end]) <= line)
    breaks = (text.rfind(mark, 0, fits) + 1 for mark in " _")
    end = next((end for end in breaks if end > fits / 3), fits)
    return f"{text[:end].rstrip()}\n{short(text[end:], line)}"


def omitted(total: int, shown: int, noun: str) -> str:
    return f"The first {shown} of {total:,} {noun} are drawn." if total > shown else ""
