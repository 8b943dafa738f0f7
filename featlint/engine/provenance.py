"""What a reviewer needs to repeat a run."""

import os
import platform
import sys
from datetime import UTC, date, datetime
from pathlib import Path

import msgspec

from featlint.config.schema import Config
from featlint.core import VERSION, files, git
from featlint.core.result import Provenance, Result
from featlint.sources import tracking

LIBRARIES = ("numpy", "scipy", "numba", "pyarrow", "lightgbm", "scikit-learn", "shap")


def describe(config: Config, result: Result, command: str) -> Provenance:
    from importlib import metadata  # slow, and a cached result has no need of it

    data = result.data.sha256 if result.data else None
    model = result.scores.configured.model if result.scores and result.scores.configured else None
    versions = {"featlint": VERSION, "python": platform.python_version()}
    for name in LIBRARIES if data else ():
        versions[name] = metadata.version(name)
    for name, prefix in (("xgboost", "XGB"), ("catboost", "CatBoost")):
        if name in sys.modules and prefix in (model or ""):
            versions[name] = sys.modules[name].__version__
    found = Provenance(
        data_sha256=data,
        model=model,
        model_sha256=_model_digest(config, loaded=bool(data)),
        versions=versions,
        seed=config.settings.split.seed,
    )
    refresh(found, config, command)
    return found


def refresh(found: Provenance, config: Config, command: str) -> None:
    """Fill in what can change while the findings stay the same."""
    if config.path:
        chain = filter(Path.is_file, (config.path, *config.bases))
        found.config = config.path.as_posix()
        found.config_sha256 = files.sha256(block for path in chain for block in files.blocks(path))
    found.commit, found.date, found.command = (
        git.commit(config.folder),
        today().isoformat(),
        command,
    )


def today() -> date:
    epoch = os.environ.get("SOURCE_DATE_EPOCH", "")
    return datetime.fromtimestamp(int(epoch), UTC).date() if epoch.isdigit() else date.today()


def _model_digest(config: Config, loaded: bool) -> str | None:
    """Of a fitted model's file or folder, or else of the model's description."""
    model = config.settings.model
    if model is None:
        return None
    if model.path:
        absent = tracking.in_registry(config) and not loaded
        return None if absent else digest(tracking.model_path(config))
    return files.sha256([msgspec.json.encode(model, enc_hook=repr, order="sorted")])


def digest(path: Path) -> str | None:
    if (path / tracking.DESCRIPTION).is_file():
        inside = [each for each in path.rglob("*") if "__pycache__" not in each.parts]
        sums = {each.relative_to(path).as_posix(): digest(each) for each in inside}
        return files.sha256([ascii(sorted(sums.items())).encode()])
    return files.sha256(files.blocks(path)) if path.is_file() else None
