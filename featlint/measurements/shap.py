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
COSTLY_FOLDS = 2  # explaining a model can cost a quarter of its fit


@dataclass(frozen=True)
class Shap:
    model: str
    x: Array  # the rows that were explained
    values: Array  # by row and column; for many classes, those of the class each moves most
    size: Array  # each column's mean absolute value, over all classes
    method: str
    classes: list[int]  # by column: the class that `values` shows


Part = tuple[Array, Array, str] | None  # the positions of the rows, their values, and the method


def on_folds(fits: Fits, columns: Sequence[int]) -> Shap | None:
    held = fits.folds.held
    first = -COSTLY_FOLDS * fits.learner.costly

    def work() -> list[Part]:
        pairs = list(zip(fits.models(columns), held, strict=True))[first:]
        return fits.runner.each(lambda pair: _explained(*pair, ROWS // len(held)), pairs)

    return _joined(
        fits.name, held[first:], fits.recall((sorted(columns), "shap"), list[Part], work)
    )


def on_rows(model: Fitted, rows: Rows, name: str) -> Shap | None:
    return _joined(name, [rows], [_explained(model, rows, ROWS)])


def _explained(model: Fitted, rows: Rows, most: int) -> Part:
    # Shuffled, because a costly model explains only the first rows.
    chosen = np.random.default_rng(0).permutation(subsample(len(rows), most))
    found = model.explain(rows.take(chosen))
    return found and (chosen[: len(found.values)], *found)


def _joined(model: str, rows: list[Rows], parts: list[Part]) -> Shap | None:
    if not all(parts):
        return None
    positions, arrays, methods = zip(*filter(None, parts), strict=True)
    x = np.concatenate([each.x[at] for each, at in zip(rows, positions, strict=True)])
    values, method = np.concatenate(arrays), " and ".join(sorted(set(methods) - {""}))
    size = np.abs(values).mean(axis=0)
    classes = size.argmax(axis=1)
    leading = values[:, np.arange(len(size)), classes]
    return Shap(model, x, leading, size.mean(axis=1), method, classes.tolist())
