"""An estimator from the config's `class` or `factory`. `safety.check` has passed by now."""

import inspect
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn.base import BaseEstimator

from featlint.config.paths import resolve
from featlint.config.schema import Config
from featlint.core.errors import InputError, suggestion
from featlint.models import safety
from featlint.models.base import imported
from featlint.models.safety import Key
from featlint.models.user.errors import Origin
from featlint.models.user.estimators import BOOSTERS, library

# XGBoost's own names, which its estimators pass through.
XGBOOST_NATIVE = (
    "alpha eta lambda min_split_loss nthread seed updater refresh_leaf process_type sample_type "
    "normalize_type rate_drop one_drop skip_drop feature_selector top_k num_class huber_slope "
    "quantile_alpha tweedie_variance_power max_cached_hist_node use_label_encoder predictor silent"
)


def build(config: Config, trusted: bool) -> Any:
    model = config.settings.model
    assert model is not None
    builder = _Builder(config, trusted)
    if not model.factory:
        return builder.value({"class": model.class_, "params": model.params}, ("model",))
    factory = builder.function(model.factory, ("model", "factory"))
    params = builder.value(model.params, ("model", "params"))
    failure = Origin.of(config, "model", "factory").catching(f"`{model.factory}` failed")
    with failure, redirect_stdout(sys.stderr):
        return factory(**params)


def installed(name: str, origin: Origin) -> ModuleType:
    try:
        return imported(name)
    except ImportError as error:
        known = error.name in (*BOOSTERS, "skops")
        fix = f" Run `pip install {error.name}` in featlint's environment." if known else ""
        raise origin.error(f"`{name}` could not be imported: {error}.{fix}") from None


def search_in(folder: Path) -> None:
    """Let trusted code import the project's own modules."""
    if (entry := str(folder.resolve())) not in sys.path:
        sys.path.append(entry)


class _Builder:
    def __init__(self, config: Config, trusted: bool) -> None:
        self.config, self.trusted = config, trusted
        if trusted:
            search_in(config.folder)

    def value(self, value: Any, key: Key) -> Any:
        if isinstance(value, list):
            return [self.value(item, (*key, place)) for place, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        if "class" in value:
            return self.instance(value, key)
        if "callable" in value:
            return self.function(str(value["callable"]), key)
        return {name: self.value(item, (*key, name)) for name, item in value.items()}

    def instance(self, spec: dict[str, Any], key: Key) -> Any:
        origin = Origin.of(self.config, *key)
        name, params = str(spec["class"]), spec.get("params") or {}
        if set(spec) - {"class", "params"} or not isinstance(params, dict):
            raise origin.error(f"Give `{name}` as `class` and a mapping of `params`, and no more.")
        kind = self.kind(name, (*key, "class"))
        accepted = _accepted(kind)
        for wrong in params.keys() - (params.keys() if accepted is None else accepted):
            hint = suggestion(str(wrong), accepted or ())
            where = self.config.where(*key, "params", wrong)
            raise InputError(f"{kind.__name__} has no parameter `{wrong}`.{hint}", where)
        defaults = inspect.signature(kind).parameters
        values = {
            name: _tupled(self.value(item, (*key, "params", name)), name, defaults.get(name))
            for name, item in params.items()
        }
        with origin.catching(f"{kind.__name__} could not be built"):
            return kind(**values)

    def kind(self, name: str, key: Key) -> type:
        origin = Origin.of(self.config, *key)
        path, _, last = name.rpartition(".")
        if name == "sklearn.impute.IterativeImputer":
            import_module("sklearn.experimental.enable_iterative_imputer")
        with origin.catching(f"`{name}` could not be imported"):
            module = installed(path, origin)
            kind = getattr(module, last, None)
        if not isinstance(kind, type):
            raise origin.error(f"`{path}` has no class `{last}`.{suggestion(last, dir(module))}")
        plain = issubclass(kind, BaseEstimator)
        if not (self.trusted or plain or library(kind) == "catboost"):
            raise safety.refusal(self.config, key, f"`{name}` is not an estimator class.")
        return kind

    def function(self, text: str, key: Key) -> Callable[..., Any]:
        origin = Origin.of(self.config, *key)
        source, _, name = text.rpartition(":")
        if not (source and name):
            raise origin.error(f"`{text}` must be `package.module:function` or `file.py:function`.")
        with origin.catching(f"`{source}` could not be imported"), redirect_stdout(sys.stderr):
            if source.endswith(".py"):
                if not (path := resolve(self.config, source)).is_file():
                    raise origin.error(f"The file `{source}` does not exist.")
                module = _run(path.resolve())
            else:
                module = installed(source, origin)
        if not callable(function := getattr(module, name, None)):
            raise origin.error(
                f"`{source}` has no function `{name}`.{suggestion(name, dir(module))}"
            )
        return function


def _run(path: Path) -> ModuleType:
    """Import a file, under a name by which the classes it defines can be pickled."""
    search_in(path.parent)
    name = path.stem
    while name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path):
        name += "_"
    spec = spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _accepted(kind: type) -> set[str] | None:
    """Its parameters, or None if it takes any. The boosters would ignore a misspelt one."""
    own = inspect.signature(kind).parameters
    if library(kind) == "lightgbm":
        aliases = imported("lightgbm").basic._ConfigAliases._get_all_param_aliases()
        return {*own, "class_weight", "importance_type"}.union(*aliases.values())
    if library(kind) == "xgboost":
        return {*kind().get_params(), *XGBOOST_NATIVE.split()}
    return None if any(each.kind == each.VAR_KEYWORD for each in own.values()) else set(own)


def _tupled(value: Any, name: str, declared: inspect.Parameter | None) -> Any:
    """YAML has only lists, and scikit-learn wants tuples for ranges and for named steps."""
    if not isinstance(value, list):
        return value
    if name in ("steps", "transformers", "transformer_list", "estimators"):
        return [tuple(item) if isinstance(item, list) else item for item in value]
    return tuple(value) if declared and isinstance(declared.default, tuple) else value
