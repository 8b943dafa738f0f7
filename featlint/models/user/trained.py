"""A model that the user fitted, lined up with the table by column name and by label."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from featlint.core.errors import InputError, suggestion
from featlint.core.text import listed
from featlint.data.dataset import Array, Dataset
from featlint.models.user import estimators, labels
from featlint.models.user.feeds import Feed, Frame, Lookup, Matrix
from featlint.models.user.fitted import Model
from featlint.models.user.guard import Blame
from featlint.models.user.native import Native


class Unaligned(Exception):
    """The model's inputs cannot be rebuilt from the table without guessing."""


def align(
    model: Any,
    dataset: Dataset,
    inputs: list[str] | None,
    features: list[str] | None,
    blame: Blame,
    notes: list[str],
) -> Model:
    name, index = estimators.name(model), {c.name: i for i, c in enumerate(dataset.columns)}
    if inputs is None:
        inputs = features or [column for column in dataset.header if column in index]
        if getattr(model, "n_features_in_", len(inputs)) != len(inputs):
            raise Unaligned(f"it names no columns. List its {model.n_features_in_} in `features`.")
        order = "`features`" if features else "the table"
        notes.append(f"The fitted {name} names no columns; they are taken in the order of {order}.")
    if absent := [column for column in inputs if column not in dataset.header]:
        raise blame.error(
            f"The {name} was fitted on {listed(absent)}, which the table lacks."
            f"{suggestion(absent[0], dataset.header)} If a step before it made them, save the "
            "whole pipeline."
        )
    if left_out := [column for column in inputs if column not in index]:
        raise Unaligned(f"it needs {listed(left_out)}, which the candidate columns lack.")
    columns = [index[column] for column in inputs]
    x, y, codes = dataset.train.x.T[columns].T, dataset.train.y, []
    if dataset.target.task != "regression":
        codes = _class_codes(model, dataset, blame, notes)
        y = (y[:, None] == codes).argmax(axis=1)

    with blame.catching(f"The fitted {name} could not be copied"):
        model = _on_one_core(model)
    failures: list[InputError] = []
    unplaced = replace(blame, location=None)
    for feed in _feeds(model, dataset, columns):
        try:
            with unplaced.catching("it could not predict the table's rows"):
                aligned = Model(model, feed, columns, codes, dataset.target, unplaced, x, y)
                aligned.predict(dataset.test)
        except InputError as failure:
            failures.append(failure)
        else:
            return aligned
    raise Unaligned(failures[0])


def _class_codes(model: Any, dataset: Dataset, blame: Blame, notes: list[str]) -> list[int]:
    target, name = dataset.target, estimators.name(model)
    classes = list(getattr(estimators.final(model), "classes_", range(len(target.classes))))
    codes = labels.class_codes(classes, target)
    numbered = None in labels.places(classes, target.classes)
    if codes is None or (numbered and len(codes) != len(target.classes)):
        raise blame.error(
            f"The {name} predicts {listed(list(map(str, classes)))}, but the classes of "
            f"`{target.name}` are {listed(target.classes)}."
        )
    if numbered:
        meant = listed([target.classes[code] for code in codes])
        notes.append(f"The fitted {name} numbers its classes; they are taken to be {meant}.")
    return codes


def _on_one_core(model: Any) -> Any:
    """A copy, since the user's object is never changed."""
    if isinstance(model, Native):
        return model
    model = deepcopy(model)
    for part in estimators.parts(model):
        if "n_jobs" in part.get_params(deep=False):
            part.set_params(n_jobs=1)
        if estimators.library(part) == "sklearn" and getattr(part, "verbose", False):
            part.verbose = False
    return model


def _feeds(model: Any, dataset: Dataset, columns: list[int]) -> Iterator[Feed]:
    """The feeds to try, in turn."""
    typed = [dataset.columns[column] for column in columns]
    library = estimators.library(model)
    if library in ("lightgbm", "xgboost") or _is_plain(model):
        known = _booster_levels(model, typed) if library in estimators.BOOSTERS else {}
        lookups = {}
        for place, column in enumerate(typed):
            if place in known:
                codes = np.arange(len(known[place]), dtype=float)
                lookups[place] = _lookup(dataset, columns[place], known[place], codes)
            elif column.kind != "number":
                numbers = [labels.key(level) for level in column.levels]
                if not numbers or any(isinstance(number, str) for number in numbers):
                    raise Unaligned(f"it does not record how `{column.name}` became a number.")
                lookups[place] = Lookup(np.arange(len(numbers)), np.array(numbers))
        yield Matrix(np.arange(len(typed)), lookups)
        return
    own: dict[str, Lookup] = {}
    known_levels = dict(_encoder_levels(model, [column.name for column in typed]))
    for place, (column, at) in enumerate(zip(typed, columns, strict=True)):
        if (levels := known_levels.get(column.name)) is not None:
            own[column.name] = _lookup(dataset, at, levels, np.array(levels, object), keep=True)
        elif library == "catboost" and place in _catboost_categories(model):
            own[column.name] = _AsText(*_spellings(dataset, at))
    for categorical in (False, True):
        everything = range(len(typed))
        yield Frame(typed, np.zeros(len(typed)), everything, None, own, categorical)


def _is_plain(model: Any) -> bool:
    """A scikit-learn estimator that takes numbers alone."""
    parts = list(estimators.parts(model))
    return bool(parts) and all(
        estimators.library(part) == "sklearn"
        and not estimators.is_pipeline(part)
        and getattr(part, "is_categorical_", None) is None
        for part in parts
    )


def _booster_levels(model: Any, typed: Sequence[Any]) -> dict[int, list[Any]]:
    """The labels behind the codes that a booster was trained on, by input."""
    if estimators.library(model) == "xgboost":
        booster = model.get_booster()
        declared = [i for i, kind in enumerate(booster.feature_types or ()) if kind == "c"]
        if not declared:
            return {}
        if hasattr(booster, "get_categories"):  # from version 3.1
            saved = booster.get_categories(export_to_arrow=True)
            if not saved.empty():
                arrays = [array for _, array in saved.to_arrow()]
                return {place: arrays[place].to_pylist() for place in declared}
        raise Unaligned("it does not record the labels of its categories.")
    saved = model.booster_.pandas_categorical or []
    params = model.booster_.model_to_string(num_iteration=1).partition("[categorical_feature: ")[2]
    declared = [int(word) for word in params.partition("]")[0].split(",") if word.isdigit()]
    text = [place for place, column in enumerate(typed) if column.kind == "category"]
    # It lists labels for each column that had pandas' category type, but does not say which.
    for places in (sorted({*declared, *text}), declared, text):
        if len(places) == len(saved):
            return dict(zip(places, saved, strict=True))
    if saved:
        raise Unaligned("its lists of category labels do not match the table's columns.")
    return {}


def _encoder_levels(model: Any, names: Sequence[Any]) -> Iterator[tuple[str, list[Any]]]:
    """The labels that a model's fitted encoders know, by column."""
    if estimators.is_pipeline(model):
        for _, step in model.steps:
            yield from _encoder_levels(step, names)
            if hasattr(step, "transformers_") or hasattr(step, "categories_"):
                break
    elif hasattr(model, "transformers_"):
        for _, step, picked in model.transformers_:
            by_name = isinstance(picked, str) or np.asarray(picked).dtype.kind in "OU"
            chosen = np.atleast_1d(picked) if by_name else np.array(names, object)[picked]
            yield from _encoder_levels(step, list(np.atleast_1d(chosen)))
    elif len(getattr(model, "categories_", ())) == len(names):
        for name, levels in zip(names, getattr(model, "categories_", ()), strict=True):
            yield name, [level for level in levels if level is not None and level == level]
    elif (inner := getattr(model, "_preprocessor", None)) is not None:  # histogram boosting
        yield from _encoder_levels(inner, names)


def _catboost_categories(model: Any) -> list[int]:
    return getattr(model, "model", model).get_cat_feature_indices()


class _AsText(Lookup):
    """CatBoost hashes a category's text, and takes no gaps there."""

    def __call__(self, values: Array) -> Array:
        return super().__call__(values).astype(str).astype(object)


def _spellings(dataset: Dataset, column: int) -> tuple[Array, Array]:
    """Each value in a column of `x`, and the label it stands for."""
    if levels := dataset.columns[column].levels:
        return np.arange(len(levels)), np.array(levels, object)
    values = np.union1d(dataset.train.x[:, column], dataset.test.x[:, column])
    values = values[~np.isnan(values)]
    return values, np.array([int(v) if v.is_integer() else v for v in values.tolist()], object)


def _lookup(
    dataset: Dataset, column: int, levels: Sequence[Any], new: Array, keep: bool = False
) -> Lookup:
    """From the table's values to `new`, by level. With `keep`, an unknown label stays as it is."""
    values, spelt = _spellings(dataset, column)
    places = labels.places(list(spelt), levels)
    if len(values) and all(place is None for place in places):
        raise Unaligned(f"it knows none of the labels in `{dataset.columns[column].name}`.")
    unknown = spelt if keep else np.full(len(spelt), np.nan)
    found = [other if at is None else new[at] for at, other in zip(places, unknown, strict=True)]
    return Lookup(values, np.array(found, new.dtype))
