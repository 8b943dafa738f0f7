"""The lasso (Tibshirani, 1996): keep what a sparse linear model uses, of classes as indicators.

The penalty is the largest whose held-out loss is not measurably above the best. `threshold` is the
least standardised coefficient; a `top_k` alone keeps the first columns to enter the model.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import lasso_path

from featlint.core.text import score
from featlint.measurements.bins import Binned
from featlint.measurements.study import Study
from featlint.selection.choice import SLACK, Choice, Request, by_score
from featlint.stats import Array
from featlint.stats.arrays import standardised
from featlint.stats.levels import LENIENT

LEVELS, CLASSES = 16, 10  # the commonest of each take part
PENALTIES = np.geomspace(1, 0.005, 30)  # shares of the least penalty that empties the model


def select(request: Request) -> Choice:
    study, columns = request.study, request.columns
    terms = [_terms(study.columns[j]) for j in columns]
    starts = np.cumsum([0, *(len(each) for each in terms[:-1])])
    x = standardised(np.concatenate(terms).T)
    y = standardised(
        study.indicators[:, np.argsort(-study.indicators.sum(axis=0), kind="stable")[:CLASSES]]
    )
    penalties = PENALTIES * max(np.abs(x.T @ y).max() / len(y), 1e-9)
    sizes = np.maximum.reduceat(np.abs(_path(x, y, penalties)).max(axis=0), starts)
    if request.top_k and request.threshold is None:
        size = np.count_nonzero(sizes, axis=1) + sizes[:, -1] / (1 + sizes.max())
    else:
        size = sizes[:, _sparsest(study, x, y, penalties)]
    return by_score(
        request,
        dict(zip(columns, size, strict=True)),
        lambda value: value > max(request.threshold or 0, 1e-9),
        lambda value: f"Its standardised coefficient is {score(value)}.",
    )


def _terms(column: Binned) -> Array:
    """A number and whether it is missing, or a category's indicators; one to a line."""
    if not column.ordered:
        bins = column.coarse(LEVELS)
        return (np.unique(bins)[:, None] == bins).astype(float)
    missing = np.isnan(column.values)
    return np.array([column.values, missing] if missing.any() else [column.values])


def _path(x: Array, y: Array, penalties: Array) -> Array:
    """Coefficients by output, term and penalty."""
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # only the last digits are unsettled
        return np.array([lasso_path(x, each, alphas=penalties)[1] for each in y.T])


def _sparsest(study: Study, x: Array, y: Array, penalties: Array) -> int:
    folds = study.folds
    losses = np.zeros((len(folds.y), len(penalties)))
    for k, rows in enumerate(folds.fitted):
        held = folds.scored[folds.fold == k]
        predicted = (x[held] - x[rows].mean(axis=0)) @ _path(x[rows], y[rows], penalties)
        errors = (y[held] - y[rows].mean(axis=0)).T[:, :, None] - predicted
        losses[folds.fold == k] = np.square(errors).sum(axis=0)
    best = losses[:, np.argmin(folds.weight @ losses)]
    excess = [study.reference.mean_difference(each - best) for each in losses.T]
    return [each.p > LENIENT or each.mean < SLACK * folds.weight @ best for each in excess].index(
        True
    )
