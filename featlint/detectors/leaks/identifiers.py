"""An identifier that predicts, because records were numbered after they were sorted by outcome."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.data.dataset import Column
from featlint.detectors.column_issues import is_identifier
from featlint.measurements.bins import Binned, binned
from featlint.measurements.study import Study
from featlint.stats.arrays import correlation
from featlint.stats.levels import PER_COLUMN

# The share of the target explained. Outcomes bunch in time, so patches prove less than a trend.
TRENDING, PATCHY = 0.07, 0.2
NEARLY_ALL, AHEAD = 0.8, 0.05  # the same share: in all, and beyond the best other column
TREND, IN_TIME_ORDER = 0.2, 0.9  # rank correlations: with the target, and with time
DIGITS, PATTERNS = re.compile("[0-9]+"), 12


@dataclass(frozen=True)
class Ordered:
    serial: Binned
    explained: float


def ordered_identifiers(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    serials = [_serial(study.columns[j]) for j in columns if is_identifier(study, j)]
    if serials and study.rows.time is not None:
        # Numbered as they came, a drifting target makes any identifier predict.
        clock = binned(Column("", "number"), study.rows.time).ranks
        serials = [
            each for each in serials if not abs(correlation(each.ranks, clock)) > IN_TIME_ORDER
        ]
    found = [
        Ordered(serial, seen.explained)
        for serial, seen in zip(
            serials, study.relevance_of(serials) if serials else (), strict=True
        )
        if seen.p < PER_COLUMN
        and seen.explained >= (TRENDING if abs(seen.spearman) > TREND else PATCHY)
    ]
    if found and (_outdo(study, found) or _lend_score(study, columns, [e.serial for e in found])):
        yield from (Leak(features=[e.serial.name], mechanism="identifier", proof=e) for e in found)


def _outdo(study: Study, found: list[Ordered]) -> bool:
    """A column that the file was sorted by would explain as much. This needs no refit, which has
    nothing to show where the other columns already score perfectly."""
    own = {each.serial.name for each in found}
    rest = (e.explained for n, e in zip(study.names, study.relevance, strict=True) if n not in own)
    return max(each.explained for each in found) > max(NEARLY_ALL, max(rest, default=0) + AHEAD)


def _lend_score(study: Study, columns: Sequence[int], serials: list[Binned]) -> bool:
    """A file that is sorted by an honest feature numbers its records in that order too."""
    own = study.indices(each.name for each in serials)
    rest = [study.columns[j] for j in columns if j not in own]
    fits = study.of_columns([*rest, *serials]).reference
    return fits.gain(range(len(rest)), range(len(rest) + len(serials))).real


def _serial(column: Binned) -> Binned:
    """Codes such as INV-00123 or scan_07.png as their numbers. Free text has none."""
    if column.ordered:
        return column
    levels, numbers = column.column.levels, np.full(column.scale.size, np.nan)
    if len({DIGITS.sub("", level) for level in levels[:1000]}) <= PATTERNS:
        # Several prefixes may be honest categories, so only the digits count.
        numbers[: len(levels)] = [float("".join(DIGITS.findall(v))[:30] or "nan") for v in levels]
    return binned(Column(column.name, "number"), numbers[column.codes])
