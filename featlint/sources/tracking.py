"""MLflow: a model's folder, a model in its registry, and a run to attach a sign-off to."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from featlint.config import addresses, paths
from featlint.config.schema import Config
from featlint.sources import session
from featlint.sources.remote import Remote, extra, failing

DESCRIPTION = "MLmodel"
FOLDER = "featlint"  # among a run's artifacts
VERDICT = "featlint.verdict"
# MLflow's own seven retries take four minutes to report a server that is down.
DEFAULTS = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2", "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false"}


def library(module: str = "mlflow") -> Any:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"  # read at import, and before each event
    for name, value in DEFAULTS.items():
        os.environ.setdefault(name, value)
    return extra(module, "mlflow")


def _require_store() -> None:
    """MLflow would otherwise create an empty one in the working folder."""
    named = library().is_tracking_uri_set() or os.environ.get("MLFLOW_REGISTRY_URI")
    if not named and not any(Path(name).exists() for name in ("mlflow.db", "mlruns")):
        raise ValueError("there is no MLflow store here. Set `MLFLOW_TRACKING_URI`")


def in_registry(config: Config) -> bool:
    model = config.settings.model
    return bool(model and model.path and addresses.in_registry(paths.as_known(model.path)))


def model_path(config: Config) -> Path:
    """The file or folder of the config's fitted model. One in a registry is downloaded once."""
    assert config.settings.model and config.settings.model.path
    text = config.settings.model.path
    if not in_registry(config):
        return paths.resolve(config, text)
    with Remote(config, text, ("model", "path")).connecting(text):
        uri, now = paths.expanded(config, text), session.current()

        def download() -> Path:
            artifacts = library("mlflow.artifacts")
            if not addresses.scheme(uri):
                _require_store()
            return Path(artifacts.download_artifacts(uri, dst_path=str(now.folder())))

        return now.once(("model", uri), download)


def require_run(run: str) -> None:
    """Before the work, so that a wrong ID or password costs no time."""
    with failing(f"Cannot find the MLflow run `{run}`"):
        _require_store()
        if library().MlflowClient().get_run(run).info.lifecycle_stage != "active":
            raise ValueError("it was deleted")


def attach(run: str, bundle: Iterable[Path], verdict: str) -> None:
    with failing(f"The bundle was written, but not attached to the MLflow run `{run}`"):
        client = library().MlflowClient()
        client.set_tag(run, VERDICT, "incomplete")  # an earlier pass must not outlive its files
        for file in bundle:
            client.log_artifact(run, str(file), FOLDER)
        client.set_tag(run, VERDICT, verdict)
