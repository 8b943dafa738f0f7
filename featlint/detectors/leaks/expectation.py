"""Tests pure regions against what a model of the other columns expected there."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.facts import Leak
from featlint.detectors.leaks.suspects import Suspect, critical_ratio, same_rows
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW
from featlint.stats.regions import is_pure, log_ratio

ROUNDS = 3
STRONG = 0.25  # the share of the target's entropy that one column explains
MIXED = 0.10  # the share of exceptions that the other columns must have expected
MANY, RARE = 30, 0.005  # or, where the rest is as clean as a copy, how many, and what share
NONE = 0.02  # of the expected exceptions: as good as none
EDGES = 100  # the searches that choosing a range's edges amounts to
# In nats. Honest columns have small pure corners, and set one of many classes apart by luck.
CONVINCING, OF_MANY_CLASSES, OF_TWO_COLUMNS = 25, 40, 100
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
    """One leak would explain another away, so suspects are set aside together, with their twins.

    Only a quarter of the columns go at a time: in a table that is separable by nature most columns
    have pure regions, and the rest must stay to say so.
    """
    accused = {j for leak in known if leak.certain for j in study.indices(leak.features)}
    waiting = sorted(suspects, key=lambda each: (len(each.columns), -each.region.log_ratio))
    found: dict[tuple[int, ...], Leak] = {}
    most = max(4, len(study.varying) // 4)

    def tested(batch: list[Suspect], also: Iterable[int] = ()) -> Iterator[Leak]:
        out = {j for each in batch for j in each.columns}.union(also)
        fit = study.reference(set(study.varying) - accused - out - study.association.twins(out))
        return filter(None, (_tested(study, each, fit.expected) for each in batch))

    for _ in range(ROUNDS if waiting else 0):
        (batch, waiting), before = _batch(waiting, most), len(accused)
        for leak in tested(batch):
            columns = leak.proof.suspect.columns
            if columns not in found or leak.certain > found[columns].certain:
                found[columns] = leak
                accused.update(columns if leak.certain else ())
        if len(accused) == before or not waiting:
            break

    # A smooth leak can explain the others away. So beside a leak, cleared suspects are tested
    # again without the strongest columns, and can then raise a question.
    cleared = [
        each for each in suspects if each.columns not in found and accused.isdisjoint(each.columns)
    ]
    strong = [
        j for j in study.varying if study.relevance[j].explained >= STRONG and j not in accused
    ]
    if accused and cleared and 0 < len(strong) <= most:
        for leak in tested(_batch(cleared, most)[0], strong):
            leak.certain = False
            found.setdefault(leak.proof.suspect.columns, leak)

    alone = [leak for leak in found.values() if len(leak.features) == 1]
    for at, leak in enumerate(alone):
        twins = (
            other
            for other in alone[:at]
            if same_rows(leak.proof.suspect.mask, other.proof.suspect.mask)
        )
        leak.same_rows_as = next((other.features[0] for other in twins), None)
    return list(found.values())


def _batch(suspects: list[Suspect], most: int) -> tuple[list[Suspect], list[Suspect]]:
    """The first suspects, and the rest. Those that share a column or their rows count as one."""
    batch, rest, masks, columns = list[Suspect](), list[Suspect](), list[Array](), set[int]()
    for suspect in suspects:
        if columns.isdisjoint(suspect.columns) and not any(
            same_rows(suspect.mask, m) for m in masks
        ):
            if len(masks) == most:
                rest.append(suspect)
                continue
            masks.append(suspect.mask)
        batch.append(suspect)
        columns.update(suspect.columns)
    return batch, rest


def _tested(study: Study, suspect: Suspect, expected: Array) -> Leak | None:
    folds, label = study.folds, suspect.region.label
    inside = suspect.mask[folds.scored]
    chance = expected[:, label] if expected.ndim == 2 else np.abs(1 - label - expected)
    overall = float(suspect.counts[:, label].sum() / suspect.counts.sum())
    modelled = bool(np.count_nonzero(folds.weight[inside]) >= FEW)
    share = float(np.average(chance[inside], weights=folds.weight[inside])) if modelled else overall
    effect = folds.dependence.design_effect(inside, (folds.y == label) - chance) if modelled else 1
    certain = _is_identity(suspect) or _certain(study, suspect, effect, 1 - share, overall)
    if certain is None:
        return None
    proof = Unexpected(suspect, study.task.classes[label], study.rows.y == label, share, modelled)
    features = study.named(suspect.columns)
    return Leak(features=features, mechanism=suspect.mechanism, certain=bool(certain), proof=proof)


def _is_identity(suspect: Suspect) -> bool:
    """Two columns that are equal for one class and for no other need no model to accuse them."""
    equal, inside = suspect.subject.values == 0, suspect.mask
    both_sides = suspect.region.complete and min(inside.sum(), (~inside).sum()) >= MANY
    return bool(
        suspect.signs and both_sides and any(same_rows(equal, s) for s in (inside, ~inside))
    )


def _certain(
    study: Study, suspect: Suspect, effect: float, mixed: float, overall: float
) -> bool | None:
    """True for a leak, False for a question, and None if the other columns saw it coming."""
    region = suspect.region
    rows, misses = region.rows / effect, region.misses / effect
    ratio = log_ratio(rows, misses, mixed)
    if not is_pure(rows, misses, mixed) or ratio < critical_ratio(
        study, EDGES if region.shape == "range" else 1
    ):
        return None
    exact = rows * mixed >= MANY and misses <= NONE * rows * mixed
    by_missing = region.shape in ("missing", "present")
    if mixed >= MIXED or (exact and (region.complete or by_missing) and mixed >= RARE):
        members = suspect.counts.sum(axis=0)
        if suspect.operator or (len(members) > 2 and not by_missing):
            return ratio >= (OF_TWO_COLUMNS if suspect.operator else OF_MANY_CLASSES)
        return bool(ratio >= CONVINCING or region.rows >= MUCH_OF_THE_CLASS * members[region.label])
    # No rare outcome at all where many were due may be a rule of the trade, so a person decides.
    return False if exact and overall > 0.5 and mixed > 0.3 * (1 - overall) else None
