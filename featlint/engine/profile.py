"""What a reviewer needs to know of the rows and of each column, beside the scores."""

from featlint.core.result import Result
from featlint.evidence import Evidence


def add(result: Result, evidence: Evidence) -> None:
    for row in result.features:
        row.confirmed_by = evidence.confirmed.get(row.name)
