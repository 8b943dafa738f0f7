"""Tests each pure region against what the other columns expected there."""

from collections.abc import Sequence

import numpy as np

from featlint.core.charts import Bar, Bars, Chart
from featlint.core.text import counted, percent
from featlint.core.verdicts import TWINS, Leak
from featlint.data.dataset import Array
from featlint.evidence import pictures
from featlint.evidence.bins import FEW
from featlint.evidence.leaks import regions
from featlint.evidence.leaks.suspects import Suspect, bar
from featlint.evidence.repeats import repeats
from featlint.evidence.study import Study

MIXED = 0.10  # the share of exceptions that the other columns must have expected
MANY = 30  # or, where the rest is as clean as a copy, how many
OVERWHELMING = 25.0  # nats
ROUNDS = 3


def confirmed(study: Study, suspects: Sequence[Suspect], known: Sequence[Leak]) -> list[Leak]:
    """Leaks vouch for each other, so suspects are set aside together, with their twins.

    Only a quarter of the columns go at a time: in a table that is separable by nature most columns
    have pure regions, and the rest must stay to say so.
    """
    aside = {j for leak in known if leak.certain for j in study.places(leak.features)}
    waiting = sorted(suspects, key=lambda each: (len(each.columns), -each.region.surprise))
    found: dict[tuple[int, ...], tuple[Leak, Array]] = {}
    clusters = _clusters(study) if suspects else []
    for _ in range(ROUNDS):
        batch, waiting = _batch(waiting, max(4, len(study.varying) // 4))
        if not batch:
            break
        members = {j for each in batch for j in each.columns}
        twins = {k for j in members for k in study.association.partners(j, TWINS)}
        others = set(study.varying) - aside - members - twins
        predicted, before = study.reference(others).predicted, len(aside)
        for suspect in batch:
            leak, earlier = _judged(study, suspect, predicted, clusters), found.get(suspect.columns)
            if leak and (earlier is None or leak.certain > earlier[0].certain):
                found[suspect.columns] = leak, suspect.mask
                aside.update(suspect.columns if leak.certain else ())
        if len(aside) == before:
            break
    alone = [(leak, mask) for leak, mask in found.values() if len(leak.features) == 1]
    for place, (leak, mask) in enumerate(alone):
        twin = next((other for other, rows in alone[:place] if _same(mask, rows)), None)
        leak.same_rows_as = twin.features[0] if twin else None
    return [leak for leak, _ in found.values()]


def _batch(suspects: list[Suspect], most: int) -> tuple[list[Suspect], list[Suspect]]:
    """The first suspects. Those that share a column or mark the same rows count as one."""
    batch: list[Suspect] = []
    rest: list[Suspect] = []
    masks: list[Array] = []
    columns: set[int] = set()
    for suspect in suspects:
        mask = suspect.mask
        if columns.isdisjoint(suspect.columns) and not any(_same(mask, each) for each in masks):
            if len(masks) == most:
                rest.append(suspect)
                continue
            masks.append(mask)
        batch.append(suspect)
        columns.update(suspect.columns)
    return batch, rest


def _same(a: Array, b: Array) -> bool:
    return bool(np.count_nonzero(a & b) > 0.9 * np.count_nonzero(a | b))


def _judged(study: Study, suspect: Suspect, predicted: Array, clusters: list[Array]) -> Leak | None:
    region, folds = suspect.region, study.folds
    label, inside = region.label, suspect.mask[folds.scored]
    chance = predicted[:, label] if predicted.ndim == 2 else np.abs(1 - label - predicted)
    overall = float(suspect.counts[:, label].sum() / suspect.counts.sum())
    # A region of a huge table can be too small to reach the models' sample.
    sampled = inside.sum() >= FEW
    expected = (
        float(np.average(chance[inside], weights=folds.weight[inside])) if sampled else overall
    )
    mixed = 1 - expected
    residual = (folds.y == label) - chance
    rows = region.rows / max((_design_effect(c, inside, residual) for c in clusters), default=1)
    misses = region.misses * rows / region.rows
    surprise = regions.surprise(rows, misses, mixed)
    searched = region.shape == "stretch"  # its edges were chosen to look pure
    if not regions.pure(rows, misses, mixed) or surprise < bar(study, 100 if searched else 1):
        return None
    exact = rows * mixed >= MANY and misses <= 0.03 * rows * mixed
    by_gaps = region.shape in ("missing", "present")
    certain = mixed >= MIXED or (exact and (region.complete or by_gaps) and mixed >= 0.005)
    # No rare outcome at all where many were due may be a rule of the trade, so a person decides.
    if not certain and not (exact and overall > 0.5 and mixed > 0.15 * (1 - overall)):
        return None
    certain &= _convincing(suspect, surprise)
    share, name = 1 - region.misses / region.rows, study.target.classes[label]
    source = "the other features expect" if sampled else "the overall share is"

    def sentence(where: str, outcome: str) -> str:
        tail = " and almost no other row does" if region.complete else ""
        return (
            f"{where} in {counted(region.rows, 'row')}, and {percent(share)} of them have "
            f"{outcome}{tail}; {source} {percent(expected)}."
        )

    return Leak(
        features=study.named(suspect.columns),
        mechanism=suspect.mechanism,
        certain=bool(certain),
        summary=sentence(suspect.vaguely, "one outcome"),
        detail=sentence(suspect.where, f"`{study.target.name}` {_equal(name)}"),
        evidence={"rows": region.rows, "share": share, "expected": expected},
        charts=_charts(study, suspect, expected, source),
    )


def _convincing(suspect: Suspect, surprise: float) -> bool:
    """Honest columns have small pure corners, and set small or many classes apart by luck."""
    region, members = suspect.region, suspect.counts.sum(axis=0)
    if suspect.mechanism == "combination":
        return surprise >= 4 * OVERWHELMING
    if len(members) > 2 and region.shape not in ("missing", "present"):
        return surprise >= 1.6 * OVERWHELMING
    return bool(surprise >= OVERWHELMING or region.rows >= 0.1 * members[region.label])


def _equal(label: str) -> str:
    return label if label.startswith("other than ") else f"= {label}"


def _clusters(study: Study) -> list[Array]:
    """The ways in which held-out rows come in bunches that share their outcome."""
    found = (repeats(study.columns, study.rows.x), study.rows.group)
    return [each[study.folds.scored] for each in found if each is not None]


def _design_effect(cluster: Array, inside: Array, residual: Array) -> float:
    """How many rows count as one. It is measured outside the region, where no leak can feign it."""
    outside, errors = cluster[~inside], residual[~inside]
    if not inside.any() or not errors.any():
        return 1.0
    sizes = np.bincount(outside)
    effect = np.square(np.bincount(outside, errors)).sum() / (errors @ errors)
    alike = np.clip((effect - 1) * len(errors) / max(sizes @ (sizes - 1), 1), 0, 1)
    within = np.bincount(cluster[inside])
    return float(max(1 + (within @ within / within.sum() - 1) * alike, min(effect, sizes.max()), 1))


def _charts(study: Study, suspect: Suspect, expected: float, source: str) -> list[Chart]:
    region, subject = suspect.region, suspect.subject
    axis = f"Share of rows with {study.target.name} {_equal(study.target.classes[region.label])}"
    rest = suspect.counts[~region.bins]
    inside = suspect.where.replace("`", "")
    bars = [
        pictures.share_bar(inside, region.rows - region.misses, region.rows, marked=True),
        Bar(f"What {source.removesuffix(' is')} there", expected),
    ]
    if rest.sum() >= FEW:
        hits = int(rest[:, region.label].sum())
        bars.append(pictures.share_bar("All other rows", hits, int(rest.sum())))
    charts: list[Chart] = [Bars(axis, bars, percent=True, title="Outcome rate by region")]
    if region.shape == "stretch" and subject.distinct > 4 and len(suspect.columns) == 1:
        y = (study.rows.y == region.label).astype(float)
        charts.append(
            pictures.response(subject, y, axis, "A step, where honest signal has a slope")
        )
    return charts
