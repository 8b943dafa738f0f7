"""Questions about an estimator, answered alike for every library and version."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from featlint.data.dataset import Target
from featlint.models.user import native
from featlint.models.user.guard import Blame
from featlint.models.user.native import Native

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


def unwrapped(model: Any) -> Any:
    """The winner of a finished search, and a booster's own object as an estimator."""
    model = getattr(model, "best_estimator_", model)
    match library(model), type(model).__name__:
        case "lightgbm", "Booster":
            return native.LightGBM(model)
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
    from sklearn.base import is_classifier

    model = final(model)
    if isinstance(model, Native):
        return model.classes > 0
    try:
        return hasattr(model, "predict_proba") or is_classifier(model)
    except AttributeError:  # it has no scikit-learn tags
        return getattr(model, "_estimator_type", None) == "classifier"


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


def takes_gaps(model: Any) -> bool:
    import sklearn.utils

    if library(model) in BOOSTERS:
        return True
    if library(model) != "sklearn" or is_pipeline(model):
        return False
    if hasattr(sklearn.utils, "get_tags"):  # from version 1.6
        return sklearn.utils.get_tags(model).input_tags.allow_nan
    return model._get_tags()["allow_nan"]


def is_fitted(model: Any) -> bool:
    model = final(model)
    if isinstance(model, Native):
        return True
    for method in ("__sklearn_is_fitted__", "is_fitted"):
        if callable(answer := getattr(model, method, None)):
            return bool(answer())
    return any(key.endswith("_") and not key.startswith("__") for key in vars(model))


def can_refit(model: Any) -> bool:
    if isinstance(model, Native):
        return model.template is not None
    # A frozen part would carry what it learnt from all rows into each fold.
    frozen = (
        type(part).__name__ == "FrozenEstimator" or str(getattr(part, "cv", "")) == "prefit"
        for part in parts(model)
    )
    return hasattr(model, "get_params") and not any(frozen)


def inputs(model: Any, header: Sequence[str]) -> list[str] | None:
    """The columns that a fitted model names, spelt as in the table."""
    if isinstance(model, Native):
        names = model.names
    elif library(model) == "lightgbm":
        names = model.booster_.feature_name()
    else:
        names = getattr(model, "feature_names_in_", getattr(model, "feature_names_", None))
    names = [] if names is None else list(map(str, names))
    spelling = {
        variant: column
        for column in header
        for variant in (column.replace(" ", "_"), column)  # LightGBM replaces spaces
        if variant == column or variant not in header
    }
    made_up = all(name in (f"Column_{i}", str(i)) for i, name in enumerate(names))
    if made_up and not (names and set(names) <= set(header)):
        return None
    return [spelling.get(name, spelling.get(name.strip(), name)) for name in names]


def check_task(model: Any, target: Target, blame: Blame) -> None:
    if isinstance(model, type):
        raise blame.error(f"The model is the class {model.__name__}. Give an instance of it.")
    if not hasattr(final(model), "predict"):
        raise blame.error(f"The model is a {name(model)}, which has no `predict` method.")
    classifier = is_classifier(model)
    if classifier == (target.task == "regression"):
        raise blame.error(
            f"{name(model)} is a {'classifier' if classifier else 'regressor'}, but "
            f"`{target.name}` is a {target.task} target. Choose a "
            f"{'regressor' if classifier else 'classifier'}, or set `task`."
        )


def fresh(model: Any) -> Any:
    """An unfitted copy."""
    from sklearn.base import clone

    if library(model) == "catboost":  # it copies list parameters, which `clone` refuses
        return type(model)(**deepcopy(model.get_params()))
    if is_pipeline(model):
        steps = [(label, fresh(step)) for label, step in model.steps]
        return type(model)(**model.get_params(deep=False) | {"steps": steps})
    return clone(model, safe=False)


def template(model: Any, blame: Blame) -> Any:
    """An unfitted copy that is repeatable and quiet, uses one core and writes no files."""
    with blame.catching(f"{name(model)} could not be copied"):
        model = fresh(model.template if isinstance(model, Native) else model)
        for part in list(parts(model)):
            _settle(part)
    return model


def _settle(part: Any) -> None:
    params, package = part.get_params(deep=False), library(part)
    seeds = ("random_state", "seed", "random_seed")
    changes: dict[str, Any] = {}
    if all(params.get(seed) is None for seed in seeds) and (
        "random_state" in params or package in BOOSTERS
    ):
        changes["random_state"] = 0
    threads = ("n_jobs", "nthread", "nthreads", "num_thread", "num_threads", "thread_count")
    changes |= {key: 1 for key in threads if key in params}
    changes |= {key: False for key in ("verbose", "warm_start") if params.get(key)}
    if params.get("memory") is not None:
        changes["memory"] = None
    # A fold may lack a rare level that the whole training set has.
    if params.get("handle_unknown") == "error" and package == "sklearn":
        ordinal = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
        changes |= ordinal if "unknown_value" in params else {"handle_unknown": "ignore"}
    if package == "lightgbm":
        changes |= {"verbose": -1, "verbosity": -1, "deterministic": True}
        changes["force_col_wise"] = not params.get("force_row_wise")
    elif package == "xgboost":
        changes["verbosity"] = 0
    elif package == "catboost":
        changes |= {"thread_count": 1, "allow_writing_files": False, "logging_level": "Silent"}
        changes |= {key: None for key in ("verbose", "silent", "save_snapshot") if key in params}
    if changes:
        part.set_params(**changes)
