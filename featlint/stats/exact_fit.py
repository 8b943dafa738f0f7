"""Linear fits that are exact to rounding, on all of the rows or on a part of them."""

from dataclasses import dataclass

import numpy as np

from featlint.stats import Array

LEAST = 0.15  # the smallest share of rows that a formula is looked for on
TRIALS, TRIAL_ROWS = 200, 120
LEAST_ROWS = 30
JUST_OFF, FEW_JUST_OFF = 4, 0.2  # within this many tolerances, at most this many rows an exact one
TIGHT = 0.021  # a fit that is looser than this times the scale must hold on nearly every row
NEARLY_ALL = 0.99
TOLERANCES = (1e-9, 1e-6, 1e-4, 1e-3, 3e-3, 1e-2, 2e-2, 5e-2)  # times the scale


@dataclass(frozen=True)
class Exact:
    terms: list[int]
    coefficients: Array  # of the terms, and then the constant
    inside: Array  # a flag for each row
    residual: Array
    tolerance: float


def spread(y: Array) -> float:
    low, high = np.quantile(y, [0.25, 0.75])
    return float((high - low) / 1.35 or y.std())


def _complete(x: Array, terms: list[int]) -> tuple[Array, Array]:
    rows = np.flatnonzero(~np.isnan(x[:, terms]).any(axis=1))
    return np.column_stack([x[:, terms][rows], np.ones(len(rows))]), rows


def _solve(design: Array, y: Array) -> Array:
    centre = np.append(design[:, :-1].mean(axis=0), 0)
    size = np.maximum(np.abs(design - centre).max(axis=0), 1e-300)
    solution = np.linalg.lstsq((design - centre) / size, y, rcond=1e-12)[0] / size
    solution[-1] -= solution @ centre
    return solution


def ransac(x: Array, y: Array, terms: list[int]) -> tuple[float, Array | None]:
    """RANSAC (Fischler and Bolles, 1981): the best fit through a few rows, with its error."""
    design, rows = _complete(x, terms)
    if len(rows) < LEAST_ROWS:
        return np.inf, None
    rng, k = np.random.default_rng(0), len(terms) + 1
    picks, checked = (
        rng.integers(len(rows), size=(TRIALS, k)),
        rng.permutation(len(rows))[:TRIAL_ROWS],
    )
    systems = design[picks] + 1e-12 * np.eye(k)
    solvable = np.linalg.det(systems) != 0
    if not solvable.any():
        return np.inf, None
    fits = np.linalg.solve(systems[solvable], y[rows][picks[solvable], None])[..., 0]
    errors = np.abs(fits @ design[checked].T - y[rows][checked])
    place = min(int(LEAST * len(checked)) + k, len(checked) - 1)
    scores = np.partition(errors, place, axis=1)[:, place]
    # A flat fit is exact on every row that holds a popular value, and proves nothing.
    scores[(fits @ design[checked].T).std(axis=1) < 0.05 * spread(y)] = np.inf
    return float(scores.min()), fits[scores.argmin()]


def refined(
    x: Array, y: Array, terms: list[int], start: Array | None, step: Array, scale: float
) -> Exact | None:
    """Refine a fit, and keep it if its residuals pile up at zero with almost none just beyond.

    `step` is the target's own resolution at each row: whole numbers often agree by chance.
    """
    design, rows = _complete(x, terms)
    if len(rows) < max(LEAST_ROWS, 5 * len(terms)):
        return None
    target = y[rows]
    fit = _solve(design, target) if start is None else start
    for share in (0.9, 0.7, 0.5, 0.5) if start is None else (LEAST, LEAST):
        keep = np.argsort(np.abs(design @ fit - target))[
            : max(int(share * len(rows)), 3 * len(fit))
        ]
        fit = _solve(design[keep], target[keep])
    for tolerance in np.multiply(TOLERANCES, scale):
        found = fit
        for _ in range(3):
            inside = np.abs(design @ found - target) <= tolerance
            if inside.sum() < max(LEAST_ROWS, 0.7 * LEAST * len(rows)):
                break
            found = _solve(design[inside], target[inside])
        else:
            error = np.abs(design @ found - target)
            near = (error <= np.maximum(JUST_OFF * tolerance, 1.5 * step[rows])) & ~inside
            least = LEAST if tolerance <= TIGHT * scale else NEARLY_ALL
            if (
                inside.mean() >= least
                and near.sum() <= FEW_JUST_OFF * inside.sum()
                and _varied(target[inside])
            ):
                flags, residual = np.zeros(len(y), bool), np.full(len(y), np.nan)
                flags[rows], residual[rows] = inside, error
                return _pruned(x, y, Exact(terms, found, flags, residual, tolerance), step, scale)
    return None


def _varied(y: Array) -> bool:
    counts = np.unique(y, return_counts=True)[1]
    return len(counts) >= 8 and int(counts.max()) <= len(y) / 2


def _pruned(x: Array, y: Array, exact: Exact, step: Array, scale: float) -> Exact:
    """Drop the terms that the formula holds without."""
    terms, rows = list(exact.terms), exact.inside

    def refit(kept: list[int]) -> tuple[Array, float]:
        design = np.column_stack([x[:, kept][rows], np.ones(rows.sum())])
        fit = _solve(design, y[rows])
        return fit, float(np.mean(np.abs(design @ fit - y[rows]) <= 1.5 * exact.tolerance))

    for term in reversed(exact.terms):
        fewer = [each for each in terms if each != term]
        if fewer and refit(fewer)[1] >= 0.995:
            terms = fewer
    if terms == exact.terms:
        return exact
    smaller = Exact(terms, refit(terms)[0], rows, exact.residual, exact.tolerance)
    return refined(x, y, terms, smaller.coefficients, step, scale) or smaller
