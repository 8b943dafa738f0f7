"""Entities or time that nobody declared, and that a random split spreads over both sides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice
from typing import Literal

import numpy as np

from featlint.config.roles import matches
from featlint.measurements.bins import Binned
from featlint.measurements.fits import Fits, Gain
from featlint.measurements.folds import MANY_GROUPS, Folds, by_group
from featlint.measurements.missing_codes import without_codes
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, correlation, means_by, numbered, standardised, subsample
from featlint.stats.contingency import variance_explained
from featlint.stats.dependence import Dependence, periods
from featlint.stats.inference import critical_z
from featlint.stats.levels import ORDINARY, PER_TABLE

LEAST_ENTITIES, LARGEST = 8, 0.25  # how many there must be; the share of rows that one may have
CLUSTERED = 0.03  # the share of the target that the entities or stretches must explain
FIXED = 0.9  # the share of a trait that the entity explains
MOST_KEYS, MOST_TRAITS, ROWS = 2, 20, 5000  # keys that get a refit; columns searched for traits
STRETCHES = 20
# By how much a column's rises outnumber its falls if the file is sorted by it, wholly or in parts.
SORTED, IN_PARTS = 0.9, 0.25
WORSE, POINTS = 0.05, 0.02  # the gap that matters: as a share of the loss, and in the metric


@dataclass(frozen=True)
class Structure:
    kind: Literal["key", "traits", "date", "order"]
    columns: list[str]
    dependence: Dependence
    clustered: float

    def folds(self, study: Study) -> Folds:
        """As many as the random ones, and so as large. Each stretch of time is scored by a model
        of all the others: folds forward in time would also lose by having fewer rows."""
        count, codes = len(study.folds.held), self.dependence.codes
        if self.dependence.kind == "groups":
            pairs = by_group(codes, count, study.split.seed)
            return Folds.of("group", study.rows, self.dependence, pairs)
        period = periods(codes, count)
        pairs = [
            (np.flatnonzero(period != k), np.flatnonzero(period == k)) for k in np.unique(period)
        ]
        return Folds.of("random", study.rows, self.dependence, pairs)

    def flattery(self, study: Study, fits: Fits, columns: Sequence[int]) -> Gain | None:
        """Of random folds over those that respect it, if that is a gap worth a question."""
        gain = fits.gain_over_folds(self.folds(study), columns)
        return gain if _matters(study, gain) else None


def _matters(study: Study, gain: Gain) -> bool:
    points = POINTS * (study.metric.best or abs(gain.after.mean))
    return gain.loss.p < PER_TABLE and gain.loss.mean >= WORSE and gain.change.mean >= points


def undeclared_structure(
    study: Study, columns: Sequence[int], late: Sequence[str], own: Fits | None
) -> Structure | None:
    """The first that flatters a model of these columns, or would if it were added to them."""
    rows, others = study.rows, study.dataset.others
    if rows.group is not None or rows.time is not None or not columns:
        return None
    names = [
        n for n in (others.names if others else ()) if n not in study.index and not matches(n, late)
    ]
    every = [*study.columns, *map(study.other, names)]
    # A shared code for missing, such as -999, would pass for one large entity.
    every = [(c.distinct <= c.present / 2 and without_codes(c)) or c for c in every]
    entities = sorted(_entities(study, every), key=lambda each: -each.clustered)
    tried = [*islice(_distinct(entities), MOST_KEYS), *islice(_times(study, every), 2)]
    tried.sort(key=lambda each: each.kind != "date")  # the dates of a series also look like keys

    def flatters(found: Structure) -> bool:
        folds, added = found.folds(study), study.indices(study.index.keys() & found.columns)
        gain = study.reference.gain_over_folds(folds, {*columns, *added})
        # The user's model may memorise far more than the reference model does.
        suspect = gain.loss.p < ORDINARY
        return _matters(study, gain) or bool(
            own and suspect and found.flattery(study, own, columns)
        )

    return next((each for each in tried if _is_spread(study, each) and flatters(each)), None)


def _clustered(study: Study, codes: Array, within: Array | None = None) -> float:
    """The intraclass correlation of the target, or 0 if that is small or could be chance."""
    y = study.outcome.ranks[:, None] if study.outcome.ordered else study.indicators
    if within is not None:
        means = [means_by(within, each) for each in y.T]
        y, codes = y - np.transpose(means)[within], numbered(within * len(codes) + codes)
    share = max(variance_explained(codes, each) for each in standardised(y).T)
    groups = codes.max() + 1
    error = np.sqrt(2 * groups / len(codes) / max(len(codes) - groups, 1))
    return share if share >= max(CLUSTERED, critical_z(PER_TABLE) * error) else 0


def _entities(study: Study, every: list[Binned]) -> Iterator[Structure]:
    """A few levels with no trait of their own are a plain category."""
    repeating = [
        c
        for c in every
        if LEAST_ENTITIES <= c.distinct <= c.present / 2 and c.column.kind != "date"
    ]
    for key in repeating:
        # A count or a rating has an order that a model can follow to new values.
        coded = not key.ordered or (key.whole and key.name not in study.index)
        if not (coded or key.whole) or not _are_entities(codes := _codes(key.values)):
            continue
        clustered = _clustered(study, codes)
        if not coded and study.relevance[study.index[key.name]].spearman ** 2 > clustered / 2:
            continue
        many = coded and key.distinct >= MANY_GROUPS
        if clustered and (many or _has_traits(study, key, codes)):
            # A column that names them is the one to declare, so it comes before their traits.
            yield Structure("key", [key.name], Dependence("groups", codes), clustered + coded)
    traits = sorted((c for c in repeating if c.name in study.index), key=lambda c: -c.distinct)
    if found := _joint_traits(traits[:MOST_TRAITS]):
        codes = _codes(found[0].values, found[1].values)
        if _are_entities(codes) and (clustered := _clustered(study, codes)):
            yield Structure(
                "traits", [c.name for c in found], Dependence("groups", codes), clustered / 2
            )


def _codes(*columns: Array) -> Array:
    """Each row with a missing value is an entity of its own."""
    codes = np.zeros(len(columns[0]), np.int64)
    for values in columns:
        codes = numbered(codes * len(codes) + numbered(values))
    return numbered(np.where(np.isnan(sum(columns)), -1 - np.arange(len(codes)), codes))


def _are_entities(codes: Array) -> bool:
    sizes = np.bincount(codes)
    return bool(
        LEAST_ENTITIES <= len(sizes) <= len(codes) / 1.5 and sizes.max() <= LARGEST * len(codes)
    )


def _has_traits(study: Study, key: Binned, codes: Array) -> bool:
    """Whether an amount is all but fixed for each of them, and is not just the key rescaled."""
    amounts = sorted(
        (c for c in study.columns if c.ordered and c.name != key.name), key=lambda c: -c.distinct
    )
    return any(
        variance_explained(codes, standardised(each.ranks)) >= FIXED
        and not (key.ordered and abs(correlation(each.ranks, key.ranks)) > FIXED)
        for each in amounts[: 5 * MOST_TRAITS]
        if each.distinct >= LEAST_ENTITIES
    )


def _joint_traits(columns: list[Binned]) -> tuple[Binned, Binned] | None:
    """The two columns whose values recur together most often, if that is far beyond chance."""
    rows = subsample(len(columns[0].values), ROWS) if columns else np.empty(0, int)
    codes, found = [numbered(each.values[rows]).astype(np.int32) for each in columns], {}

    def distinct(values: Array) -> int:
        return 1 + int(np.count_nonzero(np.diff(np.sort(values))))  # far quicker than `unique`

    for (i, a), (j, b) in combinations(enumerate(codes), 2):
        together, apart = (distinct(a * len(a) + e) for e in (b, np.roll(b, len(b) // 3 + 1)))
        if together <= apart / 2 and not abs(correlation(a * 1.0, b * 1.0)) > FIXED / 2:
            found[i, j] = together
    best = max(found, key=found.__getitem__, default=None)
    return (columns[best[0]], columns[best[1]]) if best else None


def _distinct(found: list[Structure]) -> Iterator[Structure]:
    counts: set[int] = set()
    for each in found:
        if each.dependence.count not in counts:
            counts.add(each.dependence.count)
            yield each


def _times(study: Study, every: list[Binned]) -> Iterator[Structure]:
    dates = [
        c
        for c in every
        if c.column.kind == "date" and c.distinct >= FEW and c.present >= FIXED * len(c.values)
    ]
    # The shops of a panel can each drift their own way, while their total is steady.
    keys = (c for c in every if not c.ordered and 1 < c.distinct * STRETCHES * 2 <= c.present)
    series = [numbered(c.codes) for c in islice(keys, MOST_TRAITS * bool(dates))]
    found = []
    for date in dates:
        codes = numbered(np.nan_to_num(date.values, nan=np.nanmedian(date.values)))
        stretch = periods(codes, STRETCHES)
        if clustered := max(_clustered(study, stretch, within) for within in (None, *series)):
            found.append(Structure("date", [date.name], Dependence("time", codes), clustered))
    yield from sorted(found, key=lambda each: -each.clustered)[:1]
    order = np.arange(len(study.rows))
    if (clustered := _clustered(study, periods(order, STRETCHES))) and not _is_sorted(study):
        yield Structure("order", [], Dependence("time", order), clustered)


def _is_sorted(study: Study) -> bool:
    """By the target or by a feature. A counter or a date in that order is time itself."""

    def sorted_by(column: Binned) -> bool:
        steps = np.sign(np.diff(column.codes))
        changes, least = np.count_nonzero(steps), IN_PARTS if column is study.outcome else SORTED
        if not column.ordered or column.distinct < FEW:
            return bool(changes <= 2 * column.distinct)
        return bool(abs(steps.sum()) > least * changes)

    def is_time(column: Binned) -> bool:
        return column.column.kind == "date" or (column.whole and column.distinct == column.present)

    features = (c for c in study.columns if c.varies and c.distinct > 1 and not is_time(c))
    return any(
        map(
            sorted_by,
            (study.outcome, *(c for c in features if c.ordered or c.distinct < c.present / 2)),
        )
    )


def _is_spread(study: Study, structure: Structure) -> bool:
    """A split by a column or by files may keep it together already."""
    dataset = study.dataset
    if study.split.method not in ("column", "files"):
        return True
    if structure.kind == "order":
        own, theirs = (np.asarray(side.position, float) for side in study.sides)
    elif (name := structure.columns[0]) in study.index:
        own, theirs = (side.x[:, study.index[name]] for side in study.sides)
    else:
        own, theirs = (dataset.other(name, side)[1] for side in study.sides)
    if structure.dependence.kind == "groups":
        return bool(np.isin(theirs, own).mean() > 0.5)
    return bool(np.nanmedian(theirs) < np.nanquantile(own, FIXED))
