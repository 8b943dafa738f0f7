"""Which columns say the same thing, found by blocked matrix products."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from featlint.core.facts import MEASURES, TWINS, Measure, Pair
from featlint.core.runner import Runner
from featlint.measurements.bins import Binned
from featlint.measurements.missing_codes import without_codes
from featlint.stats import Array
from featlint.stats.arrays import FEW, correlation, standardised, subsample
from featlint.stats.contingency import variance_explained
from featlint.stats.inference import critical_z
from featlint.stats.levels import STRICT

FLOOR = 0.5  # weaker pairs are not kept
BLOCK = 1024
ROWS, CATEGORY_ROWS = 20_000, 5_000  # r near 0.9 is known to within 0.003 and 0.006 from these
LEVELS = 32
UNUSUAL_ROWS = 5  # outside its commonest value, that a column needs to be anyone's twin
SPIKE = 0.05  # a value this common may be a code for missing
BEYOND_THE_CODE = 0.4  # the association that must be left without it
RICHER = 0.8  # a number needs this many values for each level, to stand in for a category
# First columns, second columns, measures (as indices into MEASURES) and values.
Found = tuple[Array, Array, Array, Array]


@dataclass(frozen=True)
class Association:
    columns: Sequence[Binned]
    first: Array
    second: Array
    measure: Array
    value: Array

    def pairs(self, threshold: float, measures: Sequence[Measure] = MEASURES) -> list[Pair]:
        """Each pair once for each measure that exceeds the threshold."""
        wanted = np.isin(self.measure, [MEASURES.index(each) for each in measures])
        found = wanted & (np.abs(self.value) > threshold)
        parts = (
            part[found].tolist() for part in (self.first, self.second, self.measure, self.value)
        )
        return [
            Pair((self.columns[a].name, self.columns[b].name), MEASURES[m], round(value, 6))
            for a, b, m, value in sorted(zip(*parts, strict=True))
        ]

    def twins(self, columns: Iterable[int]) -> set[int]:
        """The twins of any of these columns."""
        among, close = list(columns), np.abs(self.value) > TWINS
        ends = ((self.first, self.second), (self.second, self.first))
        return {j for own, other in ends for j in other[close & np.isin(own, among)].tolist()}

    def partners(self, column: int, threshold: float) -> dict[int, float]:
        """The columns associated with this one, and how strongly."""
        found = (np.abs(self.value) > threshold) & (
            (self.first == column) | (self.second == column)
        )
        others, values = (self.first + self.second - column)[found], np.abs(self.value[found])
        order = np.argsort(values)  # so that a pair's strongest measure is the one that stays
        return dict(zip(others[order].tolist(), values[order].tolist(), strict=True))


def associations(columns: Sequence[Binned], runner: Runner) -> Association:
    """Two columns that both have codes for missing are compared without those, as a shared -999
    would tie any two."""
    found = _pairs(columns, [j for j, each in enumerate(columns) if each.distinct > 1], runner)
    plain = list(map(without_codes, columns))
    coded = [j for j, each in enumerate(plain) if each]
    kept = ~(np.isin(found[0], coded) & np.isin(found[1], coded))
    again = _pairs([a or b for a, b in zip(plain, columns, strict=True)], coded, runner)
    parts = [tuple(part[kept] for part in found), again, *_relabelled(columns)]
    return Association(columns, *map(np.concatenate, zip(*parts, strict=True)))


def _pairs(columns: Sequence[Binned], chosen: Sequence[int], runner: Runner) -> Found:
    """Those that beat chance among all pairs, by Fisher's z with Bonferroni's correction."""
    critical = critical_z(2 * STRICT / max(len(columns), 2) ** 2)
    none = (np.empty(0, int), np.empty(0, int), np.empty(0, int), np.empty(0))

    def one(task: tuple[_Block, _Block]) -> Found:
        a, b = task
        values, shared = _compare(a, b, FLOOR)
        if not _reaches(values[-1], FLOOR):
            return none
        best = np.minimum(np.nan_to_num(np.abs(values)).max(axis=0), 1 - 1e-7)
        sound = np.arctanh(best) * np.sqrt(np.maximum(shared - 3, 0)) > critical
        rows = len(a.mask) if b.ordered else len(a.few)
        sound &= shared >= np.maximum(rows * np.minimum.outer(a.filled, b.filled) / 2, FEW)
        sound &= np.minimum.outer(a.unusual, b.unusual) >= UNUSUAL_ROWS
        if a is b:
            sound = np.triu(sound, 1)
        if a.ordered and b.ordered:
            sound &= np.abs(values[1]) > FLOOR  # r without ranks to match rests on outliers
        if a.ordered:
            close = sound & (np.abs(values[-1]) > FLOOR)
            for i, j in np.argwhere(close & np.outer(a.spiked, b.spiked | (not b.ordered))):
                sound[i, j] = _beyond_shared_code(columns[a.indices[i]], columns[b.indices[j]])
        m, i, j = np.nonzero(sound & (np.abs(values) > FLOOR))
        ends = np.sort([a.indices[i], b.indices[j]], axis=0)
        return ends[0], ends[1], m if b.ordered else m + 2, np.clip(values[m, i, j], -1, 1)

    parts = zip(none, *runner.each(one, list(_tasks(columns, chosen))), strict=True)
    first, second, measure, value = map(np.concatenate, parts)
    return first, second, measure, value


def matrix(columns: Sequence[Binned], *, pearson: bool = False) -> Array:
    """Spearman's or Pearson's correlation, or categorical association, with no pair left out."""
    whole = np.full((len(columns), len(columns)), np.nan, np.float32)
    for a, b in _tasks(columns, range(len(columns))):
        values, shared = _compare(a, b)
        shown = np.where(shared >= FEW, values[0 if pearson else -1], np.nan)
        whole[np.ix_(a.indices, b.indices)], whole[np.ix_(b.indices, a.indices)] = shown, shown.T
    np.fill_diagonal(whole, 1)
    return np.clip(whole, -1, 1)


class _Block:
    """Columns of one kind, as the matrices that the products need."""

    def __init__(self, columns: Sequence[Binned], indices: Sequence[int]) -> None:
        members = [columns[j] for j in indices]
        self.indices, self.ordered = np.array(indices), members[0].ordered
        count = len(members[0].codes)
        rows = subsample(count, ROWS)
        self.few = subsample(len(rows), CATEGORY_ROWS)
        self.distinct = np.array([each.distinct for each in members])
        peaks = np.array([each.counts[:-1].max() for each in members])
        present = np.array([each.present for each in members])
        self.unusual = present - peaks
        self.spiked = (peaks > SPIKE * present) & (self.distinct > FEW)
        self.filled = present / count
        if self.ordered:
            parts = np.empty((3, len(members), len(rows)), np.float32)
            for at, each in enumerate(members):  # a column at a time stays in the processor's cache
                x, ranks = each.values[rows], each.positions[each.codes[rows]]
                parts[:, at] = ~np.isnan(x), standardised(x), standardised(ranks)
            self.mask, *self.z = parts.transpose(0, 2, 1)
        else:
            flags = [_indicators(each, rows[self.few]) for each in members]
            self.starts = np.cumsum([0, *(len(each) for each in flags[:-1])])
            self.flags = np.concatenate(flags).T.astype(np.float32)


def _indicators(column: Binned, rows: Array) -> Array:
    bins = column.coarse(LEVELS)[rows]
    return np.union1d(bins[bins < LEVELS], [0])[:, None] == bins


def _tasks(columns: Sequence[Binned], chosen: Sequence[int]) -> Iterator[tuple[_Block, _Block]]:
    blocks = []
    for ordered, size in ((True, BLOCK), (False, BLOCK // 8)):
        same = [j for j in chosen if columns[j].ordered == ordered]
        blocks += [_Block(columns, same[i : i + size]) for i in range(0, len(same), size)]
    return ((a, b) for i, a in enumerate(blocks) for b in blocks[i:])


def _reaches(values: Array, floor: float) -> bool:
    return bool((np.abs(values) > floor).any())


def _compare(a: _Block, b: _Block, floor: float = -1) -> tuple[Array, Array]:
    """Values by measure and pair, and how many rows each pair shares."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if b.ordered:
            return _correlations(a, b, floor)
        value, shared = _correlation_ratio(a, b) if a.ordered else _shared_information(a, b)
    return np.sqrt(np.clip(np.nan_to_num(value, posinf=0), 0, 1))[None], shared


def _correlations(a: _Block, b: _Block, floor: float) -> tuple[Array, Array]:
    """Pearson's and Spearman's, each pair on the rows that have both values.

    Pearson's is left out if no pair's Spearman's reaches `floor`.
    """

    def over_shared(values: Array, other: _Block) -> Array:
        sums, sparse = values.sum(axis=0)[:, None], other.filled < 1
        if sparse.any():  # else one column of sums serves every pair
            sums = np.repeat(sums, len(sparse), axis=1)
            sums[:, sparse] = values.T @ other.mask[:, sparse]
        return sums

    shared, values = over_shared(a.mask, b), []
    for u, v in zip(a.z[::-1], b.z[::-1], strict=True):
        sum_u, sum_v = over_shared(u, b), over_shared(v, a).T
        spread_u = over_shared(u * u, b) - sum_u**2 / shared
        spread_v = over_shared(v * v, a).T - sum_v**2 / shared
        r = (u.T @ v - sum_u * sum_v / shared) / np.sqrt(spread_u * spread_v)
        values.append(np.where(np.minimum(spread_u, spread_v) > 1e-4 * shared, r, np.nan))
        if not _reaches(values[0], floor):
            break
    return np.array(values[::-1], float), shared


def _correlation_ratio(a: _Block, b: _Block) -> tuple[Array, Array]:
    """The adjusted share of a number's rank variance that a category's levels explain."""
    z, mask = a.z[1][a.few], a.mask[a.few]
    sizes, sums, squares = (part.T @ b.flags for part in (mask, z, z * z))

    def total(cells: Array) -> Array:
        return np.add.reduceat(cells, b.starts, axis=1)

    shared, levels = total(sizes), total((sizes > 0).astype(int))
    within = total(squares - sums**2 / np.maximum(sizes, 1)) / (shared - levels)
    spread = (total(squares) - total(sums) ** 2 / shared) / (shared - 1)
    # A flag that follows from a richer category cannot stand in for it.
    matched = (a.distinct[:, None] >= RICHER * levels) & (spread > 1e-4)
    return np.where(matched, 1 - within / spread, 0), shared


def _shared_information(a: _Block, b: _Block) -> tuple[Array, Array]:
    """Mutual information, less its bias, over the larger of the two entropies."""
    table = a.flags.T @ b.flags

    def down(cells: Array) -> Array:
        return np.add.reduceat(cells, a.starts, axis=0, dtype=float)

    def across(cells: Array) -> Array:
        return np.add.reduceat(cells, b.starts, axis=1, dtype=float)

    of_a, of_b = across(table), down(table)
    shared = down(of_a)
    sums = down(special.entr(of_a)), across(special.entr(of_b)), down(across(special.entr(table)))
    cells = down(of_a > 0), across(of_b > 0), down(across(table > 0))
    h_a, h_b, h_both = (
        np.log(shared) + (part + (count - 1) / 2) / shared
        for part, count in zip(sums, cells, strict=True)
    )
    larger = np.maximum(h_a, h_b)
    return np.where(larger > 1e-3, (h_a + h_b - h_both) / larger, 0), shared


def _relabelled(columns: Sequence[Binned]) -> Iterator[Found]:
    """Exact relabellings with too many levels for the products. Their codes are equal."""
    seen: dict[bytes, list[int]] = {}
    for j, column in enumerate(columns):
        if not column.ordered and LEVELS < column.distinct <= column.present / 2:
            same = seen.setdefault(column.codes.tobytes(), [])
            count = len(same)
            yield np.array(same, int), np.full(count, j), np.full(count, 2), np.ones(count)
            same.append(j)


def _beyond_shared_code(a: Binned, b: Binned) -> bool:
    """Whether two columns still agree apart from the rows where both hold their commonest value."""
    if not b.ordered:  # an area of zero and the type "none" agree, but the rest may not
        rest = (a.codes != a.counts[:-1].argmax()) & ~np.isnan(a.values)
        return (
            variance_explained(b.coarse(LEVELS)[rest], standardised(a.ranks[rest]))
            > BEYOND_THE_CODE
        )
    rest = (a.codes != a.counts[:-1].argmax()) | (b.codes != b.counts[:-1].argmax())
    return (
        not abs(correlation(a.positions[a.codes[rest]], b.positions[b.codes[rest]]))
        < BEYOND_THE_CODE
    )
