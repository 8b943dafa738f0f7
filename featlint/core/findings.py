"""A finding, and the small values it is made of."""

from typing import Any, Literal

from msgspec import Struct

from featlint.core.charts import Chart

Severity = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")


class Location(Struct, frozen=True, omit_defaults=True):
    """A line of a file. In a notebook, `line` counts within the cell; both start at 1."""

    path: str
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{f'cell {self.cell}:' if self.cell else ''}{self.line}"


class Estimate(Struct, frozen=True):
    """A value and its 95% interval."""

    mean: float
    low: float
    high: float


class Finding(Struct, kw_only=True):
    """A claim, its picture, its cost and the action to take.

    The text is plain, with names between backticks. The engine fills in `rule`, and also
    `severity` and `location` unless the rule has set them.
    """

    rule: str = ""
    severity: Severity | None = None
    features: list[str] = []
    message: str
    cost: str = ""
    advice: str
    question: str = ""  # set if only a person can settle it; a finding with none is a defect
    remove: list[str] = []  # the advice as edits to the feature list
    restore: list[str] = []
    subject: str = ""  # tells apart a rule's findings that name no feature, such as by file
    evidence: dict[str, Any] = {}
    location: Location | None = None
    charts: list[Chart] = []

    @property
    def identity(self) -> tuple[str, ...]:
        """What makes two findings the same one. It holds no score, so it survives new data."""
        return (self.rule, self.subject, *sorted(self.features))
