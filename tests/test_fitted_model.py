"""A model that the user has already fitted must predict here exactly what it predicts there."""

import pickle
from pathlib import Path

import joblib
import numpy as np
import pytest
import skops.io
from catboost import CatBoostClassifier, CatBoostRegressor
from lightgbm import LGBMClassifier, LGBMRegressor
from model_samples import (
    NUMBERS,
    TASKS,
    assert_adds_up,
    assert_shuffles_match,
    fit_all,
    skill,
    table,
    user,
)
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import Booster, XGBClassifier, XGBRegressor

from featlint.core.errors import InputError

ORDER = ["noise", "plan", "score", "age in years", "size"]  # not the table's


def assert_same(source, dataset, estimator, x, labels=None):
    if dataset.task.kind == "regression":
        expected = estimator.predict(x[300:])
    else:
        labels = list(estimator.classes_ if labels is None else labels)
        expected = estimator.predict_proba(x[300:])[
            :, list(map(labels.index, dataset.task.classes))
        ]
        expected = expected[:, 1] if dataset.task.kind == "binary" else expected
    assert source.trained, source.notes
    trained = pickle.loads(pickle.dumps(source)).trained
    np.testing.assert_allclose(trained.predict(dataset.test).expected, expected, atol=1e-5)
    assert_shuffles_match(trained, dataset)
    assert_adds_up(trained, dataset.test.take(np.arange(30)))
    assert skill(fit_all(source, dataset), dataset.test) > 0.45


@pytest.mark.parametrize("saved", [True, False])
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
def test_boosters(library, task, saved, folder):
    if library == "xgboost" and not hasattr(Booster, "get_categories"):
        pytest.skip("XGBoost records category labels from version 3.1")
    frame, number = table(task).fillna({"plan": "other"}), task == "regression"
    x, y, labels = frame[ORDER].astype({"plan": "category"}), frame.y, None
    if not number and library != "catboost":
        labels, y = np.unique(y, return_inverse=True)
    options = {"n_estimators": 12, "learning_rate": 0.4}
    if library == "lightgbm":
        estimator = (LGBMRegressor if number else LGBMClassifier)(
            **options, n_jobs=1, verbose=-1, min_data_per_group=5
        )
        estimator.fit(x[:300], y[:300]).booster_.save_model(path := "model.txt")
    elif library == "xgboost":
        estimator = (XGBRegressor if number else XGBClassifier)(
            **options, n_jobs=1, enable_categorical=True
        )
        estimator.fit(x[:300], y[:300]).get_booster().save_model(path := "model.ubj")
    else:
        options |= {"cat_features": ["plan"], "verbose": 0, "allow_writing_files": False}
        estimator = (CatBoostRegressor if number else CatBoostClassifier)(**options, thread_count=1)
        estimator.fit(x[:300], y[:300]).save_model(path := "model.cbm")
    keys = {"positive": "stayed"} if task == "binary" else {}
    source, dataset = user(
        frame, **keys, **{"model": {"path": path}} if saved else {"estimator": estimator}
    )
    assert source.inputs == ORDER
    assert_same(source, dataset, estimator, x, labels)
    stands_in = saved and library == "xgboost"
    assert (source.refit is None) == stands_in
    assert any("reference model" in note for note in source.notes) == stands_in


@pytest.mark.parametrize("path", ["model.skops", "model.joblib"])
@pytest.mark.parametrize("declared", [[], ["plan"]])
def test_a_pipeline_gets_its_own_kind_of_label(path, declared, folder):
    frame = table("regression").fillna({"plan": "a"})
    frame["plan"] = frame.plan.map(ord)
    encode = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    pipeline = make_pipeline(
        make_column_transformer((encode, ["plan"]), remainder=SimpleImputer()),
        RandomForestRegressor(8),
    ).fit(frame[ORDER][:300], frame.y[:300])
    (skops.io if path.endswith("skops") else joblib).dump(pipeline, path)
    source, dataset = user(
        frame, model={"path": path}, categorical=declared, trust_code="joblib" in path
    )
    assert_same(source, dataset, pipeline, frame[ORDER])


def test_histogram_boosting_with_categories(folder):
    frame = table("regression")
    x = frame[ORDER].astype({"plan": "category"})
    estimator = HistGradientBoostingRegressor(max_iter=15, categorical_features=["plan"])
    skops.io.dump(estimator.fit(x[:300], frame.y[:300]), "model.skops")
    assert_same(*user(frame, model={"path": "model.skops"}), estimator, x)


def test_a_finished_search_is_its_winner_and_is_left_as_it_was():
    frame = table("binary")
    search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=2)
    before = pickle.dumps(search.fit(frame[NUMBERS][:300], frame.y[:300]))
    assert_same(*user(frame, search), search, frame[NUMBERS])
    assert pickle.dumps(search) == before


def test_without_names_the_features_give_the_order():
    frame, order = table("regression"), NUMBERS[::-1]
    estimator = Ridge().fit(frame[order].to_numpy()[:300], frame.y[:300])
    assert_same(*user(frame, estimator, features=order), estimator, frame[order].to_numpy())
    source = user(frame, estimator)[0]
    assert (source.trained, source.inputs) == (None, None)
    assert "names no columns" in source.notes[0]


def test_codes_made_outside_the_model_are_not_guessed():
    frame = table("regression")
    estimator = Ridge().fit(frame[["size"]].assign(plan=frame.plan.factorize()[0]), frame.y)
    source = user(frame, estimator)[0]
    assert source.trained is None
    assert "was not scored" in source.notes[0]


def test_a_saved_name_that_fits_two_columns_is_not_guessed():
    frame = table("regression").rename(columns={"noise": "age_in_years"})
    x = frame[["age_in_years", "size"]]
    estimator = LGBMRegressor(n_estimators=5, n_jobs=1, verbose=-1).fit(x, frame.y)
    with pytest.raises(InputError, match=r"`age in years`.* fit that name"):
        user(frame, estimator)
    assert user(frame, estimator, features=list(x))[0].inputs == list(x)
    assert user(frame, Ridge().fit(x, frame.y))[0].inputs == list(x)


def test_a_model_of_another_table_is_refused():
    frame = table("binary")
    with pytest.raises(InputError, match=r"`sizes`, which the table lacks\. Did you mean `size`"):
        user(frame, LogisticRegression().fit(frame[["size"]].add_suffix("s"), frame.y))
    with pytest.raises(InputError, match="predicts `CHURNED` and `STAYED`"):
        user(frame, LogisticRegression().fit(frame[["size"]], frame.y.str.upper()))


@pytest.mark.parametrize("suffix", [".txt", ".json", ".cbm", ".skops", ".pkl"])
@pytest.mark.parametrize("content", ["", "not a model"])
def test_a_broken_file_is_named_as_written(suffix, content, folder, monkeypatch):
    Path("private-place").mkdir()
    Path(f"private-place/model{suffix}").write_text(content)
    monkeypatch.setenv("MODELS", str(folder / "private-place"))
    with pytest.raises(InputError, match=r"`\$\{MODELS\}/model.\w+` could not be read") as error:
        user(table("binary"), model={"path": f"${{MODELS}}/model{suffix}"}, trust_code=True)
    assert "private-place" not in str(error.value)


def test_a_lightgbm_file_may_have_windows_line_ends_but_must_be_whole(folder):
    frame = table("regression")
    estimator = LGBMRegressor(n_estimators=30, n_jobs=1, verbose=-1).fit(frame[NUMBERS], frame.y)
    text = estimator.booster_.model_to_string()
    Path("model.txt").write_text(text, newline="\r\n")
    assert_same(*user(frame, model={"path": "model.txt"}), estimator, frame[NUMBERS])
    for length in (len(text) // 2, -900):
        Path("model.txt").write_text(text[:length])
        with pytest.raises(InputError, match="cut short"):
            user(frame, model={"path": "model.txt"})


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_two_class_softmax_and_a_linear_booster(library):
    frame = table("binary")[[*NUMBERS, "y"]]
    x, y = frame[NUMBERS], (frame.y == "churned").astype(int)
    if library == "lightgbm":
        estimator = LGBMClassifier(n_estimators=12, objective="multiclass", num_class=2, verbose=-1)
        booster = estimator.fit(x, y).booster_
        if estimator.predict_proba(x).shape != (len(x), 2):
            pytest.skip("this LightGBM's own predict_proba misshapes a two-class softmax")
    else:
        estimator = XGBClassifier(n_estimators=12, booster="gblinear")
        booster = estimator.fit(x, y).get_booster()
    source, dataset = user(frame.assign(y=y), estimator=booster)
    assert_same(source, dataset, estimator, x, ["0", "1"])
