"""SHAP values by the fastest method whose values add up to the model's real output."""

from contextlib import suppress
from typing import Any, Protocol

import numpy as np
import pandas as pd

from featlint.models.base import TREE_SHAP, Explanation
from featlint.models.flatten.xgboost import best_rounds
from featlint.models.forest import MOST_CELLS, Forest, agreement
from featlint.models.user import estimators
from featlint.models.user.inputs import mixed
from featlint.stats import Array

LINEAR, SAMPLED = "linear SHAP", "permutation sampling against background rows"
FEWEST_ROWS = 10
MOST_NODE_VISITS = 10_000_000  # exact tree SHAP visits every node for each row
ENOUGH_ROWS = 40  # if the exact method allows fewer, sampling explains more for less
MOST_PREDICTIONS = 35_000
BACKGROUND = 8  # rows; each gives one order of the columns and its reverse


class Model(Protocol):
    """What is asked of `fitted.Model`."""

    steps: list[Any]
    last: Any
    curve: Any
    forest: Forest | None
    owners: Array | None

    def encoded(self, table: pd.DataFrame) -> Any: ...
    def numbers(self, table: pd.DataFrame) -> Array | None: ...
    def output(self, encoded: Any) -> Array: ...


def has_exact_method(estimator: Any) -> bool:
    return estimators.is_tree(estimator) or hasattr(estimator, "coef_")


def explain(model: Model, table: pd.DataFrame) -> Explanation | None:
    """By row, input and the model's own output."""
    count = MOST_NODE_VISITS // (len(model.forest.nodes) if model.forest else 1)
    least = ENOUGH_ROWS if _sampled_rows(table) > count else FEWEST_ROWS
    if count >= least and (numbers := model.numbers(table)) is not None:
        encoded, parts = model.encoded(table[:count]), None
        with suppress(Exception):  # each library has its own ways to refuse a model
            parts = _by_library(model, encoded, numbers)
        if parts is not None and model.owners is not None:
            # Constant columns have no owner, and belong to the base value.
            values = (model.owners == np.arange(table.shape[1])[:, None]) @ parts
            if agreement(values.sum(axis=1), model.output(encoded)):
                return Explanation(values, TREE_SHAP if estimators.is_tree(model.last) else LINEAR)
    sampled = _sampled(model, table)
    return None if sampled is None else Explanation(sampled, SAMPLED)


def _by_library(model: Model, encoded: Any, numbers: Array) -> Array | None:
    """By row, encoded column and output."""
    last, library = model.last, estimators.library(model.last)
    if library == "lightgbm":
        parts = last.booster_.predict(encoded, pred_contrib=True, num_threads=1)
    elif library == "xgboost":
        from xgboost import DMatrix

        booster = best_rounds(last.get_booster())
        missing = getattr(last, "missing", None)
        matrix = DMatrix(encoded, missing=missing, enable_categorical=True, nthread=1)
        parts = booster.predict(matrix, pred_contribs=True, validate_features=False)
    elif library == "catboost":
        from catboost import Pool

        last = getattr(last, "model", last)
        pool = Pool(encoded, cat_features=last.get_cat_feature_indices(), thread_count=1)
        parts = last.get_feature_importance(pool, type="ShapValues", thread_count=1)
    elif hasattr(last, "coef_"):
        slopes = np.atleast_2d(last.coef_)
        if model.curve is not None:
            slopes = model.curve.coef_ @ slopes
        return (numbers - numbers.mean(axis=0))[:, :, None] * slopes.T
    elif model.forest is not None and not model.forest.members.size:  # shap misreads categories
        from shap import TreeExplainer

        rows = numbers[: encoded.shape[0]]
        parts = TreeExplainer(last).shap_values(rows, check_additivity=False)
        parts = np.reshape(parts, (*rows.shape, -1))
        return parts[:, :, 1:] if parts.shape[2] == 2 else parts
    else:
        return None
    parts = np.reshape(parts, (encoded.shape[0], -1, numbers.shape[1] + 1))
    return parts[:, :, :-1].transpose(0, 2, 1)


def _sampled_rows(table: pd.DataFrame) -> int:
    """None for a table so wide that even the fewest would take twice the budget."""
    count = MOST_PREDICTIONS // (2 * BACKGROUND * (table.shape[1] + 1))
    return max(count, FEWEST_ROWS) if 2 * count >= FEWEST_ROWS else 0


def _sampled(model: Model, table: pd.DataFrame) -> Array | None:
    """Permutation sampling (Štrumbelj and Kononenko, 2014), with each order also reversed.

    A walk goes from a background row to the row, a column at a time. Its steps add up to the
    difference in output, whatever the model.
    """
    columns = table.shape[1]
    if not (count := _sampled_rows(table)):
        return None
    rng, rows, walks = np.random.default_rng(0), np.arange(len(table))[:count], []
    for start in np.linspace(0, len(table) - 1, BACKGROUND).astype(int):
        turns = rng.permuted(np.tile(np.arange(columns), (len(rows), 1)), axis=1)
        for turn in (turns, columns - 1 - turns):
            taken = turn[:, None] < np.arange(columns + 1)[:, None]
            path = mixed(table, np.where(taken, rows[:, None, None], start).reshape(-1, columns))
            outputs = model.output(model.encoded(path)).reshape(len(rows), columns + 1, -1)
            walks.append(np.take_along_axis(np.diff(outputs, axis=1), turn[:, :, None], axis=1))
    values = np.mean(walks, axis=0, dtype=float)
    # It fails only if a prediction depends on chance or on the other rows.
    rest = values.sum(axis=1) - model.output(model.encoded(table[:count])).reshape(len(rows), -1)
    tolerance = 1e-4 * np.abs(values).max() + 1e-6 * np.abs(rest).max()
    return values if np.ptp(rest, axis=0).max() <= tolerance else None


def owners(model: Model, table: pd.DataFrame) -> Array | None:
    """The input that each encoded column comes from, or -1; None if some column mixes several.

    Shuffling the inputs whose position has a given bit set reveals that bit of every owner.
    """
    columns, own = np.arange(table.shape[1]), np.arange(len(table))
    if not model.steps:
        return columns
    if (still := dense(model.encoded(table))) is None:
        return None
    order = np.random.default_rng(0).permutation(own)
    donors = np.roll(order, 1)[np.argsort(order)]  # one cycle, so that every row moves
    moved, found = still[donors], np.zeros(still.shape[1], int)
    for bit in range((len(columns) - 1).bit_length()):
        sources = np.where(columns >> bit & 1, donors[:, None], own[:, None])
        seen = dense(model.encoded(mixed(table, sources)))
        if seen is None or not ((follows := _same(seen, moved)) | _same(seen, still)).all():
            return None
        found += follows << bit
    return np.where(_same(still, moved), -1, found)


def dense(encoded: Any) -> Array | None:
    """What the last estimator sees, as a matrix, if it is of a size that can be held."""
    if hasattr(encoded, "toarray"):
        small = encoded.shape[0] * encoded.shape[1] <= 5 * MOST_CELLS
        return encoded.toarray().astype(float) if small else None
    if isinstance(encoded, pd.DataFrame) and any(
        kind.kind not in "biuf" for kind in encoded.dtypes
    ):
        encoded = encoded.apply(_as_codes)
    try:
        return np.asarray(encoded, float)
    except (TypeError, ValueError):
        return None


def _as_codes(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind in "biuf":
        return cells.astype(float)
    return cells.astype("category").cat.codes.where(cells.notna())


def _same(one: Array, other: Array) -> Array:
    return ((one == other) | (np.isnan(one) & np.isnan(other))).all(axis=0)
