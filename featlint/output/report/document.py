"""What the templates are given, and how much of it each medium has room for."""

from pathlib import Path

from msgspec import Struct

from featlint.core import VERSION
from featlint.core.result import STAND_IN, Result
from featlint.output.report import basis, environment, features, layout, methods, summary
from featlint.output.report.findings import shown


class Medium(Struct, frozen=True, kw_only=True):
    name: str
    summary_lines: int  # that page one has for its lists and tables
    rows: int  # of the feature table, and of a table of findings
    compared: int  # rows of the side-by-side table
    names: int  # in one list of columns
    pictures: int  # charts of one finding
    folded: int  # further charts of a table of findings, which a click opens
    trial: bool = False  # the summary alone, to see whether it fits its page


SCREEN = Medium(
    name="screen", summary_lines=60, rows=2500, compared=2500, names=2500, pictures=24, folded=60
)
NOTEBOOK = Medium(
    name="notebook", summary_lines=45, rows=200, compared=200, names=100, pictures=6, folded=12
)
PAPER = Medium(
    name="paper", summary_lines=39, rows=50, compared=15, names=200, pictures=6, folded=0
)


def render(
    result: Result,
    medium: Medium,
    overrides: Path | None,
    template: str = "report.html",
    **more: str,
) -> str:
    findings = shown(result, medium.pictures)
    context = {
        "result": result,
        "medium": medium,
        "paper": medium.name == "paper",
        "version": VERSION,
        "findings": findings,
        "summary": summary.summarise(result, findings, medium.summary_lines),
        "methods": methods.methods(result, medium.compared),
        "features": features.table(result, findings, medium.rows),
        "tones": basis.TONES,
        "stand_in": STAND_IN,
        "overview": layout.overview(result.charts),
    }
    return environment.render(template, context | more, overrides)
