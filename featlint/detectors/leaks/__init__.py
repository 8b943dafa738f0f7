"""Leaks, found by their mechanism. No threshold on one column's score can tell them from signal."""

from collections.abc import Collection, Iterable, Sequence

from featlint.core.facts import Leak
from featlint.detectors.leaks.bands import cut_from_the_target
from featlint.detectors.leaks.comparisons import differences, pure_comparisons
from featlint.detectors.leaks.copies import copies_of_the_target
from featlint.detectors.leaks.encodings import target_encodings
from featlint.detectors.leaks.expectation import unexpected_regions
from featlint.detectors.leaks.formulas import exact_formulas
from featlint.detectors.leaks.identifiers import ordered_identifiers
from featlint.detectors.leaks.late_dates import late_dates
from featlint.detectors.leaks.partial_copies import partial_copies, pure_within_strata
from featlint.detectors.leaks.parts import bounds, sums_with_a_missing_term
from featlint.detectors.leaks.relatives import relatives
from featlint.detectors.leaks.statuses import pure_statuses
from featlint.detectors.leaks.suspects import pure_regions, pure_spellings
from featlint.detectors.leaks.unlabelled import unfilled_without_a_target
from featlint.detectors.leaks.windows import windows_of_the_target
from featlint.measurements.bins import Binned
from featlint.measurements.study import Study
from featlint.stats.arrays import FEW

# These mechanisms need no model of the other columns.
DIRECT = (
    windows_of_the_target,
    exact_formulas,
    sums_with_a_missing_term,
    copies_of_the_target,
    cut_from_the_target,
    ordered_identifiers,
    target_encodings,
    partial_copies,
)
QUESTIONS = (late_dates, bounds, unfilled_without_a_target)


def find_leaks(study: Study, proven: Collection[str] = ()) -> list[Leak]:
    """Every leak among the columns, whether or not they are in use, but for those `proven`."""
    leaks = [Leak(features=[name], mechanism="replay") for name in proven]

    def unaccused(columns: Iterable[int]) -> list[int]:
        known = {name for leak in leaks if leak.certain for name in leak.features}
        return [j for j in columns if study.names[j] not in known]

    for detector in DIRECT:
        leaks += detector(study, unaccused(study.varying))
    # A region that holds one class is a leak only if the other columns did not expect it.
    if classes := _as_classes(study):
        compared = differences(classes, unaccused(study.varying))
        # A column can be constant in the sample and still leak on a few rows of a large table.
        suspects = pure_regions(classes, study.counts.by_bin, unaccused(range(len(study.names))))
        suspects += pure_spellings(classes, unaccused(range(len(study.names))))
        suspects += pure_within_strata(classes, unaccused(study.varying))
        suspects += pure_comparisons(classes, unaccused(study.varying), compared, suspects)
        leaks += unexpected_regions(classes, suspects, leaks)
        leaks += pure_statuses(classes, unaccused(study.varying), compared[0])
    for question in QUESTIONS:
        leaks += question(study, unaccused(study.varying))
    alone = [leak for leak in leaks if leak.certain and len(leak.features) == 1]
    names = {leak.features[0] for leak in alone}
    return alone[len(proven) :] + [leak for leak in leaks if names.isdisjoint(leak.features)]


def with_relatives(study: Study, leaks: list[Leak], declared: Sequence[Binned]) -> list[Leak]:
    """The leaks, and questions on the relatives of those and of the columns `declared` late."""
    late = {each.name: each for each in declared}
    late |= {n: study.columns[study.index[n]] for k in leaks if k.is_late for n in k.features}
    named = {*late, *(name for leak in leaks if not leak.features[1:] for name in leak.features)}
    partners = {name: leak.features[0] for leak in leaks if leak.certain for name in leak.partners}
    rest = study.varied(set(study.names) - named)
    return [*leaks, *relatives(study, rest, list(late.values()), partners)]


def _as_classes(study: Study) -> Study | None:
    if study.task.classes:
        return study
    if (floor := study.counts.floor) is None:
        return None
    y = (study.rows.y != floor).astype(int)
    return study.classifying(y, (f"{floor:g}", f"other than {floor:g}")) if y.sum() >= FEW else None
