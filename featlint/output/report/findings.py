"""The findings in the order of the report, with no picture drawn twice."""

import msgspec
from msgspec import Struct

from featlint.core.charts import Chart
from featlint.core.findings import SEVERITIES, Finding
from featlint.core.result import Result
from featlint.output.report.phrases import short, width


class Numbered(Struct):
    number: int
    finding: Finding
    blocks: bool
    asks: bool
    charts: list[Chart] = []  # those that no earlier finding has
    repeats: list[tuple[str, int]] = []  # the title of each other one, and where it is drawn

    @property
    def about(self) -> str:
        """Its columns, as far as a heading has room for them."""
        names = self.finding.features
        if len(names) <= 3 and width(joined := ", ".join(names)) <= 25:
            return joined
        return short(names[0], 19) + (f" and {len(names) - 1:,} more" if names[1:] else "")


def numbered(result: Result, pictures: int) -> list[Numbered]:
    """Gravest first. Only the first `pictures` charts of a finding count as drawn."""

    def rank(finding: Finding) -> int:
        return SEVERITIES.index(finding.severity or "warning")

    ordered = sorted(result.findings, key=lambda found: (rank(found), not found.question))
    limit = SEVERITIES.index(result.fail_on)
    drawn: dict[bytes, int] = {}
    findings = []
    for number, finding in enumerate(ordered, 1):
        one = Numbered(number, finding, rank(finding) <= limit, bool(finding.question))
        for chart in finding.charts[:pictures]:
            first = drawn.setdefault(msgspec.json.encode(chart), number)
            if first == number:
                one.charts.append(chart)
            else:
                one.repeats.append((chart.title, first))
        findings.append(one)
    return findings
