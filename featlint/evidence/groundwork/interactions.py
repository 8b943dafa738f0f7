"""Pairs of columns that matter together, found by one matrix product and then tested one by one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.runner import Runner
from featlint.data.dataset import Array
from featlint.evidence.groundwork.bins import Binned, bins_for
from featlint.evidence.groundwork.stats import some, standardised, z_for

ROWS, BLOCK = 10_000, 2048
LEVELS, CLASSES = 8, 5  # the commonest of each are screened
SHORTLIST = 40
CHANCE = 0.001  # of one false pair in a whole screen


@dataclass(frozen=True)
class Interaction:
    columns: tuple[int, int]
    z: float


def screen(
    columns: Sequence[Binned], chosen: Sequence[int], rows: Array, signal: Array, runner: Runner
) -> list[Interaction]:
    """The pairs whose product predicts `signal`, which has a line for each of `rows`."""
    sample = some(len(rows), ROWS)
    rows, signal = rows[sample], signal[sample]
    terms = [_terms(columns[j], rows) for j in chosen]
    owners = np.repeat(chosen, [len(each) for each in terms])
    if len(np.unique(owners)) < 2:
        return []
    z = standardised(np.concatenate(terms).T)
    outputs = standardised(signal[:, np.argsort(-signal.var(axis=0), kind="stable")[:CLASSES]])
    starts = range(0, len(owners), BLOCK)
    tasks = [(k, a, b) for k in range(outputs.shape[1]) for a in starts for b in starts if a <= b]
    bar = z_for(CHANCE / (outputs.shape[1] * len(owners) ** 2 / 2))
    floor = float(0.8 * bar * np.sqrt(len(rows)))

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
        places = [columns[each].coarse(bins_for(len(rows)))[rows] for each in pair]
        found[pair] = max(found.get(pair, 0), _test(z[:, i] * z[:, j], outputs[:, k], places))
    ranked = sorted(found.items(), key=lambda item: -item[1])
    return [Interaction(pair, value) for pair, value in ranked if value > bar]


def _terms(column: Binned, rows: Array) -> Array:
    """A number's ranks, a category's indicators, and an indicator for gaps; one to a line."""
    codes = column.codes[rows]
    flags = [codes == column.scale.size - 1]
    if not column.ordered:
        places = column.merged(LEVELS + 1)[codes]
        flags += [places == level for level in range(1 if column.distinct == 2 else LEVELS)]
    terms = [flag for flag in flags if 20 <= flag.sum() <= len(rows) - 20]
    if column.ordered and column.distinct > 1:
        terms.append(column.positions[codes])
    return np.array(terms, np.float32).reshape(len(terms), len(rows))


def _test(product: Array, output: Array, places: list[Array]) -> float:
    """The z-score of the product, once each column's own effect is taken out of both sides."""
    for each in places * 2:
        sizes = np.maximum(np.bincount(each), 1)
        product = product - (np.bincount(each, product) / sizes)[each]
        output = output - (np.bincount(each, output) / sizes)[each]
    # The larger of two variances: one allows for uneven noise, the other for a rare class.
    variance = max(np.square(product * output).sum(), (product @ product) * output.var(), 1e-9)
    return float(abs(product @ output) / np.sqrt(variance))
