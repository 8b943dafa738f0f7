"""Questions about an estimator, answered alike for every library and version."""

from collections.abc import Iterator
from typing import Any

import sklearn.base

from featlint.data.task import Task
from featlint.models.user import native
from featlint.models.user.errors import Origin
from featlint.models.user.native import LOGISTIC, Native

BOOSTERS = {"lightgbm": "LightGBM", "xgboost": "XGBoost", "catboost": "CatBoost"}


def library(model: Any) -> str:
    """The package of an object or class; a subclass of a booster counts as that booster."""
    if isinstance(model, Native):
        return model.library
    kind = model if isinstance(model, type) else type(model)
    packages = [base.__module__.partition(".")[0] for base in kind.__mro__]
    return next((package for package in packages if package in BOOSTERS), packages[0])


def name(model: Any) -> str:
    if isinstance(model, Native):
        return f"{BOOSTERS[model.library]} model"
    return f"{name(final(model))} pipeline" if is_pipeline(model) else type(model).__name__


def unwrapped(model: Any, task: Task) -> Any:
    """The winner of a finished search, and a booster's own object as an estimator."""
    model = getattr(model, "best_estimator_", model)
    match library(model), type(model).__name__:
        case "lightgbm", "Booster":
            return native.LightGBM(model, bool(task.classes))
        case "xgboost", "Booster":
            return native.XGBoost(model)
        case "catboost", "CatBoost" if model.is_fitted():
            return native.CatBoost(model)
    return model


def is_pipeline(model: Any) -> bool:
    return isinstance(getattr(model, "steps", None), list) and len(model.steps) > 0


def final(model: Any) -> Any:
    return final(model.steps[-1][1]) if is_pipeline(model) else model


def parts(value: Any) -> Iterator[Any]:
    """The estimator, and every estimator among its parameters."""
    if isinstance(value, dict):
        yield from parts(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from parts(item)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        yield value
        yield from parts(value.get_params(deep=False))


def is_classifier(model: Any) -> bool:
    model = final(model)
    if isinstance(model, Native):
        return len(model.classes_) > 0
    try:
        return hasattr(model, "predict_proba") or sklearn.base.is_classifier(model)
    except AttributeError:  # it has no scikit-learn tags
        return getattr(model, "_estimator_type", None) == "classifier"


def predicts_a_rate(model: Any) -> bool:
    """Whether `predict` gives a number from 0 to 1, which suits a rate or a binary target."""
    model = final(model)
    bare = isinstance(model, Native) or not is_classifier(model)
    return bare and str(getattr(model, "objective", "")) in LOGISTIC


def is_tree(model: Any) -> bool:
    """Trees need neither one-hot columns nor a common scale."""
    model = final(model)
    inner = getattr(model, "estimator", None)
    if inner is not None and type(inner).__module__.startswith(("sklearn", *BOOSTERS)):
        return is_tree(inner)
    if hasattr(model, "estimators"):
        return all(is_tree(each) for _, each in model.estimators)
    packages = ("sklearn.tree", "sklearn.ensemble")
    return library(model) in BOOSTERS or type(model).__module__.startswith(packages)


def is_fitted(model: Any) -> bool:
    model = final(model)
    for method in ("__sklearn_is_fitted__", "is_fitted"):
        if callable(answer := getattr(model, method, None)):
            return bool(answer())
    return any(key.endswith("_") and not key.startswith("__") for key in vars(model))


def check_task(model: Any, task: Task, origin: Origin) -> None:
    if not hasattr(type(final(model)), "predict") and not hasattr(final(model), "predict"):
        raise origin.error(f"The model is a {name(model)}, which has no `predict` method.")
    classifier = is_classifier(model)
    if classifier != bool(task.classes) and not (predicts_a_rate(model) and len(task.classes) <= 2):
        raise origin.error(
            f"{name(model)} is a {'classifier' if classifier else 'regressor'}, but "
            f"`{task.target}` is a {task.kind} target. Choose a "
            f"{'regressor' if classifier else 'classifier'}, or set `task`."
        )
