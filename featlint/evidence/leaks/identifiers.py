"""An identifier that predicts, because records were numbered after they were sorted by outcome."""

import re
from collections.abc import Sequence

import numpy as np

from featlint.core.text import percent
from featlint.core.verdicts import Leak
from featlint.data.dataset import Column
from featlint.evidence.columns.quirks import is_identifier
from featlint.evidence.groundwork import pictures, relevance
from featlint.evidence.groundwork.bins import Binned, binned
from featlint.evidence.groundwork.stats import correlation
from featlint.evidence.groundwork.study import Study

# The share of the target explained. Outcomes bunch in time, so patches prove less than a trend.
TRENDING, PATCHY = 0.07, 0.2
DIGITS, PATTERNS = re.compile("[0-9]+"), 12


def find(study: Study, columns: Sequence[int]) -> list[Leak]:
    serials = [_serial(study.columns[j]) for j in columns if is_identifier(study, j)]
    time = study.rows.time
    if time is not None:  # numbered as they came, a drifting target makes any identifier predict
        clock = binned(Column("", "number"), time).ranks
        serials = [each for each in serials if not abs(correlation(each.ranks, clock)) > 0.9]
    found = relevance.measure(serials, study.outcome, study.signal, study.runner)
    return [
        _leak(study, serial, seen.explained)
        for serial, seen in zip(serials, found, strict=True)
        if seen.p < 1e-6 and seen.explained >= (TRENDING if abs(seen.spearman) > 0.2 else PATCHY)
    ]


def _serial(column: Binned) -> Binned:
    """Codes such as INV-00123 or scan_07.png as their numbers. Free text has none."""
    if column.ordered:
        return column
    levels, numbers = column.column.levels, np.full(column.scale.size, np.nan)
    if len({DIGITS.sub("", level) for level in levels[:1000]}) <= PATTERNS:
        # Several prefixes may be honest categories, so only the digits count.
        numbers[: len(levels)] = [float("".join(DIGITS.findall(v))[:30] or "nan") for v in levels]
    return binned(Column(column.name, "number"), numbers[column.codes])


def _leak(study: Study, serial: Binned, explained: float) -> Leak:
    y, axis = study.shown(serial)
    summary = (
        f"`{serial.name}` is an identifier, yet its order explains {percent(explained)} of "
        f"`{study.target.name}`: the records seem to have been numbered by outcome."
    )
    chart = pictures.response(serial, y, axis, "The outcome along the identifier")
    return Leak(
        features=[serial.name],
        mechanism="identifier",
        summary=summary,
        evidence={"explained": explained},
        charts=[chart],
    )
