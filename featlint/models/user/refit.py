"""The user's estimator, fitted afresh on each fold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property, reduce
from itertools import product
from typing import Any, Literal

import numpy as np
import sklearn

from featlint.core.errors import InputError
from featlint.core.text import listed
from featlint.data.dataset import Dataset
from featlint.models.base import Constant, Fitted, Response
from featlint.models.user import cost, estimators, labels, weights
from featlint.models.user.errors import Origin, contained
from featlint.models.user.fitted import Model
from featlint.models.user.inputs import Form, Inputs
from featlint.models.user.template import fresh
from featlint.stats import Array
from featlint.stats.arrays import digest

TRIAL_ROWS = 300
# For importance: about what a fit of an ordinary model costs. A kernel predicts more slowly.
PREDICTIONS, KERNEL_COST = 300_000, 8
KNOWN = {"sklearn", "imblearn", *estimators.BOOSTERS}
Weighting = Literal["keyword", "routing", None]
# Parameters that hold several values, but say nothing of columns.
NOT_BY_COLUMN = {"steps", "estimators", "class_weight", "class_weights", "hidden_layer_sizes", "cv"}


class Refit:
    """A `Learner`."""

    costly = True

    def __init__(
        self,
        template: Any,
        dataset: Dataset,
        features: Sequence[str] | None,
        declared: bool,  # whether the config declares numbers to be categories
        response: Response,
        origin: Origin,
    ) -> None:
        self.template, self.dataset, self.response, self.origin = (
            template,
            dataset,
            response,
            origin,
        )
        self.title = estimators.name(template)
        self.name = f"refit of {self.title}"
        index = {column.name: j for j, column in enumerate(dataset.columns)}
        self.usual = [index[name] for name in features or dataset.header if name in index]
        parts = list(estimators.parts(template))
        self.by_column = any(map(_has_a_column_parameter, parts))
        # Anyone's own code may name or count its columns too.
        self.fixed = self.by_column or not {*map(estimators.library, parts)} <= KNOWN
        self.forms = list(self._forms(declared))
        self.form, self.weighting = self._working(self.usual)
        self._widest: Form | None = None
        self.most_rows = cost.most_rows(template)
        self.predictions = PREDICTIONS // (KERNEL_COST if self.most_rows else 1)

    def identity(self, columns: Sequence[int]) -> bytes | None:
        """The same after an edit to the feature list, unless that changes how they are given."""
        chosen = set(columns)
        order = self.usual if self.fixed else [j for j in self.usual if j in chosen]
        return self._identity and self._identity + digest(order, self.form, self.weighting)

    @cached_property
    def _identity(self) -> bytes | None:
        if (recipe := cost.identity(self.template)) is None:
            return None
        return digest(recipe, self.forms, self.response, self.most_rows, cost.cells(self.dataset))

    def unbounded(self) -> "Refit":
        """The same, fitted on every row that it is given."""
        other = copy(self)
        other.most_rows = None
        return other

    def takes(self, columns: Sequence[int]) -> bool:
        """An estimator that refers to its columns has no use for others."""
        return not self.fixed or set(columns) <= set(self.usual)

    def fit(self, columns: Sequence[int], rows: Array, cores: int = 1) -> Fitted:
        train = self.dataset.train
        rows = cost.bounded(self.dataset, rows, self.most_rows)
        chosen = {j for j in columns if not np.isnan(train.x[rows, j]).all()}  # some fail on those
        if not chosen or np.ptp(train.y[rows]) == 0:
            return Constant(
                self.dataset.task.baseline(train.y[rows], train.shares(rows) * len(rows))
            )
        own = [j for j in self.usual if j in chosen]
        extra, form = sorted(chosen.difference(own)), self.form
        if extra:
            form = self._widest = self._widest or self._working(range(len(self.dataset.columns)))[0]
        if len(own) < len(self.usual) and not self.fixed:
            with suppress(InputError):  # a parameter may count on more columns than are left
                return self._fit([*own, *extra], [], rows, form, self.weighting, cores)
        held = [j for j in self.usual if j not in chosen]
        return self._fit([*self.usual, *extra], held, rows, form, self.weighting, cores)

    def _forms(self, declared: bool) -> Iterator[Form]:
        native = _takes_categories(self.template)
        if not (declared and native and not self.fixed):
            yield Form.STORED
        if any(column.kind == "date" for column in self.dataset.columns) and self.fixed:
            yield Form.TIMESTAMPS
        if (
            native
            or self.fixed
            or estimators.library(estimators.final(self.template)) == "lightgbm"
        ):
            yield Form.CATEGORIES
        if estimators.is_tree(self.template) or self.by_column:
            yield from (Form.CODES, Form.FILLED)
        if not self.by_column:
            yield Form.ONE_HOT

    def _working(self, columns: Sequence[int]) -> tuple[Form, Weighting]:
        """The first way in which the estimator takes these columns, by a trial on a few rows."""
        train, columns = self.dataset.train, list(columns)
        ways: list[Weighting] = ["keyword", "routing", None] if train.weight is not None else [None]
        ways = ways if weights.argument(self.template, "sample_weight") else [None]
        attempts = [(form, way) for way, form in product(ways, self.forms)]
        assert train.stored is not None
        cells = train.stored[[self.dataset.columns[j].name for j in columns]]
        missing = np.isnan(train.x[:, columns])
        plain = all(dtype.kind in "biuf" for dtype in cells.dtypes) and not missing.any()
        if (
            plain
            and len(ways) == 1
            and Inputs.of(self.dataset, columns, Form.CODES).names == list(cells)
        ):
            return attempts[0]
        spread = np.linspace(0, len(train) - 1, min(len(train), TRIAL_ROWS)).astype(int)
        few = np.union1d(np.argsort(train.y, kind="stable")[spread], missing.argmax(axis=0))
        errors: list[InputError] = []
        # A wrapper that splits the rows again may fail on a few for that reason alone.
        for rows, attempt in product((few, np.arange(len(train))), attempts):
            try:
                self._fit(columns, [], rows, *attempt).predict(train.take(few))
            except InputError as error:
                errors.append(error)
            else:
                return attempt
        raise errors[len(attempts)]

    def _fit(
        self,
        columns: list[int],
        held: list[int],
        rows: Array,
        form: Form,
        weighting: Weighting,
        cores: int = 1,
    ) -> Model:
        dataset, model, library = (
            self.dataset,
            fresh(self.template),
            estimators.library(self.template),
        )
        rows, weight = weights.unfavoured(dataset, rows, model, weighting is not None)
        train, inputs = (
            dataset.train.take(rows),
            Inputs.of(dataset, columns, form, library == "catboost"),
        )
        with contained(), self.origin.catching(f"{self.title} could not be fitted"):
            if form is Form.CATEGORIES and _takes_categories(model):
                _declare_categories(model, inputs)
            y, codes = self._labels(model, train.y)
            x, encoders = inputs.frame(train), inputs.encoders(scale=not _takes_counts(model))
            for encoder in encoders:
                x = encoder.fit_transform(x)
            if held:  # after the encoders are fitted, so that they give as many columns as ever
                inputs = inputs.holding(held, dataset.train)
                x = reduce(lambda x, step: step.transform(x), encoders, inputs.frame(train))
            given = {"sample_weight": weight if weighting else None, "groups": train.group}
            with sklearn.config_context(enable_metadata_routing=weighting == "routing"):
                keys = {
                    name: weights.argument(model, name) for name in given if given[name] is not None
                }
                if weighting == "routing":
                    weights.request_weights(model)
                    keys = {name: key and name for name, key in keys.items()}
                with cost.on_cores(model, cores):
                    model.fit(x, y, **{key: given[name] for name, key in keys.items() if key})
            return Model(
                model, inputs, encoders, codes, dataset.task, self.response, self.origin, train
            )

    def _labels(self, model: Any, y: Array) -> tuple[Array, list[int] | None]:
        """The stored labels; or, for a model that takes only numbers, those and their codes."""
        task = self.dataset.task
        if not task.classes:
            return y, None
        numbered = any(estimators.library(part) == "xgboost" for part in estimators.parts(model))
        if not numbered and not estimators.predicts_a_rate(model):
            return np.array(task.labels)[y], None
        codes = [code for code in labels.conventional(task) if (y == code).any()]
        return (y[:, None] == codes).argmax(axis=1), codes

    def notes(self) -> Iterator[str]:
        dataset, title, (categories, dates, missing) = self.dataset, self.title, self.form.value
        columns = [(dataset.columns[j], np.isnan(dataset.train.x[:, j]).any()) for j in self.usual]
        changes = [
            ("", [c.name for c, _ in columns if c.kind == "category"], categories),
            ("", [c.name for c, _ in columns if c.kind == "date"], dates),
            ("missing values in ", [c.name for c, sparse in columns if sparse], missing),
        ]
        done = [f"{what}{listed(names)} as {how}" for what, names, how in changes if names and how]
        if self.form is Form.ONE_HOT and not _takes_counts(self.template):
            done.append("every column standardised")
        if done:
            yield f"{title} cannot take the table as it is stored, so it got {'; '.join(done)}."
        if self.most_rows and len(dataset.train) > self.most_rows:
            yield (
                f"The cost of {title} grows faster than its rows, so each fold fits it on about "
                f"{self.most_rows:,} of them. That understates its score. Sign-off's test score "
                "comes from a fit on all."
            )
        if self.fixed and len(self.usual) < len(dataset.columns):
            yield f"{title} refers to its columns, so the reference model tries other candidates."
        if (
            not self.weighting
            and weights.unfavoured(dataset, np.arange(len(dataset.train)), self.template, False)[1]
            is not None
        ):
            yield f"{title} takes no row weights, so it was fitted without them."
        if estimators.is_classifier(self.template) and not hasattr(self.template, "predict_proba"):
            yield f"{title} gives no probabilities; a logistic curve supplies them for the tests."


def _has_a_column_parameter(part: Any) -> bool:
    return any(
        isinstance(value, list | tuple | dict | np.ndarray)
        or key == "func"
        or (isinstance(value, str) and ("constraint" in key or key == "categorical_feature"))
        for key, value in part.get_params(deep=False).items()
        if key not in NOT_BY_COLUMN and value is not None and not key.endswith("_range")
    )


def _takes_categories(model: Any) -> bool:
    histogram = type(model).__name__.startswith("HistGradientBoosting")
    return histogram or estimators.library(model) in estimators.BOOSTERS


def _takes_counts(model: Any) -> bool:
    return type(estimators.final(model)).__module__ == "sklearn.naive_bayes"


def _declare_categories(model: Any, inputs: Inputs) -> None:
    params = model.get_params()
    if estimators.library(model) == "xgboost":
        model.set_params(enable_categorical=True)
    elif estimators.library(model) == "catboost" and not params.get("cat_features"):
        model.set_params(
            cat_features=[at for at, j in enumerate(inputs.columns) if j in inputs.categories]
        )
    elif isinstance(params.get("categorical_features"), str):
        model.set_params(categorical_features="from_dtype")
