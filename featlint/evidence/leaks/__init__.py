"""Leaks, found by their mechanism. No threshold on one column's score can tell them from signal."""

from featlint.core.verdicts import Leak
from featlint.evidence.leaks import (
    comparisons,
    confirm,
    copies,
    encodings,
    formulas,
    identifiers,
    suspects,
)
from featlint.evidence.study import Study


def find(study: Study) -> list[Leak]:
    """Every leak among the columns, whether or not they are in use."""
    leaks: list[Leak] = []

    def rest() -> list[int]:
        """The columns that are not yet known to leak alone."""
        known = {leak.features[0] for leak in leaks if leak.certain and len(leak.features) == 1}
        return [j for j in study.varying if study.names[j] not in known]

    # These mechanisms are proof in themselves.
    for mechanism in (copies, identifiers, encodings, formulas):
        leaks += mechanism.find(study, rest())
    # A region that holds one class is a leak only if the other columns did not expect it.
    if classes := _as_classes(study):
        regions = suspects.find(classes, study.census.counts, _with_rare_values(study, rest()))
        regions += comparisons.find(classes, rest())
        leaks += confirm.confirmed(classes, regions, leaks)
    alone = set(study.named(set(study.varying) - set(rest())))
    alone |= {leak.features[0] for leak in leaks if leak.certain and len(leak.features) == 1}
    return [
        leak
        for leak in leaks
        if (leak.certain and len(leak.features) == 1) or alone.isdisjoint(leak.features)
    ]


def _with_rare_values(study: Study, columns: list[int]) -> list[int]:
    """A column can be constant in the sample and still leak on a few rows of a large table."""
    return sorted({*columns, *(set(range(len(study.columns))) - set(study.varying))})


def _as_classes(study: Study) -> Study | None:
    if study.target.classes:
        return study
    floor = study.census.floor
    if floor is None:
        return None
    y = (study.rows.y != floor).astype(int)
    return study.classifying(y, (f"{floor:g}", f"other than {floor:g}")) if y.sum() >= 10 else None
