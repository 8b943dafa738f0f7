"""A model that the user fitted, lined up with the table by column name."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from featlint.core.errors import InputError, suggestion
from featlint.core.text import listed
from featlint.data.dataset import Dataset
from featlint.data.task import Task
from featlint.models.base import Response
from featlint.models.user import estimators, labels
from featlint.models.user.errors import Origin
from featlint.models.user.fitted import Model
from featlint.models.user.inputs import Form, Inputs
from featlint.stats.arrays import subsample

PROBED_ROWS = 1000  # on which a column must move a prediction to count as used


def inputs(model: Any, header: Sequence[str]) -> list[str] | None:
    """The columns that a fitted model names, spelt as in the table."""
    names = _own_names(model)
    made_up = all(name in (f"Column_{i}", str(i)) for i, name in enumerate(names))
    if made_up and not (names and set(names) <= set(header)):
        return None
    return [name if name in fits else fits[0] for name, fits in _readings(model, header).items()]


def _readings(model: Any, header: Sequence[str]) -> dict[str, list[str]]:
    """The columns that each of a model's names may mean, or else that name."""
    respaces = estimators.library(model) == "lightgbm"  # it saves a space as an underscore
    exact, loose = defaultdict(list), defaultdict(list)
    for column in header:
        exact[column.replace(" ", "_") if respaces else column].append(column)
        loose[_loosely(column)].append(column)
    return {name: exact[name] or loose[_loosely(name)] or [name] for name in _own_names(model)}


def _loosely(name: str) -> str:
    return name.strip().casefold().replace(" ", "_")


def _require_unambiguous(
    model: Any, header: Sequence[str], rivals: set[str], origin: Origin
) -> None:
    """`rivals` are the columns that could be features, and were not taken for its inputs."""
    for name, fits in _readings(model, header).items():
        if len(fits) > 1 and rivals.intersection(fits):
            raise origin.error(
                f"The {estimators.name(model)} has an input `{name}`, and {listed(fits)} fit "
                "that name. Rename the one that it was not fitted on."
            )


def align(
    model: Any,
    dataset: Dataset,
    features: list[str] | None,
    response: Response,
    origin: Origin,
    notes: list[str],
) -> Model | None:
    """None, with a note, if its inputs cannot be had from the table without guessing."""
    name, index = estimators.name(model), {c.name: j for j, c in enumerate(dataset.columns)}
    named = inputs(model, dataset.header)
    wanted = named or features or [column for column in dataset.header if column in index]
    if absent := [column for column in wanted if column not in dataset.header]:
        raise origin.error(
            f"The {name} was fitted on {listed(absent)}, which the table lacks."
            f"{suggestion(absent[0], dataset.header)} If a step before it made them, save the "
            "whole pipeline."
        )
    if named:
        _require_unambiguous(model, dataset.header, {*(features or index)} - {*named}, origin)
    codes, reasons = _class_codes(model, dataset.task, origin, notes), list[object]()
    if not named and getattr(model, "n_features_in_", len(wanted)) != len(wanted):
        reasons.append(f"it names no columns. List its {model.n_features_in_} in `features`.")
    elif left_out := [column for column in wanted if column not in index]:
        reasons.append(f"it needs {listed(left_out)}, which the candidate columns lack.")
    else:
        copy, unplaced = _on_one_core(model), replace(origin, location=None)
        for given in _forms(model, dataset, [index[column] for column in wanted], bool(named)):
            try:
                with unplaced.catching("it could not predict the table's rows"):
                    _require_recorded_categories(model, given.frame(dataset.train))
                    aligned = Model(
                        copy, given, [], codes, dataset.task, response, unplaced, dataset.train
                    )
                    aligned.predict(dataset.test if len(dataset.test) else dataset.train)
            except InputError as failure:
                reasons.append(failure)
                continue
            if not named:
                order = "`features`" if features else "the table"
                notes.append(
                    f"The fitted {name} names no columns; they are taken in the order of {order}."
                )
            _require_listed(
                aligned,
                dataset,
                [index[n] for n in wanted if n not in (features or wanted)],
                origin,
            )
            return aligned
    notes.append(f"The fitted {name} was not scored: {reasons[0]}")
    return None


def _own_names(model: Any) -> list[str]:
    if estimators.library(model) == "lightgbm":
        return model.booster_.feature_name()
    names = getattr(model, "feature_names_in_", getattr(model, "feature_names_", None))
    return [] if names is None else list(map(str, names))


def _forms(model: Any, dataset: Dataset, columns: list[int], named: bool) -> Iterator[Inputs]:
    """A file may not record that a column was a timestamp, or had pandas' category type."""
    library, names = estimators.library(model), _own_names(model) if named else None
    for form in (Form.STORED, Form.TIMESTAMPS):
        yield replace(Inputs.of(dataset, columns, form), names=names)
    given = Inputs.of(dataset, columns, Form.CATEGORIES)
    if library in estimators.BOOSTERS:
        declared = [columns[at] for at in _categories(model)]
        for each in (declared, sorted({*declared, *given.categories})):
            yield replace(
                given.with_categories(dataset, each, library == "catboost"), names=names, dates=()
            )
    elif not given.dates:
        yield replace(given, names=names)


def _categories(model: Any) -> list[int]:
    """The inputs that a booster treats as categories."""
    if estimators.library(model) == "catboost":
        return getattr(model, "model", model).get_cat_feature_indices()
    if estimators.library(model) == "xgboost":
        return [
            at for at, kind in enumerate(model.get_booster().feature_types or ()) if kind == "c"
        ]
    saved = model.booster_.model_to_string(num_iteration=1).partition("[categorical_feature: ")[2]
    return [int(word) for word in saved.partition("]")[0].split(",") if word.isdigit()]


def _require_recorded_categories(model: Any, table: Any) -> None:
    """LightGBM and XGBoost take codes without a word, whatever labels they stood for."""
    given, library = list(table.select_dtypes("category")), estimators.library(model)
    if library == "lightgbm":
        unknown = len(given) != len(model.booster_.pandas_categorical or ())
    elif library == "xgboost":
        booster = model.get_booster()
        recorded = (
            given and hasattr(booster, "get_categories") and not booster.get_categories().empty()
        )
        unknown = given != list(table.columns[_categories(model)]) or bool(given and not recorded)
    else:
        return
    if unknown:
        raise ValueError("it does not record the labels of its categories as the table has them")


def _class_codes(model: Any, task: Task, origin: Origin, notes: list[str]) -> list[int] | None:
    if not task.classes:
        return None
    name, own = estimators.name(model), getattr(estimators.final(model), "classes_", ())
    classes = list(own) or list(range(len(task.classes)))
    if codes := labels.named_codes(classes, task):
        return codes
    if (codes := labels.class_codes(classes, task)) is None or len(codes) != len(task.classes):
        raise origin.error(
            f"The {name} predicts {listed(list(map(str, classes)))}, but the classes of "
            f"`{task.target}` are {listed(task.classes)}."
        )
    meant = listed([task.classes[code] for code in codes])
    notes.append(f"The fitted {name} numbers its classes; they are taken to be {meant}.")
    return codes


def _on_one_core(model: Any) -> Any:
    """A copy, since the user's object is never changed."""
    model = deepcopy(model)
    for part in estimators.parts(model):
        if "n_jobs" in part.get_params(deep=False):
            part.set_params(n_jobs=1)
        if estimators.library(part) == "sklearn" and getattr(part, "verbose", False):
            part.verbose = False
    return model


def _require_listed(model: Model, dataset: Dataset, unlisted: list[int], origin: Origin) -> None:
    """Taking a leak off the list does not take it out of a model that was fitted on it."""
    rows = dataset.train.take(subsample(len(dataset.train), PROBED_ROWS))
    before, donors = model.predict(rows).expected, np.random.default_rng(0).permutation(len(rows))
    after = zip(unlisted, model.shuffled(rows, [[j] for j in unlisted], donors), strict=True)
    if used := [
        dataset.columns[j].name for j, p in after if p and not np.allclose(p.expected, before)
    ]:
        raise origin.error(
            f"The fitted model uses {listed(sorted(used))}, which `features` leaves out. Train it "
            "again on the list, or give its `class` and `params` instead."
        )
