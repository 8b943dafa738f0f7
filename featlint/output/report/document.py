"""What the templates are given, and how much of it each medium has room for."""

from pathlib import Path

from msgspec import Struct

from featlint.core import VERSION
from featlint.core.result import Result
from featlint.output.report import environment, layout, summary, tables
from featlint.output.report.findings import numbered


class Medium(Struct, frozen=True, kw_only=True):
    name: str
    summary_lines: int  # for the lists on page one
    rows: int  # of a table of features
    names: int  # in one list of columns
    findings: int  # shown in full; the rest get their claim only
    pictures: int  # charts of one finding


SCREEN = Medium(name="screen", summary_lines=40, rows=2500, names=2500, findings=200, pictures=24)
NOTEBOOK = Medium(name="notebook", summary_lines=25, rows=200, names=100, findings=40, pictures=6)
PAPER = Medium(name="paper", summary_lines=20, rows=40, names=40, findings=40, pictures=6)


def render(
    result: Result,
    medium: Medium,
    overrides: Path | None,
    template: str = "report.html",
    **more: str,
) -> str:
    findings = numbered(result, medium.pictures)
    context = {
        "result": result,
        "medium": medium,
        "paper": medium.name == "paper",
        "version": VERSION,
        "findings": findings,
        "summary": summary.summarise(result, findings, medium.summary_lines),
        "methods": tables.methods(result, medium.rows),
        "ledger": tables.ledger(result, medium.rows),
        "overview": layout.overview(result.charts),
    }
    return environment.render(template, context | more, overrides)
