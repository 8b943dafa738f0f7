"""A column that is not filled in yet in the rows whose target is not known yet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from featlint.core.facts import Leak
from featlint.measurements.folds import MIN_ROWS
from featlint.measurements.shifts import Shift, shift_of
from featlint.measurements.study import Study
from featlint.stats.levels import PER_TABLE


@dataclass(frozen=True)
class NotYetFilled:
    rows: int
    shift: Shift


def unfilled_without_a_target(study: Study, columns: Sequence[int]) -> Iterator[Leak]:
    cells, coders = study.dataset.unlabelled, study.dataset.coders
    if cells is None or len(cells) < MIN_ROWS:
        return
    names = study.names
    shifts = {
        j: shift_of(study.columns[j], cells.values(names[j], coders[names[j]])) for j in columns
    }
    unfilled = [j for j in columns if shifts[j].kind in ("empty", "default")]
    if len(unfilled) > 0.8 * len(columns):  # they are blank lines or notes, not records
        return
    for j in (j for j in unfilled if study.relevance[j].p < PER_TABLE):
        proof = NotYetFilled(len(cells), shifts[j])
        yield Leak(features=[names[j]], mechanism="unfilled", certain=False, proof=proof)
