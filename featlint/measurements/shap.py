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


def on_folds(fits: Fits, columns: Sequence[int]) -> Shap | None:
    pairs = list(zip(fits(columns).models, fits.folds.held, strict=True))
    parts = fits.runner.each(lambda pair: _explained(*pair, ROWS // len(pairs)), pairs)
    return _joined(fits.name, parts)


def on_rows(model: Fitted, rows: Rows, name: str) -> Shap | None:
    return _joined(name, [_explained(model, rows, ROWS)])


def _explained(model: Fitted, rows: Rows, most: int) -> tuple[Array, Array] | None:
    # Shuffled, because a costly model explains only the first rows.
    chosen = rows.take(np.random.default_rng(0).permutation(subsample(len(rows), most)))
    values = model.explain(chosen)
    return None if values is None else (chosen.x[: len(values)], values)


def _joined(model: str, parts: list[tuple[Array, Array] | None]) -> Shap | None:
    if not all(parts):
        return None
    x, values = (np.concatenate(each) for each in zip(*filter(None, parts), strict=True))
    size = np.abs(values).mean(axis=0)
    leading = values[:, np.arange(len(size)), size.argmax(axis=1)]
    return Shap(model, x, leading, size.mean(axis=1))
