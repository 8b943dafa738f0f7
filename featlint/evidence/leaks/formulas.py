"""A numeric target that is a sum, difference, product or ratio of columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, permutations

import numpy as np

from featlint.core.charts import Bar, Bars
from featlint.core.text import percent, weighted_sum
from featlint.core.verdicts import Leak
from featlint.data.dataset import Array
from featlint.evidence.groundwork.stats import some
from featlint.evidence.groundwork.study import Study
from featlint.evidence.leaks import exact, linear

ROWS, MOST_TERMS, SEARCHES = 2000, 24, 6


@dataclass(frozen=True)
class Term:
    columns: tuple[int, ...]
    text: str
    values: Array


@dataclass(frozen=True)
class Formula:
    terms: list[Term]
    fit: exact.Exact
    rows: Array  # the training rows that it holds on
    in_logs: bool

    @property
    def share(self) -> float:
        return float(self.fit.inside.sum() / np.isfinite(self.fit.residual).sum())

    @property
    def telling(self) -> bool:
        """Bookkeeping, as opposed to a tariff or a habit such as a 20% tip."""
        if len(_columns(self.terms)) == 1:
            return self.share >= 0.9
        return self.share >= 0.6 or np.allclose(np.abs(self.fit.coefficients[:-1]), 1, atol=0.02)


def find(study: Study, columns: Sequence[int]) -> list[Leak]:
    if study.target.classes:
        return []
    y = study.rows.y
    rows = np.flatnonzero(y != study.census.floor)  # at a floor, any formula times zero is exact
    rows = rows[some(len(rows), ROWS)]
    numbers = linear.numbers(study, columns)
    found: dict[frozenset[str], Leak] = {}
    # One formula hides the next, so search again without each column of those found.
    waiting: list[frozenset[str]] = [frozenset()]
    for _ in range(SEARCHES if len(rows) >= 30 else 0):
        if not waiting:
            break
        left_out = waiting.pop(0)
        chosen = [j for j in numbers if study.names[j] not in left_out]
        with np.errstate(all="ignore"):  # a trial fit may overflow, and then just fails
            leak = _best(study, chosen, rows) if chosen else None
        if leak and (names := frozenset(leak.features)) not in found:
            found[names] = leak
            waiting += [left_out | {name} for name in leak.features]
    return [leak for names, leak in found.items() if not any(other < names for other in found)]


def _best(study: Study, columns: list[int], rows: Array) -> Leak | None:
    for _ in range(3):
        found = list(_formulas(study, columns, rows))
        if telling := [each for each in found if each.telling]:
            return _leak(study, max(telling, key=lambda f: f.rows.size / (1 + 0.1 * len(f.terms))))
        if not found:
            break
        # A tariff fits its rows so well that it hides other formulas, so look at the rest.
        rows = np.setdiff1d(rows, max((each.rows for each in found), key=len))
        if len(rows) < 100:
            break
    return None


def _formulas(study: Study, columns: list[int], rows: Array) -> Iterator[Formula]:
    y = study.rows.y[rows]
    plain = [Term((j,), f"`{study.names[j]}`", study.rows.x[rows, j]) for j in columns]
    step = np.full(len(y), np.diff(np.unique(y)).min(initial=np.inf))
    for terms, fit in _exact(plain, y, step):
        yield Formula(terms, fit, rows[fit.inside], in_logs=False)
    positive = y > 0
    logged = [Term(t.columns, t.text, linear.logs(t.values[positive])) for t in plain]
    logged = [term for term in logged if np.isfinite(term.values).sum() >= 30]
    if not logged:
        return
    for terms, fit in _exact(logged, np.log(y[positive]), step[positive] / y[positive]):
        yield Formula(terms, fit, rows[positive][fit.inside], in_logs=True)
    leaders = _search(logged, np.log(y[positive])).forward([], 3)
    mixed = list(_products([plain[columns.index(logged[i].columns[0])] for i in leaders]))
    for terms, fit in _exact(plain + mixed, y, step, partly=False):
        yield Formula(terms, fit, rows[fit.inside], in_logs=False)


def _columns(terms: list[Term]) -> list[int]:
    return sorted({j for term in terms for j in term.columns})


def _search(terms: list[Term], y: Array) -> linear.Search:
    return linear.Search.of(np.column_stack([term.values for term in terms]), y)


def _products(terms: list[Term]) -> Iterator[Term]:
    for a, b in combinations(terms, 2):
        yield Term(a.columns + b.columns, f"{a.text} × {b.text}", a.values * b.values)
    for a, b in permutations(terms, 2):
        ratio = a.values / np.where(b.values == 0, np.nan, b.values)
        yield Term(a.columns + b.columns, f"{a.text} / {b.text}", ratio)


def _exact(
    terms: list[Term], y: Array, step: Array, partly: bool = True
) -> Iterator[tuple[list[Term], exact.Exact]]:
    x, search = np.column_stack([term.values for term in terms]), _search(terms, y)
    # Beside a column that is already close, such as yesterday's price, exact must mean far closer.
    closest = max(
        r**2 for r, term in zip(search.target, terms, strict=True) if len(term.columns) == 1
    )
    scale = exact.spread(y) * min(10 * np.sqrt(max(1 - closest, 1e-12)), 1)
    starts = [[], *([i, j] for i, j, _ in (*search.pairs(1, synergy=True), *search.pairs(2)))]
    paths = [path for start in starts if (path := search.forward(start, MOST_TERMS))]
    # Gaps in a needless term cost rows, so the first few terms are also tried alone.
    wholes = {tuple(sorted(path[:size])) for path in paths for size in (2, 4, MOST_TERMS)}
    attempts: list[tuple[list[int], Array | None]] = [(list(each), None) for each in sorted(wholes)]
    if partly:
        leaders = list(
            dict.fromkeys(j for k in range(5) for path in paths for j in path[k : k + 1])
        )
        subsets = [list(each) for k in (2, 3) for each in combinations(leaders[:6], k)]
        trials = [(*exact.trial(x, y, subset), subset) for subset in subsets]
        trials = [each for each in trials if each[0] < 0.02 * exact.spread(y)]
        attempts += [(subset, fit) for _, fit, subset in sorted(trials, key=lambda t: t[0])[:12]]
    for subset, start in attempts:
        if fit := exact.polished(x, y, subset, start, step, scale):
            yield [terms[i] for i in fit.terms], fit


def _leak(study: Study, found: Formula) -> Leak:
    terms, fit, share = found.terms, found.fit, found.share
    formula = _product(terms, fit.coefficients) if found.in_logs else _sum(terms, fit)
    summary = (
        f"`{study.target.name}` = {formula}, exact to rounding in {percent(share)} of the "
        f"{np.isfinite(fit.residual).sum():,} rows checked."
    )
    error = fit.residual[np.isfinite(fit.residual)] / fit.tolerance
    bars = [
        Bar("Exact to rounding", share, marked=True),
        Bar("Just off", float(np.mean((error > 1) & (error <= 4)))),
        Bar("Further off", float(np.mean(error > 4))),
    ]
    note = "An honest fit has more rows just off than exact."
    chart = Bars("Share of rows", bars, True, title="How closely the formula holds", note=note)
    return Leak(
        features=study.named(_columns(terms)),
        mechanism="formula",
        summary=summary,
        evidence={"formula": formula.replace("`", ""), "share": share},
        charts=[chart],
    )


def _sum(terms: list[Term], fit: exact.Exact) -> str:
    *weights, constant = fit.coefficients
    parts = {term.text: weight for term, weight in zip(terms, weights, strict=True)}
    return weighted_sum(parts | ({"": constant} if abs(constant) > 2 * fit.tolerance else {}))


def _product(terms: list[Term], coefficients: Array) -> str:
    *powers, constant = coefficients
    parts = [
        f" {'×' if k > 0 else '/'} {term.text}{'' if f'{abs(k):.2g}' == '1' else f'^{abs(k):.2g}'}"
        for k, term in sorted(zip(powers, terms, strict=True), key=lambda part: part[0] < 0)
    ]
    return f"{np.exp(constant):.3g}{''.join(parts)}".removeprefix("1 × ")
