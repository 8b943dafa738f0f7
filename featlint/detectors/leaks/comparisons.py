"""Two columns that give the class away when compared, though neither does alone."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice

import numpy as np

from featlint.data.dataset import Column
from featlint.detectors.leaks.formulas import searched_numbers
from featlint.detectors.leaks.suspects import SAME, Suspect, critical_ratio
from featlint.measurements.bins import Binned, binned
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import FEW, subsample
from featlint.stats.contingency import crosstab, goodman_kruskal_lambda
from featlint.stats.linear import Search, logs
from featlint.stats.regions import search

RELATED = 0.5  # amounts and dates that are worth comparing rise together
MOST_PAIRS, MOST_CATEGORIES, MOST_LEVELS, ROWS = 600, 200, 1000, 4000
MOST_RELEVANT = 10  # columns, all of whose pairs are compared
OFF_THE_SIGN = 0.02  # the share of a region's rows that may disagree with the comparison
SYNERGY = 1.05  # how much better than either alone a pair must fit, to be worth combining
SIGNS = ((-1,), (0,), (1,), (-1, 1), (-1, 0), (0, 1))  # those of a − b, for each comparison
OPERATORS = {"−": np.subtract, "/": np.divide, "+": np.add, "×": np.multiply}
Difference = tuple[tuple[int, ...], Array]  # the columns to accuse, and a − b


def differences(study: Study, columns: Sequence[int]) -> tuple[list[Difference], int]:
    """The comparisons whose sign says much of the class, and how many were tried."""
    numbers, known, time = searched_numbers(study, columns), study.columns, study.rows.time

    def comparable(among: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        return [(a, b) for a, b in among if known[a].column.kind == known[b].column.kind]

    # To compare with a flag is only to put a condition on two columns.
    varied = [j for j in numbers if known[j].distinct > 2]
    alike = dict.fromkeys([*_often_equal(study, varied), *_related(study, varied)])
    # A promised and an actual duration need not go together, but each says much of the class.
    relevant = sorted(varied, key=lambda j: -study.relevance[j].information)[:MOST_RELEVANT]
    telling = combinations(sorted(relevant), 2)
    pairs = list(dict.fromkeys([*comparable(alike)[:MOST_PAIRS], *comparable(telling)]))
    dates = [j for j in numbers if known[j].column.kind == "date" and study.dataset.time_is_date]
    tried: Iterator[Difference] = chain(
        (((a, b), known[a].values - known[b].values) for a, b in pairs),
        (((j,), known[j].values - time) for j in dates),
        islice(_same_labels(study, columns), MOST_PAIRS),
    )
    critical = critical_ratio(study, tries := len(pairs) + len(dates))
    return [each for each in tried if _tells(study, each[1], critical)], tries


def _signs(study: Study, difference: Array) -> tuple[Array, Array]:
    """Each row's, with 2 for a missing value; and their counts by class."""
    sign = np.nan_to_num(np.sign(difference), nan=2).astype(int)
    return sign, crosstab(sign + 1, 4, study.rows.y, len(study.task.classes))


def _tells(study: Study, difference: Array, critical: float) -> bool:
    counts = _signs(study, difference)[1]
    return goodman_kruskal_lambda(counts) > 0.5 or bool(search(counts, False, critical))


def pure_comparisons(
    study: Study,
    columns: Sequence[int],
    compared: tuple[list[Difference], int],
    singles: Sequence[Suspect],
) -> list[Suspect]:
    """A comparison is left out if one of its columns marks most of the same rows alone."""
    critical, numbers = critical_ratio(study, compared[1]), searched_numbers(study, columns)
    pairs = (pair for pair in compared[0] if set(columns).issuperset(pair[0]))
    found = [each for pair in pairs for each in _compared(study, *pair, critical)]
    seen = {each.columns for each in found}
    found += [each for each in _combined(study, numbers, critical) if each.columns not in seen]

    def explained(pair: Suspect) -> bool:
        own = (each.mask for each in singles if each.columns[0] in pair.columns)
        return any(np.count_nonzero(mask & pair.mask) > SAME * pair.region.rows for mask in own)

    return [each for each in found if not explained(each)]


def _related(study: Study, numbers: list[int]) -> list[tuple[int, int]]:
    """The closest come first."""
    among = set(study.named(numbers))
    pairs = sorted(study.association.pairs(RELATED, ["spearman"]), key=lambda pair: -pair.value)
    names = (pair.features for pair in pairs if pair.value > 0 and among.issuperset(pair.features))
    return [(study.index[a], study.index[b]) for a, b in names]


def _often_equal(study: Study, varied: list[int]) -> Iterator[tuple[int, int]]:
    """More often than in other rows, by half again and three standard errors."""
    x = study.rows.x[np.ix_(subsample(len(study.rows), 500), np.array(varied, int))]
    for i, a in enumerate(varied):
        mine, others = x[:, [i]], x[:, i + 1 :]
        equal, chance = (
            (others == each).sum(axis=0) for each in (mine, np.roll(mine, len(x) // 3))
        )
        often = equal > 1.5 * chance + 3 * np.sqrt(chance) + FEW
        yield from ((a, varied[i + 1 + k]) for k in np.flatnonzero(often))


def _same_labels(study: Study, columns: Sequence[int]) -> Iterator[Difference]:
    """Categories that share their labels, such as a first and a current plan."""
    known = study.columns
    chosen = [j for j in columns if not known[j].ordered and 2 < known[j].distinct <= MOST_LEVELS]
    codes = {
        j: {v: i for i, v in enumerate(known[j].column.levels)} for j in chosen[:MOST_CATEGORIES]
    }
    for a, b in combinations(codes, 2):
        if len(codes[a].keys() & codes[b].keys()) > max(min(len(codes[a]), len(codes[b])) / 2, 2):
            as_a = np.array([*(codes[a].get(label, -1) for label in codes[b]), -1, np.nan])
            yield (a, b), np.abs(np.sign(known[a].values - as_a[known[b].codes]))


def _compared(
    study: Study, columns: tuple[int, ...], difference: Array, critical: float
) -> Iterator[Suspect]:
    first, sign = study.columns[columns[0]], _signs(study, difference)[0]
    equal = np.bincount(first.codes[sign == 0], minlength=1)
    if first.ordered and equal.max() > max(0.8 * equal.sum(), 0.05 * len(sign)):
        return  # both are zero, say, which is no comparison
    subject, counts = _derived(study, difference)
    for region in search(counts, True, critical):
        mask = region.bins[subject.codes]
        for signs in SIGNS:
            if np.count_nonzero(mask != np.isin(sign, signs)) <= OFF_THE_SIGN * region.rows:
                yield Suspect(columns, region, subject, counts, signs=signs)
                break


def _combined(study: Study, numbers: list[int], critical: float) -> Iterator[Suspect]:
    """A label that was cut from the difference, ratio, sum or product of two columns."""
    if len(numbers) < 2:
        return
    rows = subsample(len(study.rows), ROWS)
    x, y = study.rows.x[np.ix_(rows, np.array(numbers))], study.indicators[rows]
    label = y[:, y.var(axis=0).argmax()]
    pairs = (
        (numbers[i], numbers[j])
        for linear in (Search.of(x, label), Search.of(logs(x), label))
        for i, j, fit in linear.pairs(3)
        if fit > SYNERGY * max(linear.target[[i, j]] ** 2)
    )
    for a, b in dict.fromkeys(pairs):
        yield from islice(_clean_cuts(study, a, b, critical), 1)


def _clean_cuts(study: Study, a: int, b: int, critical: float) -> Iterator[Suspect]:
    """Only a clean cut counts: a pure corner of two honest measurements is common."""
    for symbol, operator in OPERATORS.items():
        with np.errstate(all="ignore"):
            values = operator(study.columns[a].values, study.columns[b].values)
        subject, counts = _derived(study, np.where(np.isfinite(values), values, np.nan))
        for region in search(counts, True, critical):
            if region.complete and region.shape == "range" and subject.distinct >= FEW:
                yield Suspect((a, b), region, subject, counts, operator=symbol)


def _derived(study: Study, values: Array) -> tuple[Binned, Array]:
    subject = binned(Column("", "number"), values, cut_at_zero=True)
    return subject, crosstab(
        subject.codes, subject.scale.size, study.rows.y, len(study.task.classes)
    )
