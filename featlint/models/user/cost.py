"""What an estimator costs, and what stands for it in a cache key."""

import io
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from types import FunctionType
from typing import Any

from featlint.models.user.estimators import BOOSTERS, final, library, parts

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
