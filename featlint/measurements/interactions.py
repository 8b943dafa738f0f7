"""Pairs of columns that matter together, found by one matrix product and then tested one by one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.runner import Runner
from featlint.measurements.bins import Binned, bins_for
from featlint.stats import Array
from featlint.stats.arrays import means_by, standardised, subsample
from featlint.stats.dependence import Dependence
from featlint.stats.inference import critical_z
from featlint.stats.levels import PER_TABLE

ROWS, BLOCK = 10_000, 2048
LEVELS, CLASSES = 8, 5  # the commonest of each are screened
FLAG_ROWS = 20  # on each side, for an indicator to take part
SHORTLIST, NEARLY = 40, 0.8  # the pairs that get a full test: the best, if nearly significant


@dataclass(frozen=True)
class Interaction:
    columns: tuple[int, int]
    z: float


def screen_pairs(
    columns: Sequence[Binned],
    chosen: Sequence[int],
    rows: Array,
    y: Array,
    dependence: Dependence,
    runner: Runner,
) -> list[Interaction]:
    """The pairs whose product predicts `y`, which has a line for each of `rows` (Bonferroni)."""
    sample = subsample(len(rows), ROWS)
    rows, y, dependence = rows[sample], y[sample], dependence.take(rows[sample])
    terms = [_terms(columns[j], rows) for j in chosen]
    owners = np.repeat(chosen, [len(each) for each in terms])
    if len(np.unique(owners)) < 2:
        return []
    z = standardised(np.concatenate(terms).T)
    outputs = standardised(y[:, np.argsort(-y.var(axis=0), kind="stable")[:CLASSES]])
    starts = range(0, len(owners), BLOCK)
    tasks = [(k, a, b) for k in range(outputs.shape[1]) for a in starts for b in starts if a <= b]
    critical = critical_z(PER_TABLE / (outputs.shape[1] * len(owners) ** 2 / 2))
    floor = float(NEARLY * critical * np.sqrt(len(rows)))

    def shortlist(task: tuple[int, int, int]) -> list[tuple[float, int, int, int]]:
        k, a, b = task
        left, right = slice(a, a + BLOCK), slice(b, b + BLOCK)
        score = np.abs((z[:, left] * outputs[:, [k]].astype(np.float32)).T @ z[:, right])
        high = np.flatnonzero((score > floor) & (owners[left, None] < owners[None, right]))
        best = high[np.argsort(-score.flat[high], kind="stable")[:SHORTLIST]]
        found = zip(*np.unravel_index(best, score.shape), strict=True)
        return [(float(score[i, j]), k, a + int(i), b + int(j)) for i, j in found]

    best = sorted((each for part in runner.each(shortlist, tasks) for each in part), reverse=True)
    found: dict[tuple[int, int], float] = {}
    for _, k, i, j in best[: 2 * SHORTLIST]:
        pair = int(owners[i]), int(owners[j])
        bins = [columns[each].coarse(bins_for(len(rows)))[rows] for each in pair]
        found[pair] = max(
            found.get(pair, 0), _test(z[:, i] * z[:, j], outputs[:, k], bins, dependence)
        )
    ranked = sorted(found.items(), key=lambda item: -item[1])
    return [Interaction(pair, value) for pair, value in ranked if value > critical]


def _terms(column: Binned, rows: Array) -> Array:
    """A number's ranks, a category's indicators, and an indicator for missing; one to a line."""
    codes = column.codes[rows]
    flags = [codes == column.scale.size - 1]
    if not column.ordered:
        bins = column.merged(LEVELS + 1)[codes]
        flags += [bins == level for level in range(1 if column.distinct == 2 else LEVELS)]
    terms = [flag for flag in flags if FLAG_ROWS <= flag.sum() <= len(rows) - FLAG_ROWS]
    if column.ordered and column.distinct > 1:
        terms.append(column.positions[codes])
    return np.array(terms, np.float32).reshape(len(terms), len(rows))


def _test(product: Array, output: Array, bins: list[Array], dependence: Dependence) -> float:
    """The z-score of the product, once each column's own effect is taken out of both sides."""
    for each in bins * 2:
        product, output = (side - means_by(each, side)[each] for side in (product, output))
    output = dependence.whitened(standardised(output)[:, None])[:, 0]
    # The larger of two variances: one allows for uneven noise, the other for a rare class.
    variance = max(np.square(product * output).sum(), product @ product, 1e-9)
    return float(abs(product @ output) / np.sqrt(variance))
