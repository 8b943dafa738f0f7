"""Leaks, found by their mechanism. No threshold on one column's score can tell them from signal."""

from collections.abc import Iterable

from featlint.core.verdicts import Leak
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks import (
    bands,
    comparisons,
    confirm,
    copies,
    encodings,
    formulas,
    identifiers,
    late_dates,
    suspects,
)


def find(study: Study) -> list[Leak]:
    """Every leak among the columns, whether or not they are in use."""
    leaks: list[Leak] = []

    def unaccused(columns: Iterable[int]) -> list[int]:
        known = {name for leak in leaks if leak.certain for name in leak.features}
        return [j for j in columns if study.names[j] not in known]

    # These mechanisms are proof in themselves.
    for mechanism in (copies, bands, identifiers, encodings, formulas):
        leaks += mechanism.find(study, unaccused(study.varying))
    # A region that holds one class is a leak only if the other columns did not expect it.
    if classes := _as_classes(study):
        # A column can be constant in the sample and still leak on a few rows of a large table.
        regions = suspects.find(classes, study.census.counts, unaccused(range(len(study.names))))
        regions += comparisons.find(classes, unaccused(study.varying), regions)
        leaks += confirm.confirmed(classes, regions, leaks)
    leaks += late_dates.find(study, unaccused(study.varying))
    alone = [leak for leak in leaks if leak.certain and len(leak.features) == 1]
    names = {leak.features[0] for leak in alone}
    return alone + [leak for leak in leaks if names.isdisjoint(leak.features)]


def _as_classes(study: Study) -> Study | None:
    if study.target.classes:
        return study
    floor = study.census.floor
    if floor is None:
        return None
    y = (study.rows.y != floor).astype(int)
    return study.classifying(y, (f"{floor:g}", f"other than {floor:g}")) if y.sum() >= 10 else None
