"""Two columns that give the class away when compared, though neither does alone."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice

import numpy as np

from featlint.data.dataset import Array, Column
from featlint.evidence.groundwork.bins import FEW, Binned, binned, tally
from featlint.evidence.groundwork.stats import some
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks import linear, regions, suspects
from featlint.evidence.leaks.suspects import Suspect

RELATED, MOST_PAIRS, MOST_CATEGORIES, ROWS = 0.5, 600, 200, 4000
Compared = tuple[tuple[int, ...], Binned, Binned, Array]  # the columns accused, a, b and a − b
# Each comparison, as the signs of a − b that satisfy it.
SIGNS = {
    "is below": [-1],
    "equals": [0],
    "is above": [1],
    "differs from": [-1, 1],
    "is at most": [-1, 0],
    "is at least": [0, 1],
}
LABEL_SIGNS = {"equals": [0], "differs from": [1]}
OPERATIONS = {"−": np.subtract, "/": np.divide, "+": np.add, "×": np.multiply}


def find(study: Study, columns: Sequence[int], singles: Sequence[Suspect]) -> list[Suspect]:
    """A comparison is left out if one of its columns marks most of the same rows alone."""
    numbers, known = linear.numbers(study, columns), study.columns
    candidates = dict.fromkeys([*_often_equal(study, numbers), *_related(study, numbers)])
    pairs: list[tuple[tuple[int, ...], Binned, Binned]] = [
        ((a, b), known[a], known[b])
        for a, b in candidates
        # To compare with a flag is only to put a condition on two columns.
        if known[a].column.kind == known[b].column.kind
        and min(known[a].distinct, known[b].distinct) > 2
    ]
    del pairs[MOST_PAIRS:]
    if study.rows.time is not None and study.dataset.time_is_date:
        clock = binned(Column("the row's time", "date"), study.rows.time)
        pairs += [((j,), known[j], clock) for j in numbers if known[j].column.kind == "date"]
    gaps = ((places, a, b, a.values - b.values) for places, a, b in pairs)
    bar = suspects.bar(study, len(pairs))
    compared = chain(gaps, islice(_same_labels(study, columns), MOST_PAIRS))
    found = [each for pair in compared for each in _compared(study, pair, bar)]
    seen = {each.columns for each in found}
    found += [each for each in _cuts(study, numbers, bar) if each.columns not in seen]

    def explained(pair: Suspect) -> bool:
        own = (each.mask for each in singles if each.columns[0] in pair.columns)
        return any(np.count_nonzero(mask & pair.mask) > 0.9 * pair.region.rows for mask in own)

    return [each for each in found if not explained(each)]


def _related(study: Study, numbers: list[int]) -> list[tuple[int, int]]:
    """Amounts and dates that are worth comparing rise together. The closest come first."""
    among, pairs = set(numbers), study.association.above(RELATED, ["spearman"])
    pairs.sort(key=lambda pair: -pair[3])
    return [(a, b) for a, b, _, value in pairs if value > 0 and a in among and b in among]


def _often_equal(study: Study, numbers: list[int]) -> list[tuple[int, int]]:
    varied = [j for j in numbers if study.columns[j].distinct > 2]
    x = study.rows.x[np.ix_(some(len(study.rows), 500), np.array(varied, int))]
    found = []
    for i, a in enumerate(varied):
        mine, others = x[:, [i]], x[:, i + 1 :]
        equal, chance = (
            (others == each).sum(axis=0) for each in (mine, np.roll(mine, len(x) // 3))
        )
        often = equal > 1.5 * chance + 3 * np.sqrt(chance) + FEW
        found += [(a, varied[i + 1 + k]) for k in np.flatnonzero(often)]
    return found


def _same_labels(study: Study, columns: Sequence[int]) -> Iterator[Compared]:
    """Categories that share their labels, such as a first and a current plan."""
    known = study.columns
    chosen = [j for j in columns if not known[j].ordered and 2 < known[j].distinct <= 1000]
    codes = {
        j: {v: i for i, v in enumerate(known[j].column.levels)} for j in chosen[:MOST_CATEGORIES]
    }
    for a, b in combinations(codes, 2):
        if len(codes[a].keys() & codes[b].keys()) > max(min(len(codes[a]), len(codes[b])) / 2, 2):
            as_a = np.array([*(codes[a].get(label, -1) for label in codes[b]), -1, np.nan])
            differs = np.abs(np.sign(known[a].values - as_a[known[b].codes]))
            yield (a, b), known[a], known[b], differs


def _compared(study: Study, compared: Compared, bar: float) -> Iterator[Suspect]:
    columns, a, b, gap = compared
    y, classes = study.rows.y, len(study.target.classes)
    sign = np.nan_to_num(np.sign(gap), nan=2).astype(int)
    by_sign = tally(sign + 1, 4, y, classes)
    if not regions.find(by_sign, False, bar):
        return
    equal = np.bincount(a.codes[sign == 0], minlength=1)
    if a.ordered and equal.max() > max(0.8 * equal.sum(), 0.05 * len(gap)):
        return  # both are zero, say, which is no comparison
    subject, counts = _derived(study, f"{a.name} − {b.name}", gap)
    for region in regions.find(counts, True, bar):
        mask = region.bins[subject.codes]
        for words, signs in (SIGNS if a.ordered else LABEL_SIGNS).items():
            if np.count_nonzero(mask != np.isin(sign, signs)) <= 0.02 * region.rows:
                where = f"`{a.name}` {words} {f'`{b.name}`' if len(columns) == 2 else b.name}"
                yield Suspect(columns, "comparison", region, subject, counts, where, where)
                break


def _cuts(study: Study, numbers: list[int], bar: float) -> Iterator[Suspect]:
    """A label that was cut from the difference, ratio, sum or product of two columns."""
    if len(numbers) < 2:
        return
    rows = some(len(study.rows), ROWS)
    x, y = study.rows.x[np.ix_(rows, np.array(numbers, int))], study.signal[rows]
    label = y[:, np.argsort(-y.var(axis=0), kind="stable")[0]]
    tried = set()
    for search in (linear.Search.of(x, label), linear.Search.of(linear.logs(x), label)):
        for i, j, fit in search.pairs(3):
            a, b = numbers[i], numbers[j]
            if fit > 1.05 * max(search.target[[i, j]] ** 2) and (a, b) not in tried:
                tried.add((a, b))
                yield from _cut(study, a, b, bar)


def _cut(study: Study, a: int, b: int, bar: float) -> Iterator[Suspect]:
    first, second = study.columns[a], study.columns[b]
    for symbol, operation in OPERATIONS.items():
        with np.errstate(all="ignore"):
            values = operation(first.values, second.values)
        values[~np.isfinite(values)] = np.nan
        subject, counts = _derived(study, f"{first.name} {symbol} {second.name}", values)
        for region in regions.find(counts, True, bar):
            filled = counts[:-1].sum(axis=1) > 0
            inside, outside = (np.flatnonzero(filled & (region.bins[:-1] == s)) for s in (1, 0))
            # Only a clean cut counts: a pure corner of two honest measurements is common.
            if region.complete and region.shape == "stretch" and subject.distinct >= FEW:
                name = f"`{first.name}` {symbol} `{second.name}`"
                words = (
                    f"{name} {suspects.stretch(subject, inside, outside)}",
                    f"{name} is past a cut",
                )
                yield Suspect((a, b), "combination", region, subject, counts, *words)
                return


def _derived(study: Study, name: str, values: Array) -> tuple[Binned, Array]:
    subject = binned(Column(name, "number"), values, cut_at_zero=True)
    classes = len(study.target.classes)
    return subject, tally(subject.codes, subject.scale.size, study.rows.y, classes)
