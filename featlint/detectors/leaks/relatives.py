"""Columns that seem to be written along with one that comes late. They are only questions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from featlint.core.errors import NotApplicable
from featlint.core.facts import Leak
from featlint.core.names import stems
from featlint.detectors.dependency import linear_dependencies
from featlint.detectors.leaks.suspects import same_rows
from featlint.measurements.bins import MANY_DISTINCT, Binned
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, subsample
from featlint.stats.contingency import crosstab
from featlint.stats.levels import PER_TABLE

MOST_LATE, MOST_CANDIDATES, ROWS = 50, 200, 10_000
STRAYS = 0.02  # the share of rows that may break a pattern
NATS = 20  # how unlikely it must be that one column's rows lie within another's by chance
DEFAULT = 0.3  # a value with this share of the rows stands for "nothing happened"
CLOSE, CLOSER = 0.6, 0.1  # an association with the late column; its lead over that with the target
WORTH = 0.1  # the share of the target that a column must explain to be asked about for that alone
EXACT = 0.999  # the R² of a linear dependency


@dataclass(frozen=True)
class Relative:
    tie: str  # a key of TIES, or "dependency", "through" or "name"


def relatives(
    study: Study, columns: Sequence[int], late: Sequence[Binned], partners: dict[str, str]
) -> Iterator[Leak]:
    """Of the columns that predict. `partners` are in a leak's formula, with its late member."""
    seen, late = study.relevance, late[:MOST_LATE]
    related = sorted(
        (j for j in columns if seen[j].p < PER_TABLE), key=lambda j: -seen[j].explained
    )
    if not late or not (related := related[:MOST_CANDIDATES]):
        return
    both = study.of_columns([*late, *(study.columns[j] for j in related)])
    stem, summed = stems(study.dataset.header), _summed_with(both, len(late)) | partners
    rows = subsample(len(study.rows), ROWS)
    sketches = [_Sketch.of(each, rows) for each in both.columns]

    def ties(at: int, j: int) -> Iterator[tuple[str, str]]:
        name, first = study.names[j], range(len(late))
        for tie, holds in TIES.items():
            yield from ((late[k].name, tie) for k in first if holds(sketches[at], sketches[k]))
        if name in summed:
            yield summed[name], "dependency"
        own = np.fmax(abs(seen[j].spearman), max(seen[j].explained, 0) ** 0.5)
        if own**2 >= WORTH:
            close = both.association.partners(at, max(CLOSE, own + CLOSER))
            yield from ((late[k].name, "through") for k in reversed(close) if k in first)
        if name in stem:
            yield from ((each.name, "name") for each in late if stem.get(each.name) == stem[name])

    for at, j in enumerate(related, len(late)):
        if found := next(ties(at, j), None):
            yield Leak(
                features=[study.names[j]],
                mechanism="relative",
                certain=False,
                relative_of=found[0],
                proof=Relative(found[1]),
            )


@dataclass(frozen=True)
class _Sketch:
    """A column on a sample of rows."""

    column: Binned
    values: Array
    missing: Array
    marked: Array | None  # the rows in which it lacks its default, if it has one

    @staticmethod
    def of(column: Binned, rows: Array) -> "_Sketch":
        peak, values = int(column.counts.argmax()), column.values[rows]
        has_default = column.counts[peak] >= DEFAULT * len(column.values)
        marked = column.codes[rows] != peak if has_default else None
        return _Sketch(column, values, np.isnan(values), marked)


def _same_missing_rows(own: _Sketch, late: _Sketch) -> bool:
    return bool(own.missing.sum() >= FEW and same_rows(own.missing, late.missing))


def _set_only_with(own: _Sketch, late: _Sketch) -> bool:
    if own.marked is None or late.marked is None or not late.marked.any():
        return False
    rows, outside = own.marked.sum(), (own.marked & ~late.marked).sum()
    return bool(outside <= STRAYS * rows and -rows * np.log(late.marked.mean()) >= NATS)


def is_fixed_by(own: Binned, other: Binned) -> bool:
    """As a one-hot flag is by its category."""
    if not own.distinct <= other.distinct <= MANY_DISTINCT:
        return False
    table = crosstab(other.codes, other.scale.size, own.codes, own.scale.size)
    minority = table.sum() - own.counts.max()
    return bool(minority >= FEW and table.sum() - table.max(axis=1).sum() <= STRAYS * minority)


def _later_date(own: _Sketch, late: _Sketch) -> bool:
    if not own.column.column.kind == late.column.column.kind == "date":
        return False
    later, earlier = np.sum(own.values >= late.values), np.sum(own.values < late.values)
    return bool(later >= FEW and earlier <= STRAYS * later)


TIES: dict[str, Callable[[_Sketch, _Sketch], bool]] = {
    "missing": _same_missing_rows,
    "fixed": lambda own, late: is_fixed_by(own.column, late.column),
    "within": _set_only_with,
    "later": _later_date,
}


def _summed_with(study: Study, late: int) -> dict[str, str]:
    """The columns in a linear dependency with one of the first `late`, each with that one."""
    found: dict[str, str] = {}
    with suppress(NotApplicable):
        for each in linear_dependencies(study, study.varying, EXACT):
            members = [each.feature, *each.weights]
            if known := [name for name in members if study.index[name] < late]:
                found |= dict.fromkeys(members, known[0])
    return found
