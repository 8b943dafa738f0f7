"""A fitted model from the config's `path`."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

from featlint.config.schema import Config
from featlint.core.text import listed
from featlint.models import safety
from featlint.models.user import estimators, logged
from featlint.models.user.build import installed, search_in
from featlint.models.user.errors import Origin
from featlint.sources import tracking

KEY = ("model", "path")
# What fitted estimators hold beyond the types that skops itself trusts.
SKOPS_CLASS = re.compile(
    rf"({safety.SKLEARN}|sklearn\.(_loss|metrics))(\.(?!tests?\b)\w+)*\._?(\w*[A-Z]\w*|\w+selector)"
    rf"|{safety.BOOSTER}|lightgbm\.basic\.Booster|xgboost\.core\.Booster"
    r"|collections\.(OrderedDict|defaultdict)|functools\.partial"
)
SKOPS_OTHER = re.compile(
    r"numpy\.dtype|sklearn\.utils\.validation\.check_array"
    r"|sklearn\.feature_selection\._\w+\.(chi2|(f|r|mutual_info)_(classif|regression))"
)


def load(config: Config, trusted: bool) -> tuple[Any, list[str] | None]:
    """The model, and the columns of its signature if it is MLflow's and has one."""
    assert config.settings.model and config.settings.model.path
    shown, origin = config.settings.model.path, Origin.of(config, *KEY)
    path, signature = tracking.model_path(config), None
    if (path / tracking.DESCRIPTION).is_file():
        path, kind, signature = logged.unpack(path, shown, origin, trusted)
    elif path.is_dir():
        raise origin.error(f"The folder `{shown}` has no `MLmodel` file, as an MLflow model's has.")
    else:
        kind = safety.FORMATS.get(path.suffix.lower(), "joblib")
    if not path.is_file():
        raise origin.error(f"The model file `{shown}` does not exist.")
    if kind == "joblib" and not trusted:
        safety.check_format(config, path)
    return _read(config, path, kind, shown, trusted), signature


def _read(config: Config, path: Path, kind: str, shown: str, trusted: bool) -> Any:
    origin = Origin.of(config, *KEY)
    module = installed("skops.io" if kind == "skops" else kind, origin)
    if trusted:
        search_in(config.folder)
    with origin.catching(f"`{shown}` could not be read as a model saved by {kind}"):
        if not path.stat().st_size:  # XGBoost would end the process
            raise ValueError("it is empty")
        match kind:
            case "lightgbm":
                return module.Booster(model_str=_lightgbm_text(path))
            case "xgboost":
                return module.Booster(model_file=bytearray(path.read_bytes()))
            case "catboost":
                return module.CatBoost().load_model(str(path))
            case "skops":
                return _skops(module, path, config, trusted)
        return module.load(path)


def _lightgbm_text(path: Path) -> str:
    """LightGBM ends the process on a file that is cut short, or whose `tree_sizes` are off."""
    text = path.read_text(encoding="utf-8")
    if ("\nend of parameters" if "\nparameters:" in text else "\nend of trees") not in text:
        raise ValueError("it is cut short, or is another kind of file")
    return re.sub(r"\ntree_sizes=.*", "", text)


def _skops(skops: Any, path: Path, config: Config, trusted: bool) -> Any:
    types = skops.get_untrusted_types(file=path)
    if not trusted and (unknown := [name for name in types if not _harmless(name)]):
        raise safety.refusal(config, KEY, f"The model file would load {listed(unknown)}.")
    model = skops.load(path, trusted=types)
    if not trusted:  # a refit acts on the saved parameters, as it would on a config's
        for part in estimators.parts(model):
            params = part.get_params(deep=False)
            if params.get("pre_dispatch") == "2*n_jobs":
                del params["pre_dispatch"]
            for _, reason in safety.risks(params, KEY, estimators.library(part) == "lightgbm"):
                raise safety.refusal(config, KEY, reason)
    return model


def _harmless(name: str) -> bool:
    if not SKOPS_CLASS.fullmatch(name):
        return bool(SKOPS_OTHER.fullmatch(name))
    module, _, last = name.rpartition(".")
    found = getattr(import_module(module), last)
    # A module also exposes whatever it imported.
    return isinstance(found, type) and found.__module__ == module
