"""Tests one pure region against what a model of the other columns expected there."""

import numpy as np

from featlint.core.charts import Bar, Bars, Chart
from featlint.core.text import counted, percent
from featlint.core.verdicts import Leak
from featlint.data.dataset import Array
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.bins import FEW
from featlint.evidence.groundwork.repeats import repeats
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks import regions
from featlint.evidence.leaks.suspects import Suspect, bar, same

MIXED = 0.10  # the share of exceptions that the other columns must have expected
MANY = 30  # or, where the rest is as clean as a copy, how many
OVERWHELMING = 25.0  # nats


def judged(study: Study, suspect: Suspect, predicted: Array, clusters: list[Array]) -> Leak | None:
    region, folds = suspect.region, study.folds
    label, inside = region.label, suspect.mask[folds.scored]
    chance = predicted[:, label] if predicted.ndim == 2 else np.abs(1 - label - predicted)
    overall = float(suspect.counts[:, label].sum() / suspect.counts.sum())
    # A region of a huge table can be too small to reach the models' sample.
    sampled = np.count_nonzero(folds.weight[inside]) >= FEW
    expected = (
        float(np.average(chance[inside], weights=folds.weight[inside])) if sampled else overall
    )
    residual = (folds.y == label) - chance
    rows = region.rows / max((_design_effect(c, inside, residual) for c in clusters), default=1)
    certain = (
        True if _is_identity(suspect) else _certain(study, suspect, rows, 1 - expected, overall)
    )
    if certain is None:
        return None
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


def _is_identity(suspect: Suspect) -> bool:
    """Two columns that are equal for one class and for no other need no model to accuse them."""
    equal, inside = suspect.subject.values == 0, suspect.mask
    both_sides = suspect.region.complete and min(inside.sum(), (~inside).sum()) >= MANY
    return (
        suspect.mechanism == "comparison"
        and both_sides
        and any(same(equal, side) for side in (inside, ~inside))
    )


def _certain(
    study: Study, suspect: Suspect, rows: float, mixed: float, overall: float
) -> bool | None:
    """True for a leak, False for a question, and None if the other columns saw it coming."""
    region = suspect.region
    misses = region.misses * rows / region.rows
    surprise = regions.surprise(rows, misses, mixed)
    searched = region.shape == "stretch"  # its edges were chosen to look pure
    if not regions.pure(rows, misses, mixed) or surprise < bar(study, 100 if searched else 1):
        return None
    exact = rows * mixed >= MANY and misses <= 0.02 * rows * mixed
    mechanical = region.complete or region.shape in ("missing", "present")
    if mixed >= MIXED or (exact and mechanical and mixed >= 0.005):
        return _convincing(suspect, surprise)
    # No rare outcome at all where many were due may be a rule of the trade, so a person decides.
    return False if exact and overall > 0.5 and mixed > 0.3 * (1 - overall) else None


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


def clusters_of(study: Study) -> list[Array]:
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
