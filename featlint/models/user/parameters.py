"""Parameters that refer to columns or classes, restated for what a fold feeds the estimator."""

from collections.abc import Sequence
from typing import Any

from featlint.core.text import listed
from featlint.data.dataset import Target
from featlint.models.user import labels
from featlint.models.user.estimators import BOOSTERS, library, name, parts
from featlint.models.user.feeds import Matrix

CATEGORIES = (
    *("categorical_feature", "categorical_features", "categorical_column"),
    *("cat_feature", "cat_column"),
)
COUNTS = ("n_components", "max_features", "k", "n_features_to_select")
CONSTRAINTS = ("monotone_constraints", "monotone_constraint", "monotonic_cst", "mc")
BY_COLUMN = (
    *("interaction_constraints", "interaction_cst", "feature_weights", "feature_contri"),
    *("feature_contrib", "feature_penalty", "fc", "fp"),
    *("max_bin_by_feature", "ignored_features", "text_features"),
)
STOPPING = (
    *("early_stopping_rounds", "early_stopping_round", "early_stopping"),
    *("n_iter_no_change", "use_best_model"),
)


def selects_columns(part: Any) -> bool:
    """It may pick columns by name or position, as anyone's own code may."""
    picks = type(part).__name__ in ("ColumnTransformer", "FunctionTransformer")
    return picks or library(part) not in ("sklearn", *BOOSTERS)


def named_columns(every_part: Sequence[Any]) -> list[str]:
    """The columns that a ColumnTransformer at the very start asks for."""
    first = next((part for part in every_part if not hasattr(part, "steps")), None)
    wanted = [columns for _, step, columns in getattr(first, "transformers", ()) if step != "drop"]
    flat = [item for each in wanted for item in (each if _is_list(each) else [each])]
    return [item for item in flat if isinstance(item, str)]


def _is_list(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str)


def takes_categories(model: Any) -> bool:
    if library(model) == "xgboost":
        return model.booster != "gblinear" and model.tree_method != "exact"
    return library(model) in BOOSTERS or type(model).__name__.startswith("HistGradientBoosting")


def detach(model: Any) -> list[str]:
    """Unset what cannot follow the model into a fold, and say so."""
    notes = []
    for part in parts(model):
        keys = list(BY_COLUMN) if part is model else []
        if library(part) in BOOSTERS:  # they stop on rows that `fit` is not given
            keys += STOPPING
        params = part.get_params(deep=False)
        if unset := [key for key in keys if _is_list(value := params.get(key)) or value]:
            part.set_params(**dict.fromkeys(unset))
            notes.append(f"{name(part)} was fitted on the folds without {listed(unset)}.")
    return notes


def declare_categories(model: Any, feed: Matrix) -> dict[str, Any]:
    """Tell the model which of the feed's outputs are categories; returns arguments for `fit`."""
    places = list(feed.lookups)
    match library(model):
        case "lightgbm":
            model.set_params(**{key: None for key in CATEGORIES if key in model.get_params()})
            return {"categorical_feature": places}
        case "catboost":
            feed.text = places
            model.set_params(cat_features=places)
        case "xgboost":
            types = ["c" if place in places else "q" for place in feed.owners]
            model.set_params(enable_categorical=True, feature_types=types)
        case _:
            model.set_params(categorical_features=places or None)
    return {}


def narrow(model: Any, width: int) -> None:
    """A subset may have fewer columns than a parameter counts on."""
    for part in parts(model):
        for key, value in part.get_params(deep=False).items():
            if key in COUNTS and isinstance(value, int) and value > width:
                part.set_params(**{key: width})


def move_constraints(model: Any, feed: Matrix, usual: list[str], chosen: list[str]) -> None:
    """Monotone constraints come by name, or in the order of the user's features."""
    params = model.get_params(deep=False)
    for key in CONSTRAINTS:
        if (given := params.get(key)) is None:
            continue
        if isinstance(given, str) and ":" in given:  # CatBoost's "age:1,3:-1"
            pairs = (item.strip().rpartition(":") for item in given.split(","))
            given = {int(at) if at.isdigit() else at: int(sign) for at, _, sign in pairs}
        elif isinstance(given, str):
            given = list(map(int, given.strip("()[] ").split(",")))
        if not isinstance(given, dict):
            if len(given) != len(usual):
                raise ValueError(f"`{key}` has {len(given)} values for {len(usual)} features")
            given = dict(enumerate(given))
        signs = {usual[at] if isinstance(at, int) else at: sign for at, sign in given.items()}
        moved = [
            0 if output in feed.flags or owner in feed.lookups else signs.get(chosen[owner], 0)
            for output, owner in enumerate(feed.owners)
        ]
        model.set_params(**{key: tuple(moved) if library(model) == "xgboost" else moved})


def renumber_classes(model: Any, target: Target, codes: list[int]) -> None:
    """The model will see the class with `codes[i]` as i."""
    for part in parts(model):
        params = part.get_params(deep=False)
        for key in ("class_weight", "class_weights"):
            given = params.get(key)
            if isinstance(given, list | tuple):
                order = [target.classes[code] for code in labels.conventional(target)]
                given = dict(zip(params.get("class_names") or order, given, strict=True))
            if not isinstance(given, dict):
                continue
            named = labels.class_codes(list(given), target)
            if named is None:
                raise ValueError(
                    f"`{key}` names {listed(list(map(str, given)))}, but the classes are "
                    f"{listed(target.classes)}"
                )
            weights = dict(zip(named, given.values(), strict=True))
            part.set_params(**{key: {i: weights.get(code, 1) for i, code in enumerate(codes)}})
        if params.get("class_names") is not None:
            part.set_params(class_names=list(range(len(codes))))
        if params.get("num_class") is not None and target.task == "multiclass":
            part.set_params(num_class=len(codes))
