import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from model_samples import (
    NUMBERS,
    TASKS,
    assert_adds_up,
    assert_shuffles_match,
    fit_all,
    places,
    skill,
    table,
    user,
)
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from tables import load as load_data

from featlint.config.load import load
from featlint.core.errors import InputError
from featlint.models.user import explain, user_model

FEW = {"n_estimators": 12}
# name without its ending, parameters, whether it has a flat form
MODELS = [
    ("sklearn.tree.DecisionTree", {"min_samples_leaf": 2}, True),
    ("sklearn.ensemble.RandomForest", FEW, True),
    ("sklearn.ensemble.ExtraTrees", FEW, True),
    ("sklearn.ensemble.GradientBoosting", {**FEW, "learning_rate": 0.4}, True),
    ("sklearn.ensemble.HistGradientBoosting", {"max_iter": 12, "learning_rate": 0.4}, True),
    ("lightgbm.LGBM", {**FEW, "learning_rate": 0.4, "min_data_per_group": 5}, True),
    ("xgboost.XGB", FEW, True),
    ("catboost.CatBoost", {"iterations": 20, "depth": 4, "learning_rate": 0.5}, False),
    ("sklearn.neighbors.KNeighbors", {}, False),
    ("sklearn.linear_model.SGD", {"alpha": 0.05}, False),
]


def named(last):
    return make_pipeline(
        make_column_transformer(
            (OneHotEncoder(), ["plan"]),
            (SimpleImputer(add_indicator=True), ["score", *NUMBERS]),
        ),
        last,
    )


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize(("name", "params", "flat"), MODELS, ids=[each[0] for each in MODELS])
def test_every_family_learns_shuffles_and_explains(name, params, flat, task, folder, capfd):
    ending = "Regressor" if task == "regression" else "Classifier"
    source, dataset = user(table(task), model={"class": name + ending, "params": params})
    model = pickle.loads(pickle.dumps(fit_all(pickle.loads(pickle.dumps(source)), dataset)))
    assert skill(model, dataset.test) > 0.6
    assert (model.forest is not None) == flat
    assert_shuffles_match(model, dataset)
    sizes = np.abs(assert_adds_up(model, dataset.test.take(np.arange(30)))).mean(axis=(0, 2))
    size, noise = places(dataset, "size", "noise")
    assert sizes[size] > 2 * sizes[noise]
    again = fit_all(source, dataset)
    np.testing.assert_array_equal(
        again.predict(dataset.test).expected, model.predict(dataset.test).expected
    )
    assert not list(folder.iterdir())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("which", [1, 3, 5, 6, 7, 9])
def test_trees_and_lines_need_no_sampling(which, task, monkeypatch):
    monkeypatch.delattr(explain, "_sampled")
    name, params, _ = MODELS[which]
    ending = "Regressor" if task == "regression" else "Classifier"
    if (which, task) == (3, "multiclass"):  # shap does not take this one
        name, params, _ = MODELS[2]
    frame = table(task).fillna({"plan": "a", "score": 0})  # older shap misreads a forest's gaps
    source, dataset = user(frame, model={"class": name + ending, "params": params})
    assert len(fit_all(source, dataset).explain(dataset.test).values) == len(dataset.test)


def test_importance_equals_scikit_learns():
    frame = table("regression")[[*NUMBERS, "y"]]
    forest = RandomForestRegressor(10, random_state=0).fit(frame[NUMBERS][:300], frame.y[:300])
    expected = permutation_importance(
        forest, frame[NUMBERS][300:], frame.y[300:], n_repeats=1, random_state=0
    )
    source, dataset = user(frame, forest)
    donors = np.arange(100)
    np.random.RandomState(np.random.RandomState(0).randint(2**31)).shuffle(donors)
    rows, groups = dataset.test, [[place] for place in places(dataset, *NUMBERS)]
    errors = [
        np.mean((p.expected - rows.y) ** 2) for p in source.trained.shuffled(rows, groups, donors)
    ]
    drops = skill(source.trained, rows) - (1 - np.array(errors) / rows.y.var())
    np.testing.assert_allclose(drops, expected.importances_mean, atol=1e-10)


def test_sampled_values_are_shapley_values():
    frame = table("regression")[[*NUMBERS, "y"]]
    source, dataset = user(frame, make_pipeline(PCA(), Ridge(alpha=0)))
    values = fit_all(source, dataset).explain(dataset.test).values[:, :, 0]
    exact = dataset.test.x * Ridge(alpha=0).fit(dataset.train.x, dataset.train.y).coef_
    np.testing.assert_allclose(values - values.mean(axis=0), exact - exact.mean(axis=0), atol=1e-8)


def test_a_model_that_cannot_add_up_is_not_explained():
    source, dataset = user(
        table("binary"),
        model={"class": "sklearn.dummy.DummyClassifier", "params": {"strategy": "stratified"}},
    )
    assert fit_all(source, dataset).explain(dataset.test) is None


def test_a_deep_forest_explains_fewer_rows(monkeypatch):
    source, dataset = user(table("regression")[[*NUMBERS, "y"]], RandomForestRegressor(5))
    model = fit_all(source, dataset)
    monkeypatch.setattr(explain, "MOST_NODE_VISITS", 50 * len(model.forest.nodes))
    assert len(assert_adds_up(model, dataset.test)) == 50
    monkeypatch.setattr(explain, "MOST_NODE_VISITS", 20 * len(model.forest.nodes))
    assert model.explain(dataset.test).method == explain.SAMPLED  # which then explains more


@pytest.mark.parametrize(
    "pipeline",
    [
        named(RandomForestRegressor(10)),
        named(make_pipeline(PolynomialFeatures(), RandomForestRegressor(10))),
        named(Ridge()),
        make_pipeline(StandardScaler(), PCA(9), Ridge()),
        make_pipeline(
            make_column_transformer(
                (OneHotEncoder(), make_column_selector(dtype_include=object)),
                remainder=SimpleImputer(),
            ),
            Ridge(),
        ),
        PLSRegression(4),
    ],
)
def test_pipelines_work_on_the_input_columns_and_on_subsets(pipeline):
    before = pickle.dumps(pipeline)
    source, dataset = user(table("regression"), pipeline)
    model = fit_all(source, dataset)
    assert skill(model, dataset.test) > 0.5
    assert_shuffles_match(model, dataset)
    assert_adds_up(model, dataset.test)

    size = places(dataset, "size")
    model = source.refit.fit(size, np.arange(300))
    assert (
        np.flatnonzero(np.abs(model.explain(dataset.test).values).sum(axis=(0, 2))).tolist() == size
    )
    assert pickle.dumps(pipeline) == before


def test_one_hot_columns_are_walked_as_a_group(monkeypatch):
    source, dataset = user(table("regression"), named(RandomForestRegressor(10)))
    model = fit_all(source, dataset)
    monkeypatch.delattr(type(model), "_by_batches")
    assert_shuffles_match(model, dataset)


def test_a_pipeline_can_try_candidates_that_it_has_never_met():
    source, dataset = user(
        table("regression"), make_pipeline(StandardScaler(), Ridge()), features=NUMBERS
    )
    listed = source.refit.fit(places(dataset, *NUMBERS), np.arange(300))
    assert skill(fit_all(source, dataset), dataset.test) > skill(listed, dataset.test) + 0.2
    assert not source.notes


def test_a_pipeline_in_the_config():
    columns = [
        ["text", {"class": "sklearn.preprocessing.OneHotEncoder"}, ["plan"]],
        [
            "rest",
            {"class": "sklearn.preprocessing.MinMaxScaler", "params": {"feature_range": [0, 2]}},
            NUMBERS,
        ],
    ]
    steps = [
        [
            "prepare",
            {"class": "sklearn.compose.ColumnTransformer", "params": {"transformers": columns}},
        ],
        ["fit", {"class": "sklearn.linear_model.LogisticRegression"}],
    ]
    model = {"class": "sklearn.pipeline.Pipeline", "params": {"steps": steps}}
    source, dataset = user(table("binary"), model=model)
    assert source.refit.name == "refit of LogisticRegression pipeline"
    assert skill(fit_all(source, dataset), dataset.test) > 0.8


def test_encoding_is_noted_and_numbers_alone_are_left_as_they_are():
    frame = table("regression").assign(day=pd.date_range("2024-01-01", periods=400))
    (note,) = user(frame, Ridge())[0].notes
    assert all(word in note for word in ("`plan`", "one-hot", "`day`", "`score`", "standardised"))

    source, dataset = user(frame[[*NUMBERS, "y"]], Ridge(alpha=200))
    plain = Ridge(alpha=200).fit(frame[NUMBERS][:300], frame.y[:300]).predict(frame[NUMBERS][300:])
    np.testing.assert_allclose(fit_all(source, dataset).predict(dataset.test).expected, plain)
    assert not source.notes


@pytest.mark.parametrize("positive", ["churned", "stayed"])
def test_class_weights_follow_their_labels_and_row_weights_count(positive):
    frame = table("binary")[[*NUMBERS, "y"]].assign(w=np.arange(400) % 3 + 1)
    estimator = LogisticRegression(class_weight={"churned": 9, "stayed": 1})
    source, dataset = user(frame, estimator, positive=positive, weight="w")
    estimator.fit(frame[NUMBERS][:300], frame.y[:300], frame.w[:300])
    expected = estimator.predict_proba(frame[NUMBERS][300:])[:, int(positive == "stayed")]
    np.testing.assert_allclose(
        fit_all(source, dataset).predict(dataset.test).expected, expected, atol=1e-3
    )


@pytest.mark.parametrize("name", ["xgboost.XGBClassifier", "sklearn.svm.LinearSVC"])
def test_a_class_may_be_missing_from_a_fold(name):
    source, dataset = user(table("multiclass"), model={"class": name})
    model = source.refit.fit(range(5), np.flatnonzero(dataset.train.y != 0))
    assert skill(model, dataset.test.take(np.flatnonzero(dataset.test.y != 0))) > 0.8
    assert 0 < model.predict(dataset.test).expected[:, 0].max() < 1e-5
    assert not model.explain(dataset.test).values[:, :, 0].any()


@pytest.mark.parametrize(
    ("name", "params"),
    [
        (
            "lightgbm.LGBMRegressor",
            {"monotone_constraints": [-1, 0, 0, 0, 0], "early_stopping_round": 5},
        ),
        (
            "xgboost.XGBRegressor",
            {"monotone_constraints": {"size": -1}, "early_stopping_rounds": 5},
        ),
        (
            "catboost.CatBoostRegressor",
            {"monotone_constraints": {"size": -1}, "cat_features": ["plan"]},
        ),
    ],
)
def test_parameters_follow_their_columns(name, params):
    source, dataset = user(table("regression"), model={"class": name, "params": params | FEW})
    model = source.refit.fit(places(dataset, "plan", "size"), np.arange(300))
    rows = dataset.test.take(np.zeros(50, int))
    rows.x[:, places(dataset, "size")[0]] = np.linspace(-2, 2, 50)
    assert (np.diff(model.predict(rows).expected) <= 1e-9).all()


@pytest.mark.parametrize(
    ("model", "line", "words"),
    [
        (
            "class: sklearn.svm.SVR\n  params:\n    kernal: rbf",
            6,
            "`kernal`. Did you mean `kernel`",
        ),
        ("class: lightgbm.LGBMRegressor\n  params:\n    num_levaes: 3", 6, "mean `num_leaves`"),
        ("class: xgboost.XGBRegressor\n  params:\n    max_dept: 3", 6, "mean `max_depth`"),
        ("class: sklearn.linear_model.Rigde", 4, "mean `Ridge`"),
        ("class: sklearn.svm.SVC", 3, "is a classifier, but `y` is a regression target"),
        ("class: sklearn.decomposition.PCA", 3, "no `predict` method"),
        ("class: sklearn.svm.SVR\n  params: {C: -1}", 3, "could not be fitted: The 'C' parameter"),
        ("path: gone.txt", 4, "`gone.txt` does not exist"),
    ],
)
def test_mistakes_name_their_cause_and_line(model, line, words, folder):
    table("regression").to_csv("data.csv", index=False)
    Path("featlint.yaml").write_text(f"data: data.csv\ntarget: y\nmodel:\n  {model}\n")
    config = load(Path("featlint.yaml"))
    dataset = load_data(config)
    with pytest.raises(InputError) as error:
        fit_all(user_model(config, dataset, "predict", None, False), dataset)
    assert f"featlint.yaml:{line}:" in str(error.value)
    assert words in str(error.value)


def test_unseeded_parallel_estimators_are_settled_on_a_copy():
    forest = RandomForestClassifier(3, n_jobs=-1)
    source, dataset = user(table("binary"), forest)
    last = fit_all(source, dataset).last
    assert (last.n_jobs, last.random_state, forest.n_jobs, forest.random_state) == (1, 0, -1, None)


@pytest.mark.parametrize("which", [4, 6, 7, 9])
def test_columns_may_be_empty_in_a_fold(which):
    name, params, _ = MODELS[which]
    frame = table("regression")
    frame.loc[:200, ["plan", "score"]] = None
    source, dataset = user(frame, model={"class": name + "Regressor", "params": params})
    assert skill(source.refit.fit(range(5), np.arange(200)), dataset.test) > 0.2


@pytest.mark.parametrize(
    ("name", "params", "gap"),
    [
        ("lightgbm.LGBMRegressor", {"zero_as_missing": True}, 0),
        ("xgboost.XGBRegressor", {"missing": -999}, -999),
    ],
)
def test_a_number_that_the_model_reads_as_a_gap(name, params, gap):
    frame = table("regression", rows=1600)[[*NUMBERS, "y"]]
    frame.loc[1:400:6, ["size", "y"]] = gap, 20  # between the rows that check a flat form
    source, dataset = user(frame, model={"class": name, "params": FEW | params})
    assert_shuffles_match(fit_all(source, dataset), dataset, dataset.train)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("lightgbm.LGBMRegressor", {"n_iter_no_change": 3, "feature_penalty": [1] * 5}),
        ("catboost.CatBoostRegressor", {"monotone_constraints": "size:1", "learning_rate": 0.5}),
    ],
)
def test_other_spellings_of_a_boosters_parameters(name, params):
    source, dataset = user(table("regression"), model={"class": name, "params": FEW | params})
    assert skill(fit_all(source, dataset), dataset.test) > 0.4
