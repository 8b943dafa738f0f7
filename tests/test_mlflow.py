"""Models in an MLflow store, and a sign-off attached to a run."""

import json
import os
import sys
from pathlib import Path

import pytest
import servers
from lightgbm import LGBMClassifier
from remote_cases import refusal, result, write
from sklearn.linear_model import LogisticRegression

from featlint.core.errors import InputError
from featlint.output import report
from featlint.sources import tracking

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
mlflow = pytest.importorskip("mlflow")
USED = ["tenure", "spend"]  # not in the table's order
QUICK = ("--select", "no-signal")


@pytest.fixture(autouse=True)
def client(folder, churn, monkeypatch):
    churn.to_csv("data.csv", index=False)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", (folder / "mlruns").as_uri())
    monkeypatch.setenv("MLFLOW_ALLOW_FILE_STORE", "true")
    return mlflow.MlflowClient()


@pytest.fixture
def run(client):
    return client.create_run("0").info.run_id


def save(churn, model, flavor="sklearn", **options):
    signature = mlflow.models.infer_signature(churn[USED].astype(float))
    save_model = getattr(mlflow, flavor).save_model
    save_model(model, "model", signature=signature, pip_requirements=[], **options)
    write("data.csv", features=None, model={"path": "model"})


def unnamed(churn):
    return LogisticRegression().fit(churn[USED].to_numpy(), churn["y"])


def used(found):
    return sorted(each["name"] for each in found["features"] if each["used"])


def test_the_signature_is_the_feature_list(cli, churn):
    save(churn, unnamed(churn), serialization_format="cloudpickle")
    assert "--trust-code" in refusal(cli, "check")
    found = result(cli, *QUICK)
    assert used(found) == sorted(USED) and found["provenance"]["model_sha256"]
    write("data.csv", features=["spend"], model={"path": "model"})
    assert "signature has `tenure`" in refusal(cli)


def test_a_folder_of_plain_data_needs_no_trust_and_is_not_cached_past_a_change(cli, churn):
    booster = LGBMClassifier(n_estimators=5, verbose=-1).fit(churn[USED], churn["y"]).booster_
    save(churn, booster, "lightgbm")
    assert cli("check", *QUICK).exit_code == 0
    Path("model/model.lgb").write_text("tree")
    assert "could not be read" in refusal(cli, "check", *QUICK)


def test_a_run_and_the_registry_give_the_model(cli, churn, client, run, monkeypatch):
    save(churn, unnamed(churn), serialization_format="cloudpickle")
    client.log_artifacts(run, "model", "model")
    client.create_registered_model("churn")
    client.create_model_version("churn", f"runs:/{run}/model", run)
    client.set_registered_model_alias("churn", "champion", "1")
    for uri in (f"runs:/{run}/model", "models:/churn/1", "models:/churn@champion"):
        write("data.csv", features=None, model={"path": uri})
        assert used(result(cli, *QUICK)) == sorted(USED)
    write("data.csv", features=None, model={"path": "models:/churn/9"})
    assert "Cannot read `models:/churn/9`" in refusal(cli)
    monkeypatch.setitem(sys.modules, "mlflow.artifacts", None)
    assert "featlint[mlflow]" in refusal(cli)
    assert "open a connection" in refusal(cli, "check")
    done = cli("hook", "--trust-code", "--format", "json", "featlint.yaml")
    assert done.exit_code == 0 and "never connects" in done.stdout


def test_a_folder_that_holds_no_usable_model_is_named(cli):
    Path("model").mkdir()
    write("data.csv", model={"path": "model"})
    assert "no `MLmodel` file" in refusal(cli)
    Path("model/MLmodel").write_text("flavors: {python_function: {loader_module: mine}}")
    assert "it has `python_function`" in refusal(cli)


def test_signoff_attaches_its_bundle_and_verdict(cli, churn, client, run):
    try:
        report.check(Path("report.pdf"))
    except InputError:
        pytest.skip("Pango is not installed")
    save(churn, unnamed(churn), serialization_format="cloudpickle")
    assert "Cannot find the MLflow run" in refusal(cli, "signoff", "--mlflow-run", "0" * 32)
    assert not Path("signoff").exists()
    done = cli("signoff", "--trust-code", "--mlflow-run", run, "--format", "json")
    found = json.loads(done.stdout)
    assert found["scores"]["test"]["mean"] > 0.7  # so the columns came in the signature's order
    assert client.get_run(run).data.tags["featlint.verdict"] == found["verdict"] == "fail"
    attached = Path(client.download_artifacts(run, "featlint"))
    for file in Path("signoff").iterdir():
        assert (attached / file.name).read_bytes() == file.read_bytes()


def test_a_failed_upload_leaves_no_earlier_pass(client, run):
    client.set_tag(run, "featlint.verdict", "pass")
    with pytest.raises(InputError, match="not attached"):
        tracking.attach(run, [Path("gone.pdf")], "pass")
    assert client.get_run(run).data.tags["featlint.verdict"] == "incomplete"


def test_a_server_that_is_down_is_named_without_its_password(cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    write("data.csv", model={"path": "models:/churn/1"})
    with servers.closed_port() as port:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://analyst:s3cr3t@127.0.0.1:{port}")
        message = refusal(cli)
    assert str(port) in message and "s3cr3t" not in message


def test_no_store_is_created_for_want_of_one(cli, monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    Path("empty").mkdir(), monkeypatch.chdir("empty")
    write("../data.csv", model={"path": "models:/churn/1"})
    assert "Set `MLFLOW_TRACKING_URI`" in refusal(cli)
    assert [each.name for each in Path().iterdir()] == ["featlint.yaml"]


def test_telemetry_is_switched_off(monkeypatch):
    from mlflow.environment_variables import MLFLOW_DISABLE_TELEMETRY

    monkeypatch.delenv("MLFLOW_DISABLE_TELEMETRY")
    tracking.library()
    assert MLFLOW_DISABLE_TELEMETRY.get()
