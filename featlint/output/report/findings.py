"""The findings in the order of the report, with no picture drawn twice."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from featlint.core.charts import Chart
from featlint.core.findings import SEVERITIES
from featlint.core.result import Result
from featlint.output.formats.groups import Group, Row, grouped, rank
from featlint.output.formats.table import Table, tabulated
from featlint.output.report.phrases import short, width

EXAMPLES, EXAMPLES_OF_ERRORS = 2, 4  # rows of a table whose first picture is drawn below it


class Shown(Struct):
    group: Group
    blocks: bool
    table: Table | None
    charts: list[Chart] = []  # those that no earlier finding has
    repeats: list[tuple[str, int]] = []  # the title of each other one, and where it is drawn
    rest: list[Chart] = []  # left for the JSON result, or folded away

    @property
    def number(self) -> int:
        return self.group.rows[0].number

    @property
    def numbers(self) -> str:
        return f"{self.number} to {self.group.rows[-1].number}" if self.table else str(self.number)

    @property
    def asks(self) -> bool:
        return bool(self.group.first.question)

    @property
    def about(self) -> str:
        """Its columns, as far as a heading has room for them."""
        names = self.group.features
        if len(names) <= 3 and width(joined := ", ".join(names)) <= 22:
            return joined
        return short(names[0], 16) + (f" and {len(names) - 1:,} more" if names[1:] else "")


def shown(result: Result, pictures: int) -> list[Shown]:
    """Only the first `pictures` charts of a finding count as drawn."""
    drawn: dict[bytes, int] = {}
    found = []
    for group in grouped(result):
        blocks = rank(group.first) <= SEVERITIES.index(result.fail_on)
        blocks |= bool(result.blockers and group.first.question)
        found.append(one := Shown(group, blocks, tabulated(group) if group.is_table else None))
        if one.table:
            most = EXAMPLES_OF_ERRORS if group.first.severity == "error" else EXAMPLES
            for charts in filter(None, map(_numbered, group.rows)):
                examples = int(len(one.charts) < most)
                one.charts += charts[:examples]
                one.rest += charts[examples:]
            continue
        charts = [chart for finding in group.rows[0].findings for chart in finding.charts]
        one.rest = charts[pictures:]
        for chart in charts[:pictures]:
            first = drawn.setdefault(msgspec.json.encode(chart), one.number)
            if first == one.number:
                one.charts.append(chart)
            else:
                one.repeats.append((chart.title, first))
    return found


def _numbered(row: Row) -> list[Chart]:
    return [
        replace(chart, title=f"Finding {row.number}: {chart.title}")
        for finding in row.findings
        for chart in finding.charts
    ]
