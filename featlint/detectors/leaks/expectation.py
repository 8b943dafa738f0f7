"""Tests pure regions against what a model of the other columns expected there."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.detectors.leaks.members import blamed
from featlint.detectors.leaks.suspects import Suspect, critical_ratio, same_rows
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, standardised
from featlint.stats.contingency import variance_explained
from featlint.stats.regions import is_pure, log_ratio

ROUNDS = 3
MIXED = 0.10  # the share of exceptions that the other columns must have expected
MANY, RARE = 30, 0.005  # or, where the rest is as clean as a copy, how many, and what share
NONE = 0.02  # of the expected exceptions: as good as none
EDGES = 100  # the searches that choosing a range's edges amounts to
# In nats. Honest columns have small pure corners, and set one of many classes apart by luck.
CONVINCING, OF_MANY_CLASSES, OVERWHELMING = 25, 40, 100
STRONG, UNRELATED = 0.25, 0.03  # what a column explains: of the target; of a mark, within its class
MUCH_OF_THE_CLASS = 0.1


@dataclass(frozen=True)
class Unexpected:
    suspect: Suspect
    label: str  # of the class that the region holds
    members: Array  # flags that class's training rows
    expected: float  # its share in the region, by the other columns
    modelled: bool  # False if the models' sample misses the region; `expected` is then overall


def unexpected_regions(
    study: Study, suspects: Sequence[Suspect], known: Sequence[Leak]
) -> list[Leak]:
    """One leak would explain another away, so suspects are set aside together, with their twins:
    the strongest; then every mark; then also the strong columns that have no bearing on a mark."""
    accused = {j for leak in known if leak.certain for j in study.indices(leak.features)}
    found: dict[tuple[int, ...], Leak] = {}

    def open_(among: Iterable[Suspect]) -> list[Suspect]:
        return [each for each in among if accused.isdisjoint(each.columns)]

    def test(batch: Sequence[Suspect], also: Iterable[int] = ()) -> None:
        out = {j for each in batch for j in each.columns}.union(also)
        rest = set(study.varying) - accused - out - study.association.twins(out)
        for each in batch:
            leak = _tested(study, each, study.reference(rest).expected)
            if leak and (each.columns not in found or leak.certain > found[each.columns].certain):
                found[each.columns] = leak
                accused.update(study.indices(leak.features) if leak.certain else ())

    ranked = sorted(suspects, key=lambda each: (len(each.columns), -each.region.log_ratio))
    marks = list(_marks(ranked))
    marked = {each.columns[0] for each in marks}
    for _ in range(ROUNDS):
        before = len(accused)
        test(batch := list(_strongest(study, open_(ranked))))
        if not {each.columns for each in batch}.issuperset(each.columns for each in open_(marks)):
            test(open_(marks))
        strong = {j for j in study.varying if study.relevance[j].explained >= STRONG}
        if strong := strong - marked - accused:
            large = (each for each in open_(marks) if each.region.log_ratio >= OVERWHELMING)
            test([each for each in large if _is_unrelated(study, each, strong)], strong | marked)
        if len(accused) == before:
            break

    alone = [leak for leak in found.values() if len(leak.proof.suspect.columns) == 1]
    for at, leak in enumerate(alone):
        mask = leak.proof.suspect.mask
        twins = (other for other in alone[:at] if same_rows(mask, other.proof.suspect.mask))
        leak.same_rows_as = next((other.features[0] for other in twins), None)
    return list(found.values())


def _marks(suspects: Sequence[Suspect]) -> Iterator[Suspect]:
    """What a later process leaves behind marks one class. A natural trait has levels for each."""
    levels = [each for each in suspects if each.subject.distinct > 2 and not each.subject.ordered]
    labels = Counter(columns for columns, _ in {(e.columns, e.region.label) for e in levels})
    return (each for each in suspects if each.is_a_mark and labels[each.columns] < 2)


def _is_unrelated(study: Study, mark: Suspect, columns: Iterable[int]) -> bool:
    """Whether, within its class, none of these columns says which rows are marked."""
    members = study.rows.y == mark.region.label
    z = standardised(mark.mask[members].astype(float))
    bins = (study.columns[j].coarse(8)[members] for j in columns)
    return all(variance_explained(each, z) < UNRELATED for each in bins)


def _strongest(study: Study, suspects: list[Suspect]) -> Iterator[Suspect]:
    """A quarter of the columns: in a table that is separable by nature most columns have pure
    regions, and the rest must stay to say so. Those that share a column or rows count as one."""
    most, masks, columns = max(4, len(study.varying) // 4), list[Array](), set[int]()
    for each in suspects:
        if columns.isdisjoint(each.columns) and not any(same_rows(each.mask, m) for m in masks):
            if len(masks) >= most:
                continue
            masks.append(each.mask)
        columns.update(each.columns)
        yield each


def _tested(study: Study, suspect: Suspect, expected: Array) -> Leak | None:
    folds, label = study.folds, suspect.region.label
    inside = suspect.mask[folds.scored]
    chance = expected[:, label] if expected.ndim == 2 else np.abs(1 - label - expected)
    overall = float(suspect.counts[:, label].sum() / suspect.counts.sum())
    modelled = bool(np.count_nonzero(folds.weight[inside]) >= FEW)
    share = float(np.average(chance[inside], weights=folds.weight[inside])) if modelled else overall
    effect = folds.dependence.design_effect(inside, (folds.y == label) - chance) if modelled else 1
    certain = _is_identity(suspect) or _certain(study, suspect, effect, 1 - share)
    sure = bool(certain) and not suspect.may_be_a_rule
    # Many classes that each have their own values, as species do, are not worth a question.
    natural = len(study.task.classes) > 2 and suspect.region.shape in ("range", "levels")
    if certain is None or (natural and not sure):
        return None
    leak = Leak(features=study.named(suspect.columns), mechanism=suspect.mechanism, certain=sure)
    members = study.rows.y == label
    leak.proof = Unexpected(suspect, study.task.classes[label], members, share, modelled)
    return blamed(study, suspect.columns, leak) if suspect.signs else leak


def _is_identity(suspect: Suspect) -> bool:
    """Two columns that are equal for one class and for no other need no model to accuse them."""
    equal, inside = suspect.subject.values == 0, suspect.mask
    both_sides = suspect.region.complete and min(inside.sum(), (~inside).sum()) >= MANY
    return bool(
        suspect.signs and both_sides and any(same_rows(equal, s) for s in (inside, ~inside))
    )


def _certain(study: Study, suspect: Suspect, effect: float, mixed: float) -> bool | None:
    """True for a leak, False for a question, and None if the other columns saw it coming."""
    region = suspect.region
    rows, misses = region.rows / effect, region.misses / effect
    ratio, tries = log_ratio(rows, misses, mixed), EDGES if region.shape == "range" else 1
    if not is_pure(rows, misses, mixed) or ratio < critical_ratio(study, tries):
        return None
    exact = rows * mixed >= MANY and misses <= NONE * rows * mixed
    by_missing = region.shape in ("missing", "present")
    whole = (region.complete or by_missing) and not suspect.stratum
    if mixed < MIXED and not (exact and whole and mixed >= RARE):
        return None
    members = suspect.counts.sum(axis=0)
    if suspect.operator or (len(members) > 2 and not by_missing):
        return ratio >= (OVERWHELMING if suspect.operator else OF_MANY_CLASSES)
    return bool(ratio >= CONVINCING or region.rows >= MUCH_OF_THE_CLASS * members[region.label])
