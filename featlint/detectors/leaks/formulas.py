"""A numeric target that is a sum, difference, product or ratio of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Literal

import numpy as np

from featlint.core.facts import TWINS, Leak
from featlint.detectors.leaks.members import blamed
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats import exact_fit as exact
from featlint.stats.arrays import subsample
from featlint.stats.linear import Search, logs

ROWS, WIDEST, MOST_TERMS, SEARCHES = 2000, 400, 24, 6
# The share of rows on which a formula is bookkeeping, not a price list or a habit like a 20% tip.
OF_ONE_COLUMN, OF_SEVERAL = 0.9, 0.6
TRANSFORM = 0.9995  # a rank correlation
ONE = 0.02  # a weight this close to one is one
DIRECT_ROWS = 100  # on which every sum and difference of two columns is tried


@dataclass(frozen=True)
class Term:
    columns: tuple[int, ...]
    values: Array
    operator: str = ""  # between two columns


@dataclass(frozen=True)
class Formula:
    terms: list[Term]
    fit: exact.Exact
    rows: Array  # the training rows that it holds on
    form: Literal["plain", "logs", "squares"] = "plain"  # the scale on which it is linear

    @property
    def share(self) -> float:
        return float(self.fit.inside.sum() / np.isfinite(self.fit.residual).sum())

    @property
    def columns(self) -> list[int]:
        return sorted({j for term in self.terms for j in term.columns})

    @property
    def is_bookkeeping(self) -> bool:
        if len(self.columns) == 1:
            return self.share >= OF_ONE_COLUMN
        plain_sum = np.allclose(np.abs(self.fit.coefficients[:-1]), 1, atol=ONE)
        return self.share >= OF_SEVERAL or plain_sum


def searched_numbers(study: Study, columns: Sequence[int]) -> list[int]:
    """The numeric columns. A wide table gives its most relevant, and its closest twins."""
    chosen = [j for j in columns if study.columns[j].ordered and study.columns[j].distinct > 1]
    if len(chosen) <= WIDEST:
        return chosen
    pairs = sorted(study.association.pairs(TWINS), key=lambda pair: -abs(pair.value))[: WIDEST // 4]
    twins = set(study.indices(name for pair in pairs for name in pair.features)).intersection(
        chosen
    )
    return sorted(twins.union(sorted(chosen, key=lambda j: study.relevance[j].p)[:WIDEST]))


def exact_formulas(study: Study, columns: Sequence[int]) -> list[Leak]:
    """Sparse linear fits, raw or in logs, whose residuals pile up at zero."""
    if study.task.classes:
        return []
    y = study.rows.y
    rows = np.flatnonzero(y != study.counts.floor)  # at a floor, any formula times zero is exact
    rows = rows[subsample(len(rows), ROWS)]
    # A transform of the target is a copy, and curves through it would draw honest columns in.
    columns = [j for j in columns if not abs(study.relevance[j].spearman) > TRANSFORM]
    numbers = searched_numbers(study, columns)
    found: dict[frozenset[int], Formula] = {}
    # One formula hides the next, so search again without each column of those found.
    waiting: list[frozenset[int]] = [frozenset()]
    for _ in range(SEARCHES if len(rows) >= exact.LEAST_ROWS else 0):
        if not waiting:
            break
        left_out = waiting.pop(0)
        chosen = [j for j in numbers if j not in left_out]
        with np.errstate(all="ignore"):  # a trial fit may overflow, and then just fails
            formula = _best(study, chosen, rows) if chosen else None
        if formula and (members := frozenset(formula.columns)) not in found:
            found[members] = formula
            waiting += [left_out | {j} for j in formula.columns]
    return [_leak(study, f) for own, f in found.items() if not any(other < own for other in found)]


def _leak(study: Study, formula: Formula) -> Leak:
    """The parts of a plain sum all come as late as the target does."""
    of_parts = formula.form != "logs" and np.allclose(formula.fit.coefficients[:-1], 1, atol=ONE)
    leak = Leak(features=study.named(formula.columns), mechanism="formula", proof=formula)
    return leak if of_parts else blamed(study, formula.columns, leak, formula.rows)


def _best(study: Study, columns: list[int], rows: Array) -> Formula | None:
    for again in range(3):
        found = [f for f in _formulas(study, columns, rows) if len(f.columns) > bool(again)]
        if exact_ones := [each for each in found if each.is_bookkeeping]:
            return max(exact_ones, key=lambda f: f.rows.size / (1 + 0.1 * len(f.terms)))
        if not found:
            break
        # A price list is exact on its own rows and draws the search to them, so try the others.
        rows = np.setdiff1d(rows, max((each.rows for each in found), key=len))
        if len(rows) < 100:
            break
    return None


def _formulas(study: Study, columns: list[int], rows: Array) -> Iterator[Formula]:
    y = study.rows.y[rows]
    plain = [Term((j,), study.rows.x[rows, j]) for j in columns]
    step = np.full(len(y), np.diff(np.unique(y)).min(initial=np.inf))
    for terms, fit in _exact(plain, y, step):
        yield Formula(terms, fit, rows[fit.inside])
    if any(np.isnan(term.values).any() for term in plain):  # a sum may read blanks as zero
        zeroed = [Term(term.columns, np.nan_to_num(term.values)) for term in plain]
        for terms, fit in _exact(zeroed, y, step, partly=False):
            yield Formula(terms, fit, rows[fit.inside])
    if y.min() >= 0:  # a root, such as a distance
        squares = [Term(term.columns * 2, term.values**2, "×") for term in plain]
        for terms, fit in _exact(plain + squares, y**2, 2 * y * step, partly=False):
            yield Formula(terms, fit, rows[fit.inside], "squares")
    positive = y > 0
    logged = [Term(t.columns, logs(t.values[positive])) for t in plain]
    logged = [term for term in logged if np.isfinite(term.values).sum() >= exact.LEAST_ROWS]
    if not logged:
        return
    for terms, fit in _exact(logged, np.log(y[positive]), step[positive] / y[positive]):
        yield Formula(terms, fit, rows[positive][fit.inside], "logs")
    leaders = _search(logged, np.log(y[positive])).forward([], 3)
    mixed = list(_products([plain[columns.index(logged[i].columns[0])] for i in leaders]))
    for terms, fit in _exact(plain + mixed, y, step, partly=False):
        yield Formula(terms, fit, rows[fit.inside])


def _search(terms: list[Term], y: Array) -> Search:
    return Search.of(np.column_stack([term.values for term in terms]), y)


def _products(terms: list[Term]) -> Iterator[Term]:
    for a, b in combinations(terms, 2):
        yield Term(a.columns + b.columns, a.values * b.values, "×")
    for a, b in permutations(terms, 2):
        ratio = a.values / np.where(b.values == 0, np.nan, b.values)
        yield Term(a.columns + b.columns, ratio, "/")


def _exact(
    terms: list[Term], y: Array, step: Array, partly: bool = True
) -> Iterator[tuple[list[Term], exact.Exact]]:
    x, search = np.column_stack([term.values for term in terms]), _search(terms, y)
    # Beside a column that is already close, such as yesterday's price, exact must mean far closer.
    closest = max(
        r**2 for r, term in zip(search.target, terms, strict=True) if len({*term.columns}) == 1
    )
    scale = exact.spread(y) * min(10 * np.sqrt(max(1 - closest, 1e-12)), 1)
    starts = [[], *([i, j] for i, j, _ in (*search.pairs(1, synergy=True), *search.pairs(2)))]
    paths = [path for start in starts if (path := search.forward(start, MOST_TERMS))]
    # Missing values in a needless term cost rows, so the first few are also tried alone.
    wholes = {tuple(sorted(path[:size])) for path in paths for size in (2, 4, MOST_TERMS)}
    attempts: list[tuple[list[int], Array | None]] = [(list(each), None) for each in sorted(wholes)]
    if partly:
        leaders = list(
            dict.fromkeys(j for k in range(5) for path in paths for j in path[k : k + 1])
        )
        subsets = [list(each) for k in (2, 3) for each in combinations(leaders[:6], k)]
        trials = [(*exact.ransac(x, y, subset), subset) for subset in subsets]
        trials = [each for each in trials if each[0] < 0.02 * exact.spread(y)]
        attempts += [(subset, fit) for _, fit, subset in sorted(trials, key=lambda t: t[0])[:12]]
        attempts += _sums_of_two(x, y)
    for subset, start in attempts:
        if fit := exact.refined(x, y, subset, start, step, scale):
            yield [terms[i] for i in fit.terms], fit


def _sums_of_two(x: Array, y: Array) -> list[tuple[list[int], Array]]:
    """The commonest y = a − b and y = a + b. Where few rows follow it, no fit would lead there."""
    rows, found = subsample(len(y), DIRECT_ROWS), []
    x, y = x[rows], y[rows]
    rounded = np.float32  # so that sums of decimals are equal
    for sign in (-1, 1):
        wanted, own = (sign * (y[:, None] - x)).astype(rounded), x.astype(rounded)
        hits = np.zeros((x.shape[1], x.shape[1]), np.uint8)
        for row in np.flatnonzero(y):
            hits += (wanted[row, :, None] == own[row]) & (own[row] != 0)
        np.fill_diagonal(hits, 0)
        a, b = np.unravel_index(hits.argmax(), hits.shape)
        if hits[a, b] >= exact.LEAST * len(y):
            found.append(([int(a), int(b)], np.array([1.0, sign, 0])))
    return found
