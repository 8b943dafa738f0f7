"""What an estimator costs, and what stands for it in a cache key."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

import numpy as np
from pandas.util import hash_pandas_object

from featlint.data.dataset import Dataset
from featlint.models.base import table_digest
from featlint.models.user.estimators import BOOSTERS, final, library, parts
from featlint.models.user.weights import LEAST_CASES
from featlint.stats import Array
from featlint.stats.arrays import digest

# Their work grows with the square or the cube of the rows, so a fold fits them on this many.
KERNEL_ROWS = 5000
MOST_ROWS = {
    **dict.fromkeys(["SVC", "SVR", "NuSVC", "NuSVR", "KernelRidge", "KernelPCA"], KERNEL_ROWS),
    **dict.fromkeys(["LabelPropagation", "LabelSpreading", "KNNImputer"], KERNEL_ROWS),
    **dict.fromkeys(["GaussianProcessClassifier", "GaussianProcessRegressor"], 2000),
    **dict.fromkeys(["KNeighborsClassifier", "KNeighborsRegressor"], 4 * KERNEL_ROWS),
}
# Their fits, like CatBoost's, are the same on any number of threads, which do not spin while idle.
FORESTS = ("RandomForest", "ExtraTrees")
# The cache key holds the version of each installed package, but not the user's own code.
VERSIONED = {"sklearn", "imblearn", *BOOSTERS, "numpy", "scipy", "pandas"}
VERSIONED |= {"builtins", "collections", "copyreg", "functools"}


def most_rows(model: Any) -> int | None:
    kinds = (kind.__name__ for part in parts(model) for kind in type(part).__mro__)
    return min((MOST_ROWS[kind] for kind in kinds if kind in MOST_ROWS), default=None)


def bounded(dataset: Dataset, rows: Array, most: int | None) -> Array:
    """About `most` of these training rows. Each class keeps its share, and the rarer ones enough
    rows to learn from."""
    if not most or len(rows) <= most:
        return rows
    y = dataset.train.y[rows]
    cases = dataset.task.cases(y)
    most = max(most, LEAST_CASES * len(y) // max(cases, LEAST_CASES))
    order = np.lexsort((np.random.default_rng(0).random(len(y)), y))
    return rows[np.sort(order[np.linspace(0, len(y) - 1, most).astype(int)])]


@contextmanager
def on_cores(model: Any, cores: int) -> Iterator[None]:
    """For its fit alone: a forest that predicts on threads adds its trees in no fixed order."""
    last = final(model)
    forest = library(last) == "sklearn" and type(last).__name__.startswith(FORESTS)
    if forest or library(last) == "catboost":
        last.set_params(**{"n_jobs" if forest else "thread_count": cores})
    yield
    if forest:
        last.set_params(n_jobs=1)


def identity(model: Any) -> bytes | None:
    """Bytes that differ if the estimator does, and that are only ever hashed. None if it holds
    the user's own code, which can change under the same name."""

    class Pickler(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            named = isinstance(value, type | FunctionType)
            if named and value.__module__.partition(".")[0] not in VERSIONED:
                raise pickle.PicklingError
            return NotImplemented

    try:
        Pickler(file := io.BytesIO()).dump(model)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
    return file.getvalue()


def cells(dataset: Dataset) -> bytes:
    """Stands for the table as an estimator gets it. The test rows add levels to categories."""
    frames = [side.stored for side in (dataset.train, dataset.test) if side.stored is not None]
    rows = (hash_pandas_object(each, index=False).to_numpy() for each in frames)
    types = [(n, str(t), list(getattr(t, "categories", ()))) for n, t in frames[0].dtypes.items()]
    return digest(table_digest(dataset), dataset.task.labels, dataset.spelling, types, *rows)
