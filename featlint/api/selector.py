"""`featlint select` as a scikit-learn selector."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import validation

from featlint.commands.select_columns import reasons
from featlint.config.load import from_keys
from featlint.core.errors import InputError, TooLittleData
from featlint.core.text import listed
from featlint.engine.options import RunOptions
from featlint.engine.run import measuring
from featlint.selection import OFFERED
from featlint.selection.choice import Reason

CONFIG_KEYS = ("task", "categorical", "unavailable", "waivers")
# scikit-learn 1.6 renamed it, in the release that made `validate_data` public.
FINITE_KEYWORD = "ensure_all_finite" if hasattr(validation, "validate_data") else "force_all_finite"


class FeatureSelector(SelectorMixin, BaseEstimator):
    """Keeps the columns that `featlint select` keeps, from the rows given to `fit`.

    Parameters
    ----------
    method : "workflow", "boruta", "stability", "mrmr" or "lasso"
    task, categorical, unavailable, waivers : as in a config
    n_jobs : the cores to use, as in joblib; one by default

    Attributes
    ----------
    support_ : for each column, whether it is kept
    reasons_ : for each column's name, a sentence that says why it is kept or cut
    """

    def __init__(
        self,
        method: str = "workflow",
        *,
        task: str | None = None,
        categorical: Sequence[str] | None = None,
        unavailable: Sequence[str] | None = None,
        waivers: Sequence[dict[str, Any]] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.method = method
        self.task = task
        self.categorical = categorical
        self.unavailable = unavailable
        self.waivers = waivers
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups`, the folds keep each group's rows together."""
        if self.method not in OFFERED:
            raise ValueError(f"`method` must be one of {listed(OFFERED)}, not `{self.method}`.")
        if y is None:
            raise ValueError("FeatureSelector requires y to be passed, but the target y is None.")
        X = self._checked(X, reset=True)
        names = list(getattr(self, "feature_names_in_", (f"x{j}" for j in range(X.shape[1]))))
        table = X.to_pandas() if hasattr(X, "to_pandas") else pd.DataFrame(X)
        table = table.infer_objects().set_axis(names, axis=1)
        keys = {key: getattr(self, key) for key in CONFIG_KEYS}
        for role, name, values in (("target", "y", y), ("group", "groups", groups)):
            if values is not None:
                values = validation.column_or_1d(values, warn=True)
                validation.check_consistent_length(table, values)
                while name in names:
                    name += "_"
                keys[role], table[name] = name, values
        options = RunOptions(jobs=effective_n_jobs(self.n_jobs), cache=False, detail=False)
        try:
            with measuring(from_keys(keys, declared=False), options, table) as evidence:
                found = reasons(evidence, self.method)
        except InputError as error:
            raise ValueError(str(error)) from error
        except TooLittleData as error:
            text = f"Every column is kept, as there is too little to select on: {error}."
            warnings.warn(text, stacklevel=2)
            found = dict.fromkeys(names, Reason(True, "unassessed", text))
        self.support_ = np.array([found[name].kept for name in names])
        self.reasons_ = {name: found[name].text for name in names}
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns. If fitted on named columns, a frame stays a frame, with its types."""
        kept = self.get_support(indices=True)
        X = self._checked(X, reset=False)
        if not hasattr(self, "feature_names_in_"):
            X = np.asarray(X)
        if not len(kept):
            warnings.warn("No features were selected; `reasons_` says why.", stacklevel=2)
        return X.iloc[:, kept] if hasattr(X, "iloc") else X[:, kept.tolist()]

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """Records or compares the columns. Anything but a frame becomes an array of numbers."""
        if not hasattr(X, "columns"):
            missing = {FINITE_KEYWORD: "allow-nan"}
            X = validation.check_array(X, ensure_min_samples=1 + reset, estimator=self, **missing)
        # An old scikit-learn cannot read the names of a new polars frame.
        header = X.head(0).to_pandas() if hasattr(X, "to_pandas") else X
        if hasattr(validation, "validate_data"):
            validation.validate_data(self, header, reset=reset, skip_check_array=True)
        else:
            self._validate_data(header, reset=reset, cast_to_ndarray=False)
        return X

    def _get_support_mask(self) -> Any:
        validation.check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same, before scikit-learn 1.6."""
        return {"allow_nan": True, "requires_y": True}
