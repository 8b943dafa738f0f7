"""Features that are a near-exact weighted sum of other features."""

from dataclasses import dataclass

import numpy as np

from featlint.core.errors import NotApplicable
from featlint.measurements.folds import MIN_ROWS
from featlint.measurements.missing_codes import without_codes
from featlint.measurements.study import Study
from featlint.stats import Array
from featlint.stats.arrays import standardised, subsample
from featlint.stats.linear import Search

ROWS, WIDEST, MOST_TERMS = 5000, 1000, 24
FILLED = 0.8  # sparser columns would leave too few complete rows
NEEDED = 5  # without a true term, this many times as much is left unexplained


@dataclass(frozen=True)
class Dependency:
    feature: str
    weights: dict[str, float]
    r2: float


def linear_dependencies(study: Study, columns: list[int], least: float) -> list[Dependency]:
    """Those with an R² of `least` on the others, as in the variance inflation factor."""
    known, count = study.columns, len(study.rows)
    numbers = [j for j in columns if known[j].ordered and known[j].distinct > 1]
    numbers = [j for j in numbers if known[j].present >= FILLED * count]
    if len(numbers) > min(WIDEST, count / 3):
        raise NotApplicable(f"it takes three rows for each numeric feature, and {WIDEST:,} at most")
    if len(numbers) < 3:
        return []
    # Columns that share a code for missing, such as -999, would all but add up to each other.
    plain = (without_codes(known[j]) or known[j] for j in numbers)
    x = np.column_stack([each.values for each in plain])[subsample(count, ROWS)]
    missing = np.isnan(x)
    if np.count_nonzero(~missing.any(axis=1)) < max(
        3 * len(numbers), MIN_ROWS
    ):  # too few complete rows
        full = ~missing.any(axis=0)
        numbers, x, missing = np.array(numbers)[full].tolist(), x[:, full], missing[:, full]
    x = x[~missing.any(axis=1)]
    if len(numbers) < 3:
        return []
    z = standardised(x)
    gram = z.T @ z / len(z)
    unexplained = 1 / np.diag(np.linalg.inv(gram + 1e-9 * np.eye(len(gram))))
    suspects = np.flatnonzero((unexplained < 1 - least) & (np.diag(gram) > 0))
    found, spare = [], np.ones(len(gram), bool)
    # A total is usually the largest of its family, so those are explained first.
    for i in suspects[np.argsort(-np.abs(x[:, suspects]).mean(axis=0), kind="stable")]:
        spare[i] = False
        parts, r2 = _parts(gram, i, np.flatnonzero(spare), least)
        dummies = all(known[numbers[k]].distinct == 2 for k in (i, *parts))
        if len(parts) > 1 and not dummies:
            weights = np.linalg.solve(gram[np.ix_(parts, parts)], gram[parts, i])
            weights *= x[:, i].std() / x[:, parts].std(axis=0)
            names = study.named(numbers[k] for k in parts)
            terms = dict(zip(names, weights.tolist(), strict=True))
            found.append(Dependency(study.names[numbers[i]], terms, r2))
        spare[i] = not parts
    return found


def _parts(gram: Array, i: int, others: Array, least: float) -> tuple[list[int], float]:
    """The fewest of the other columns that explain column i; none if they cannot."""

    def r2(parts: list[int]) -> float:
        link = gram[parts, i]
        return min(
            float(link @ np.linalg.lstsq(gram[np.ix_(parts, parts)], link, rcond=None)[0]), 1
        )

    if np.square(gram[others, i]).max(initial=0) >= least:
        return [int(others[np.abs(gram[others, i]).argmax()])], 1.0  # a twin, not a sum
    search = Search(gram[np.ix_(others, others)], gram[others, i])
    parts = others[search.forward([], min(MOST_TERMS, len(others)))].tolist()
    if not parts or r2(parts) < least:
        return [], 0.0
    # In a true sum each term is indispensable. A fit that creeps up on the limit is only a fit.
    for part in parts[::-1]:
        fewer = [each for each in parts if each != part]
        if fewer and 1 - r2(fewer) <= NEEDED * (1 - r2(parts)) + 1e-9:
            parts = fewer
    return (parts, r2(parts)) if r2(parts) >= least else ([], 0.0)
