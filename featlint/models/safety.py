"""What a config may ask for without `--trust-code`. A sound one imports no numeric library."""

import os
import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import reduce
from operator import getitem
from pathlib import PurePath
from typing import Any

from featlint.config.addresses import in_registry
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.text import listed
from featlint.sources.remote import TRUST

Key = tuple[str | int, ...]

SKLEARN = (
    r"sklearn\.(calibration|cluster|compose|cross_decomposition|decomposition|discriminant_analysis"
    r"|dummy|ensemble|feature_extraction|feature_extraction\.text|feature_selection"
    r"|gaussian_process|impute|isotonic|kernel_approximation|kernel_ridge|linear_model|manifold"
    r"|mixture|model_selection|multiclass|naive_bayes|neighbors|neural_network|pipeline"
    r"|preprocessing|random_projection|semi_supervised|svm|tree)"
)
BOOSTER = (
    r"(lightgbm(\.sklearn)?\.LGBM|xgboost(\.sklearn)?\.XGB(RF)?|catboost(\.core)?\.CatBoost)"
    r"(Classifier|Regressor)"
)
PREFIXES = {"LGBM": "lightgbm", "XGB": "xgboost", "XGBRF": "xgboost", "CatBoost": "catboost"}
CLASS = re.compile(rf"{SKLEARN}\.[A-Z][A-Za-z0-9]*|{BOOSTER}")
# Formats that hold data alone.
FORMATS = {
    ".txt": "lightgbm",
    ".lgb": "lightgbm",
    ".json": "xgboost",
    ".ubj": "xgboost",
    ".cbm": "catboost",
    ".skops": "skops",
}

# Parameters that reach outside the process: by a word in their name, or by their whole name.
OUTSIDE = re.compile(
    r"(.*_)?(files?|filenames?|dir|folder|path|hosts?|port|address|url|uri|machines?|snapshot"
    r"|callbacks?|dmlc|federated)(_.*)?"
    r"|memory|input|pre_dispatch|(input|output)_borders|dictionaries|text_processing"
    r"|config|data|train|train_data|valid|valid_data|test|test_data|fs|forced_splits|mlist"
    r"|nodes|workers|input_model|model_(in|out)(put)?|output_(model|result)|convert_model"
    r"|name_pred|pred(ict|iction)?_(name|result)|(is_)?save_binary|save_period"
)
HARMLESS = {"path_smooth", "path_method"}
# Their keys are labels or column names.
LOOKUPS = {"class_weight", "class_weights", "monotone_constraints", "monotonic_cst", "vocabulary"}
GRIDS = {"param_grid", "param_distributions"}


def trusted(trust_code: bool) -> bool:
    return trust_code or os.environ.get("FEATLINT_TRUST_CODE", "").lower() in ("1", "true", "yes")


def check(config: Config, trust_code: bool) -> None:
    """Refuse a model that could run code, touch files or open connections."""
    model = config.settings.model
    if model is None:
        return
    tree: Any = {"model": {"class": model.class_, "params": model.params}}
    found = list(risks(tree["model"], ("model",))) if model.class_ else []
    for key in (key for key, _ in found if key[-1] == "class"):
        if (name := str(reduce(getitem, key, tree))).isidentifier():  # trust would not help
            raise InputError(f"`{name}` needs its module.{_full_name(name)}", config.where(*key))
    if trusted(trust_code):
        return
    if model.factory:
        raise refusal(config, ("model", "factory"), f"The factory `{model.factory}` runs code.")
    # The loader checks what a variable stands for, and what an MLflow model holds.
    if model.path and "${" not in model.path and not _may_be_mlflow(config, model.path):
        check_format(config, PurePath(model.path))
    if found:
        raise refusal(config, *found[0])


def _may_be_mlflow(config: Config, text: str) -> bool:
    """A folder that git ignores may be absent, and the hook can still answer from the lock."""
    path = config.folder / text
    named_as_one = not re.fullmatch(r"\.[A-Za-z]\w*", path.suffix) and not path.is_file()
    return in_registry(text) or path.is_dir() or named_as_one


def _full_name(name: str) -> str:
    """A sentence that suggests one. The run is ending, so the import costs no commit its speed."""
    from sklearn.utils import all_estimators

    modules = {each: kind.__module__.partition("._")[0] for each, kind in all_estimators()}
    for prefix, module in PREFIXES.items():
        modules |= {prefix + task: module for task in ("Classifier", "Regressor")}
    if close := get_close_matches(name, modules, n=1, cutoff=0.85):
        return f" Did you mean `{modules[close[0]]}.{close[0]}`?"
    return " Write it in full, as in `sklearn.ensemble.RandomForestClassifier`."


def check_format(config: Config, path: PurePath) -> None:
    if path.suffix.lower() not in FORMATS:
        reason = (
            "A pickle or joblib file runs code when it is loaded; only "
            f"{listed(list(FORMATS))} files are read as plain data."
        )
        raise refusal(config, ("model", "path"), reason)


def refusal(config: Config, key: Key, reason: str) -> InputError:
    return InputError(f"{reason} {TRUST}", config.where(*key))


def risks(value: Any, key: Key, joined: bool = False) -> Iterator[tuple[Key, str]]:
    """Each place in a tree of parameters that needs trust, and why.

    LightGBM joins its parameters into one `name=value` string. Where they may be `joined`, a name
    or a value could carry a second parameter.
    """
    if isinstance(value, str) and joined and "=" in value:
        yield key, f"The value `{value}` could set another parameter."
    elif isinstance(value, list | tuple):
        for place, item in enumerate(value):
            yield from risks(item, (*key, place), joined)
    elif isinstance(value, Mapping):
        if "callable" in value:
            yield key, f"The callable `{value['callable']}` runs code."
        if "class" in value:
            name = str(value["class"])
            if not CLASS.fullmatch(name):
                yield (
                    (*key, "class"),
                    f"`{name}` is not a public estimator class of scikit-learn, LightGBM, XGBoost "
                    "or CatBoost, such as `sklearn.ensemble.RandomForestClassifier`.",
                )
            joined = joined or name.startswith("lightgbm")
        are_names = str(key[-1]).rpartition("__")[2] not in LOOKUPS
        for name, item in value.items():
            inner = (*key, name)
            if are_names and (reason := _risk(str(name), item, joined)):
                yield inner, reason
            # A pipeline takes `step__name`, and a search its grid, on behalf of any estimator.
            yield from risks(item, inner, joined or name in GRIDS or "__" in str(name))


def _risk(name: str, value: Any, joined: bool) -> str | None:
    if (joined or "__" in name) and not re.fullmatch(r"[\w-]+", name):
        return f"`{name}` is not a plain parameter name."
    last = name.rpartition("__")[2]
    unset = value is None or value is False or (last == "input" and str(value) == "content")
    if OUTSIDE.fullmatch(last) and last not in HARMLESS and not unset:
        return f"The parameter `{name}` can name a file, a host or code."
    return None
