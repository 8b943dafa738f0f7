"""An unfitted copy that is repeatable and quiet, uses one core, and writes no files."""

from copy import deepcopy
from functools import partial
from inspect import signature
from typing import Any

from sklearn.base import clone

from featlint.core.text import listed
from featlint.data.task import Task
from featlint.models.user.estimators import BOOSTERS, is_fitted, is_pipeline, library, name, parts
from featlint.models.user.labels import class_codes
from featlint.models.user.native import Native

SEEDS = ("random_state", "seed", "random_seed")
THREADS = ("n_jobs", "nthread", "nthreads", "num_thread", "num_threads", "thread_count")
ROUNDS = ("n_estimators", "iterations", "num_boost_round", "num_iterations", "num_trees")
STOPPING = (
    *("early_stopping_rounds", "early_stopping_round", "early_stopping", "n_iter_no_change"),
    *("use_best_model", "callbacks"),
)


def can_refit(model: Any) -> bool:
    if isinstance(model, Native):
        return model.template is not None
    # A frozen part would carry what it learnt from all rows into each fold.
    frozen = (
        type(part).__name__ == "FrozenEstimator" or str(getattr(part, "cv", "")) == "prefit"
        for part in parts(model)
    )
    return not is_fitted(model) or (hasattr(model, "get_params") and not any(frozen))


def fresh(model: Any) -> Any:
    if library(model) == "catboost":  # it copies list parameters, which `clone` refuses
        return type(model)(**deepcopy(model.get_params()))
    if is_pipeline(model):
        steps = [(label, fresh(step)) for label, step in model.steps]
        return type(model)(**model.get_params(deep=False) | {"steps": steps})
    return clone(model, safe=False)


def template(model: Any, task: Task, notes: list[str]) -> Any:
    model = model.template if isinstance(model, Native) else model
    copy = fresh(model)
    for original, part in list(zip(parts(model), parts(copy), strict=True)):
        params = part.get_params(deep=False)
        changes = _seeded(part, params) | _contained(part, params)
        if library(part) in BOOSTERS:
            changes |= _rounds(original, params, notes)
        for key in {"class_weight", "class_weights"} & params.keys():
            if isinstance(weights := params[key], dict):
                changes[key] = _by_label(key, weights, task)
        # A fold may lack a rare level that the whole training set has.
        if params.get("handle_unknown") == "error" and library(part) == "sklearn":
            ordinal = {"handle_unknown": "use_encoded_value", "unknown_value": -1}
            changes |= ordinal if "unknown_value" in params else {"handle_unknown": "ignore"}
        if changes:
            part.set_params(**changes)
    return copy


def _seeded(part: Any, params: dict[str, Any]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    if all(params.get(seed) is None for seed in SEEDS):
        own = [seed for seed in SEEDS if seed in params]
        changes |= dict.fromkeys(own[:1] or SEEDS[: library(part) in BOOSTERS], 0)
    if getattr(params.get("cv"), "random_state", 0) is None:
        params["cv"].random_state = 0  # a copy's, and a splitter has no `set_params`
    score = params.get("score_func")  # mutual information adds noise to break ties
    seed = signature(score).parameters.get("random_state") if callable(score) else None
    if score and seed and seed.default is None:
        changes["score_func"] = partial(score, random_state=0)
    return changes


def _contained(part: Any, params: dict[str, Any]) -> dict[str, Any]:
    changes: dict[str, Any] = {key: 1 for key in THREADS if key in params}
    changes |= {key: False for key in ("verbose", "warm_start") if params.get(key)}
    if params.get("memory") is not None:
        changes["memory"] = None
    match library(part):
        case "lightgbm":
            changes |= {"verbose": -1, "verbosity": -1, "deterministic": True}
            changes["force_col_wise"] = not params.get("force_row_wise")
        case "xgboost":
            changes["verbosity"] = 0
        case "catboost":
            changes |= {"thread_count": 1, "allow_writing_files": False, "logging_level": "Silent"}
            changes |= {
                key: None for key in ("verbose", "silent", "save_snapshot") if key in params
            }
    return changes


def _rounds(booster: Any, params: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    """Early stopping needs rows that a fold is not given, so a fitted booster keeps its rounds."""
    changes: dict[str, Any] = {key: None for key in STOPPING if params.get(key)}
    if not is_fitted(booster):
        if changes:
            notes.append(
                f"{name(booster)} was fitted on the folds without {listed(list(changes))}."
            )
        return changes
    if library(booster) == "catboost":  # its default rate follows from the rounds asked for
        kept, changes["learning_rate"] = booster.tree_count_, booster.learning_rate_
    elif library(booster) == "lightgbm":
        kept = booster.best_iteration_
    else:
        kept = getattr(booster, "best_iteration", -1) + 1
    keys = [key for key in ROUNDS if params.get(key)] or ROUNDS[:1]
    return changes | (dict.fromkeys(keys, kept) if kept else {})


def _by_label(key: str, weights: dict[Any, float], task: Task) -> dict[Any, float]:
    """YAML's keys are text, whatever the table stores."""
    if (codes := class_codes(list(weights), task)) is None:
        named = listed(list(map(str, weights)))
        raise ValueError(f"`{key}` names {named}, but the classes are {listed(task.classes)}")
    return {task.labels[code]: weight for code, weight in zip(codes, weights.values(), strict=True)}
