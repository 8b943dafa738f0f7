"""Importance that differs between folds, periods or groups by more than sampling noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from featlint.core.charts import Bar, Bars
from featlint.data.dataset import Array
from featlint.evidence.effects import reversals
from featlint.evidence.effects.importance import Importance, Profile, measure
from featlint.evidence.groundwork import pictures
from featlint.evidence.groundwork.fits import Fits
from featlint.evidence.groundwork.folds import Folds, cut, periods
from featlint.evidence.groundwork.relevance import variance_explained
from featlint.evidence.groundwork.stats import standardised, z_for
from featlint.evidence.groundwork.study import Study

SEGMENT_ROWS, MOST_GROUPS, PERIODS = 50, 24, 6
LEAST = 0.02  # of the loss, where the feature matters
CHANCE = 0.005  # of one false finding over all of the features


@dataclass(frozen=True)
class Segments:
    noun: str
    labels: list[str]
    codes: Array  # for each held-out row; rows of no segment have code len(labels)


@dataclass(frozen=True)
class Swing:
    """Importance is the rise in loss, as a share of the model's loss."""

    features: list[str]
    noun: str
    strong: list[str]
    absent: list[str]
    high: float
    low: float
    chart: Bars
    reverses: bool = False  # then the figures are correlations, and `absent` has the negative ones


def segments(study: Study, folds: Folds) -> list[Segments]:
    """The ways to slice the held-out rows. Folds come first."""
    rows, dataset = study.rows, study.dataset
    found = [Segments("fold", [f"fold {k + 1}" for k in range(len(folds.held))], folds.fold)]
    if rows.time is not None:
        time = rows.time[folds.scored]
        slices = folds.fold if folds.kind == "time" else periods(time, PERIODS)
        _, codes = np.unique(slices, return_inverse=True)
        spans = [time[codes == k] for k in range(codes.max() + 1)]
        labels = [pictures.span(t.min(), t.max(), dataset.time_is_date) for t in spans]
        found.append(Segments("period", labels, codes))
    if rows.group is not None:
        group = rows.group[folds.scored]
        codes, first, sizes = np.unique(group, return_index=True, return_counts=True)
        order = np.lexsort((first, -sizes))[:MOST_GROUPS]
        large = codes[order[sizes[order] >= SEGMENT_ROWS]]
        places = np.full(codes.max() + 1, len(large))
        places[large] = np.arange(len(large))
        found.append(Segments("group", [dataset.groups[g] for g in large], places[group]))
    return found


def swings(
    study: Study,
    importances: Sequence[Importance],
    slicings: Sequence[Segments],
    fits: Fits | None = None,
) -> list[Swing]:
    chance = CHANCE / max(len(importances) * len(slicings), 1)
    groups = [each.columns for each in importances]
    reversed_ = {
        group: swing
        for slicing in slicings[1:]
        for group, swing in _reversals(study, fits or study.reference, groups, slicing)
    }
    found = list(reversed_.values())
    for each in importances:
        if each.loss.mean == 0 or each.columns in reversed_:
            continue
        scale = each.share / each.loss.mean
        # A period or a group explains more than a fold does, so those are tried first.
        for slicing, profile in reversed(list(zip(slicings, each.profiles, strict=True))):
            if study.rows.group is not None:
                profile = _allowing_for_groups(study, each, slicing, profile)
            if swing := _swing(study.named(each.columns), slicing, profile, scale, chance):
                found.append(swing)
                break
    return found


def over_time(study: Study, groups: Sequence[Sequence[int]]) -> list[Swing]:
    """Each period is judged by a model of all the others. Forward folds cannot do it: they never
    score the first period, and their early models know too little to use a weak feature."""
    folds = cut(study.dataset, study.split, forward=False)
    slicings, columns = segments(study, folds), [j for group in groups for j in group]
    codes = [each.codes for each in slicings[1:]]
    fits = study.reference_on(folds)
    return swings(study, measure(fits, columns, groups, codes), slicings, fits)


def _reversals(
    study: Study, fits: Fits, groups: Sequence[tuple[int, ...]], slicing: Segments
) -> Iterator[tuple[tuple[int, ...], Swing]]:
    group_of = {j: group for group in groups for j in group}
    labels = np.array(slicing.labels, object)
    for j, r, error in reversals.find(study, fits, list(group_of), slicing.codes, len(labels)):
        up, down = r > 2 * error, r < -2 * error
        title = f"The effect by {slicing.noun}"
        chart = Bars(
            "Rank correlation with the target", _bars(slicing, r, error, down), title=title
        )
        figures = list(labels[up]), list(labels[down]), float(r[up].mean()), float(r[down].mean())
        yield group_of[j], Swing(study.named(group_of[j]), slicing.noun, *figures, chart, True)


def _bars(slicing: Segments, values: Array, errors: Array, marked: Array) -> list[Bar]:
    sizes = np.bincount(slicing.codes).tolist()
    parts = zip(
        slicing.labels, values.tolist(), errors.tolist(), marked.tolist(), sizes, strict=False
    )
    return [Bar(label, v, v - 1.96 * e, v + 1.96 * e, m, size) for label, v, e, m, size in parts]


def _allowing_for_groups(
    study: Study, seen: Importance, slicing: Segments, profile: Profile
) -> Profile:
    """A feature that describes the group has one draw a group, however many rows it fills."""
    group = study.rows.group
    assert group is not None
    ranks = standardised(study.columns[seen.columns[0]].codes.astype(float))
    if slicing.noun == "group" and variance_explained(group, ranks) > 0.8:
        return replace(profile, error=np.zeros_like(profile.error))  # nothing can be told
    if slicing.noun == "group" or study.folds.kind != "group":
        return profile
    by_rows = np.linalg.norm(profile.error * np.bincount(slicing.codes)) / len(slicing.codes)
    return replace(profile, error=profile.error * max(seen.loss.error / max(by_rows, 1e-300), 1))


def _swing(
    names: list[str], slicing: Segments, profile: Profile, scale: float, chance: float
) -> Swing | None:
    count = len(slicing.labels)
    mean, error = profile.mean[:count] * scale, profile.error[:count] * scale
    # Where the shuffle barely moves the predictions, the column or the model had nothing to show.
    moved = profile.moved[:count]
    sizes = np.bincount(slicing.codes)[:count]
    fair = (sizes >= SEGMENT_ROWS) & (error > 0)
    strong = fair & (mean > error * z_for(0.01))
    if not strong.any() or _pooled(mean[strong], error[strong]) < z_for(chance / count):
        return None
    high = float(np.median(mean[strong]))
    absent = fair & ~strong & (mean < 0.3 * high) & (moved > 0.3 * moved[strong].min())
    if not absent.any() or high < LEAST:
        return None
    low = float(mean[absent].mean())
    if low > 0.2 * high or low + 2 * np.linalg.norm(error[absent]) / absent.sum() > 0.5 * high:
        return None
    precision = 1 / np.maximum(error[fair], np.median(error[fair])) ** 2
    q = precision @ (mean[fair] - np.average(mean[fair], weights=precision)) ** 2  # Cochran's Q
    if special.chdtrc(fair.sum() - 1, q) > chance:
        return None
    bars = _bars(slicing, mean, error, absent)
    title = f"Importance by {slicing.noun}"
    chart = Bars("Rise in held-out loss when shuffled", bars, percent=True, title=title)
    labels = np.array(slicing.labels, object)
    return Swing(names, slicing.noun, list(labels[strong]), list(labels[absent]), high, low, chart)


def _pooled(mean: Array, error: Array) -> float:
    return float(mean.sum() / np.linalg.norm(error))
