"""SHAP values on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.data.dataset import Rows
from featlint.measurements.fits import Fits
from featlint.models.base import Fitted
from featlint.stats import Array
from featlint.stats.arrays import subsample

ROWS = 500


@dataclass(frozen=True)
class Shap:
    model: str
    x: Array  # the rows that were explained
    values: Array  # by row and column; for many classes, those of the class each moves most
    size: Array  # each column's mean absolute value, over all classes
    method: str
    classes: list[int]  # by column: the class that `values` shows


def on_folds(fits: Fits, columns: Sequence[int]) -> Shap | None:
    def work() -> Shap | None:
        pairs = list(zip(fits.models(columns), fits.folds.held, strict=True))
        parts = fits.runner.each(lambda pair: _explained(*pair, ROWS // len(pairs)), pairs)
        return _joined(fits.name, parts)

    return fits.recall((sorted(columns), "shap"), Shap | None, work)


def on_rows(model: Fitted, rows: Rows, name: str) -> Shap | None:
    return _joined(name, [_explained(model, rows, ROWS)])


def _explained(model: Fitted, rows: Rows, most: int) -> tuple[Array, Array, str] | None:
    # Shuffled, because a costly model explains only the first rows.
    chosen = rows.take(np.random.default_rng(0).permutation(subsample(len(rows), most)))
    found = model.explain(chosen)
    return found and (chosen.x[: len(found.values)], *found)


def _joined(model: str, parts: list[tuple[Array, Array, str] | None]) -> Shap | None:
    if not all(parts):
        return None
    rows, arrays, methods = zip(*filter(None, parts), strict=True)
    x, values, method = (
        np.concatenate(rows),
        np.concatenate(arrays),
        " and ".join(sorted(set(methods) - {""})),
    )
    size = np.abs(values).mean(axis=0)
    leading = values[:, np.arange(len(size)), size.argmax(axis=1)]
    return Shap(model, x, leading, size.mean(axis=1), method, size.argmax(axis=1).tolist())
