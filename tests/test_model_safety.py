import subprocess
import sys
from pathlib import Path

import joblib
import lightgbm
import pytest
import skops.io
from model_samples import NUMBERS, fit_all, skill, table, user
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from featlint.config.load import from_keys
from featlint.core.errors import InputError
from featlint.models import safety

LIGHTGBM, RIDGE = "lightgbm.LGBMRegressor", {"class": "sklearn.linear_model.Ridge"}
FACTORY = """
from pathlib import Path
from sklearn.linear_model import Ridge
Path("ran").touch()
print("building")
class Own(Ridge): ...
def make(alpha):
    return Own(alpha)
"""


def check(model, trust_code=False):
    safety.check(from_keys({"target": "y", "model": model}), trust_code)


def spec(name, **params):
    return {"class": name, "params": params}


@pytest.mark.parametrize(
    "model",
    [
        {"class": "pathlib.Path"},
        {"class": "sklearn.datasets.fetch_openml"},
        {"class": "sklearn.utils.Bunch"},
        {"class": "sklearn.tree.export_graphviz"},
        {"class": "sklearn.tree.tests.test_tree.Thing"},
        {"class": "sklearn_extra.Thing"},
        {"class": "lightgbm.DaskLGBMRegressor"},
        {"class": "xgboost.Booster"},
        {"factory": "train.py:make"},
        {"path": "model.pkl"},
        {"path": "model.json.joblib"},
        spec("sklearn.pipeline.Pipeline", steps=[["a", {"class": "pathlib.Path"}]]),
        spec("sklearn.pipeline.Pipeline", steps=[["a", RIDGE]], memory="cache"),
        spec("sklearn.feature_selection.SelectKBest", score_func={"callable": "math:sqrt"}),
        spec("sklearn.feature_extraction.text.CountVectorizer", input="filename"),
        spec("sklearn.model_selection.GridSearchCV", param_grid=[{"step__memory": ["cache"]}]),
        spec("sklearn.model_selection.GridSearchCV", param_grid={"boosting": ["gbdt fs=a.json"]}),
        spec(LIGHTGBM, boosting="gbdt fs=a.json"),
        spec(LIGHTGBM, **{"seed=1 fs": "a.json"}),
        spec("xgboost.XGBRegressor", callbacks=["a"]),
        spec("catboost.CatBoostRegressor", train_dir="out"),
        spec("catboost.CatBoostRegressor", input_borders="in.tsv"),
    ],
    ids=str,
)
def test_these_need_trust(model, monkeypatch):
    with pytest.raises(InputError, match="--trust-code"):
        check(model)
    check(model, trust_code=True)
    monkeypatch.setenv("FEATLINT_TRUST_CODE", "1")
    check(model)


def test_every_lightgbm_alias_of_a_file_or_a_host_needs_trust():
    outside = {
        *("config", "data", "valid", "machines", "num_machines", "local_listen_port"),
        *("machine_list_filename", "forcedsplits_filename", "forcedbins_filename", "input_model"),
        *("output_model", "output_result", "convert_model", "parser_config_file", "save_binary"),
        "snapshot_freq",
    }
    for name, aliases in lightgbm.basic._ConfigAliases._get_all_param_aliases().items():
        for alias in aliases:
            assert bool(list(safety.risks({alias: "a"}, ("model",)))) == (name in outside), alias


def test_ordinary_configs_need_none():
    check(spec(LIGHTGBM, path_smooth=1, class_weight={"no data": 2, "data": 1}))
    check(spec("sklearn.pipeline.Pipeline", steps=[["data", RIDGE]], memory=None))
    check({"path": "models/latest.TXT"})


def test_a_class_is_checked_by_type_before_it_is_called():
    with pytest.raises(InputError, match="not an estimator class"):
        user(table("regression"), model={"class": "sklearn.model_selection.KFold"})


@pytest.mark.parametrize("factory", ["own_file.py:make", "own_module:make"])
def test_a_factory_runs_only_when_trusted(factory, folder, monkeypatch, capsys):
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path(factory.partition(":")[0]).with_suffix(".py").write_text(FACTORY)
    model = {"factory": factory, "params": {"alpha": 2}}
    with pytest.raises(InputError, match="--trust-code"):
        user(table("regression"), model=model)
    assert not Path("ran").exists()
    source, dataset = user(table("regression"), model=model, trust_code=True)
    assert skill(fit_all(source, dataset), dataset.test) > 0.8
    assert not capsys.readouterr().out


def test_a_variable_cannot_hide_a_pickle(folder, monkeypatch):
    joblib.dump(Ridge(), "model.joblib")
    monkeypatch.setenv("MODEL", "model.joblib")
    with pytest.raises(InputError, match="--trust-code"):
        user(table("regression"), model={"path": "${MODEL}"})


@pytest.mark.parametrize(
    "pipeline",
    [make_pipeline(FunctionTransformer(fit_all), Ridge()), make_pipeline(Ridge(), memory="cache")],
)
def test_a_skops_file_is_held_to_the_same_rules(pipeline, folder):
    skops.io.dump(pipeline, "model.skops")
    with pytest.raises(InputError, match="--trust-code"):
        user(table("regression"), model={"path": "model.skops"}, features=NUMBERS)


def test_the_check_imports_no_numeric_library():
    script = "import sys, featlint.models.safety; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("trust", [False, True])
@pytest.mark.parametrize(
    ("model", "hint"),
    [
        (spec("XGBClassifier"), "`xgboost.XGBClassifier`"),
        (spec("LogisticRegresion"), "`sklearn.linear_model.LogisticRegression`"),
        (spec("sklearn.ensemble.BaggingRegressor", estimator=spec("SVR")), "`sklearn.svm.SVR`"),
        (spec("Mine"), "Write it in full"),
    ],
)
def test_a_bare_class_name_is_given_its_module(model, hint, trust):
    with pytest.raises(InputError, match=hint) as error:
        check(model, trust)
    assert "trust" not in str(error.value)
