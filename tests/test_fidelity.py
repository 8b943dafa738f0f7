"""The user's estimator gets the user's table, and scores as it does in scikit-learn."""

import json
from pathlib import Path
from typing import ClassVar

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from model_samples import fit_all, places, user
from sklearn import compose, ensemble, linear_model, model_selection
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.feature_selection import SelectKBest, mutual_info_classif
from sklearn.metrics import get_scorer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

import featlint
from featlint.data import sample
from featlint.models.user import weights

CAT = {"iterations": 20, "depth": 3, "verbose": 0, "thread_count": 1, "allow_writing_files": False}
LGBM = {"n_estimators": 20, "num_leaves": 6, "verbose": -1, "n_jobs": 1}


def rare(rows=1600, shift=2.0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["up", "down", "free"])
    return frame.assign(y=(frame.up - frame.down + rng.logistic(size=rows) > shift).astype(int))


def configured(frame, model, **keys):
    result = featlint.lint(frame, target="y", model=model, select="no-signal", cache=False, **keys)
    return result.scores.configured.mean


class Recorder(ClassifierMixin, BaseEstimator):
    seen: ClassVar = []

    def fit(self, x, y):
        self.seen.append((x, y))
        self.classes_ = np.unique(y)
        return self

    def predict(self, x):
        return np.full(len(x), self.classes_[0])

    def predict_proba(self, x):
        return np.full((len(x), 2), 0.5)


@pytest.mark.parametrize("form", ["frame", "a.parquet", "a.csv"])
def test_it_gets_the_stored_columns_in_order_with_their_dtypes_and_labels(form, folder):
    frame = rare(200).assign(
        n=pd.array(range(200), "Int32"),
        kind=pd.Categorical([" b", "a²", "?", "NULL"] * 50, ["?", "NULL", " b", "a²"], True),
        day=pd.date_range("2024-01-01", periods=200),
        y=lambda f: f.y.map({0: "stayed ", 1: "left"}),
    )
    frame.to_parquet("a.parquet")
    frame.to_csv("a.csv", index=False)
    stored = pd.read_csv(form) if form == "a.csv" else frame
    order, Recorder.seen[:] = ["kind", "day", "up", "n"], []
    configured(frame if form == "frame" else form, Recorder(), features=order)
    x, y = max(Recorder.seen, key=lambda seen: seen[0].nunique().sum())
    pd.testing.assert_frame_equal(x, stored[order].iloc[x.n].reset_index(drop=True))
    assert list(y) == list(stored.y.iloc[x.n])


def in_a_pipeline(model):
    return make_pipeline(StandardScaler(), model)


@pytest.mark.parametrize(
    ("model", "metric"),
    [
        (LinearSVC(class_weight="balanced"), "recall"),
        (LinearSVC(), "roc_auc"),
        (ensemble.StackingClassifier([("a", linear_model.LogisticRegression())], cv=2), "f1"),
        (ensemble.RandomForestClassifier(5, random_state=0), "neg_log_loss"),
        (
            in_a_pipeline(lightgbm.LGBMClassifier(monotone_constraints=[1, -1, 0], **LGBM)),
            "roc_auc",
        ),
    ],
)
def test_a_refit_scores_as_cross_validation_does(model, metric):
    frame, folds = rare(), model_selection.StratifiedKFold(5, shuffle=True, random_state=0)
    x = frame.drop(columns="y")
    own = model_selection.cross_val_score(model, x, frame.y, scoring=metric, cv=folds).mean()
    assert configured(frame, model, metric=metric) == pytest.approx(own, abs=0.01)


@pytest.mark.parametrize("metric", ["roc_auc", "recall", "neg_brier_score"])
@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_fitted_model_signs_off_with_its_own_score(metric, suffix, cli):
    frame = rare().assign(kind=lambda f: np.where(f.up > 0, " high", "<low²"), up=0.0)
    x, y = frame.drop(columns="y"), frame.y
    encode = compose.make_column_transformer((OneHotEncoder(), ["kind"]), remainder="passthrough")
    svm = make_pipeline(encode, LinearSVC(class_weight="balanced"))
    model = catboost.CatBoostClassifier(cat_features=["kind"], **CAT) if "brier" in metric else svm
    joblib.dump(model.fit(x[:1200], y[:1200]), "model.joblib")
    frame["part"] = ["train"] * 1200 + ["test"] * 400
    getattr(frame, f"to_{suffix}")(f"data.{suffix}", index=False)
    keys = {"split": {"method": "column", "column": "part"}, "model": {"path": "model.joblib"}}
    keys |= {"data": f"data.{suffix}", "target": "y", "metric": metric}
    Path("featlint.yaml").write_text(json.dumps(keys))
    test = json.loads(cli("signoff", "--trust-code", "--format", "json").stdout)["scores"]["test"]
    assert test["mean"] == pytest.approx(get_scorer(metric)(model, x[1200:], y[1200:]))


@pytest.mark.parametrize("library", ["lightgbm", "xgboost", "catboost"])
def test_a_refit_keeps_the_rounds_that_early_stopping_kept(library):
    frame = rare(600).assign(y=lambda f: f.y + f.free / 9)
    x, y = frame.drop(columns="y"), frame.y
    stop = {"n_estimators": 400, "learning_rate": 0.3, "early_stopping_rounds": 3}
    held = {"eval_set": [(x[300:], y[300:])]}
    if library == "lightgbm":
        model = lightgbm.LGBMRegressor(**LGBM | stop).fit(x[:300], y[:300], **held)
    elif library == "xgboost":
        model = xgboost.XGBRegressor(**stop).fit(x[:300], y[:300], verbose=False, **held)
    else:
        stop["iterations"] = stop.pop("n_estimators")
        model = catboost.CatBoostRegressor(**CAT | stop).fit(x[:300], y[:300], **held)
    source, dataset = user(frame, model)
    refit = source.refit.fit(range(3), np.arange(300))
    np.testing.assert_allclose(
        refit.predict(dataset.test).expected, model.predict(x[450:]), atol=0.05
    )


@pytest.mark.parametrize("library", ["lightgbm", "catboost"])
def test_a_saved_model_keeps_its_weights_and_constraints(library, folder):
    frame, options = rare(), {"scale_pos_weight": 9, "monotone_constraints": [0, 0, 1]}
    x, y = frame.drop(columns="y")[:1200], frame.y[:1200]
    if library == "lightgbm":
        model = lightgbm.LGBMClassifier(**LGBM, **options).fit(x, y)
        model.booster_.save_model(path := "model.txt")
    else:
        model = catboost.CatBoostClassifier(**CAT, **options).fit(x, y)
        model.save_model(path := "model.cbm")
    source, dataset = user(frame, model={"path": path})
    got, own = (
        m.predict(dataset.test).expected for m in (fit_all(source, dataset), source.trained)
    )
    np.testing.assert_allclose(got, own, atol=0.01)


@pytest.mark.parametrize(
    "wrap",
    [
        in_a_pipeline,
        OneVsRestClassifier,
        lambda model: model_selection.GridSearchCV(
            model, {"C": [1]}, cv=model_selection.GroupKFold(2)
        ),
    ],
)
def test_weights_and_groups_reach_a_wrapper(wrap):
    frame = rare().assign(w=lambda f: 1 + 8 * f.y, g=np.arange(1600) % 40)
    source, dataset = user(frame, wrap(linear_model.LogisticRegression()), weight="w", group="g")
    assert fit_all(source, dataset).predict(dataset.test).expected.mean() > 2 * frame.y.mean()


@pytest.mark.parametrize(("balanced", "least"), [(None, 1), (None, 200), ("balanced", 200)])
def test_favouring_a_rare_class_in_the_sample_changes_no_figure(balanced, least, monkeypatch):
    frame, model = rare(40_000, 5.3), lightgbm.LGBMClassifier(class_weight=balanced, **LGBM)
    whole = configured(frame, model, metric="neg_log_loss")
    monkeypatch.setattr(sample, "TRAIN_ROWS", 8000)
    monkeypatch.setattr(weights, "LEAST_CASES", least)
    assert configured(frame, model, metric="neg_log_loss") == pytest.approx(whole, rel=0.15)


def test_every_step_is_seeded():
    frame = rare(300).round()
    search = model_selection.GridSearchCV(
        make_pipeline(
            SelectKBest(mutual_info_classif, k=1), linear_model.SGDClassifier("log_loss")
        ),
        {"sgdclassifier__alpha": [0.01, 0.011, 0.012]},
        cv=model_selection.KFold(2, shuffle=True),
    )
    assert len({configured(frame, search) for _ in range(3)}) == 1


class Negative(RegressorMixin, BaseEstimator):
    def fit(self, x, y):
        return self

    def predict(self, x):
        return -np.ones(len(x))


def test_a_score_that_is_no_number_is_never_a_pass():
    frame, keys = (
        rare().assign(y=lambda f: np.exp(f.up + f.free)),
        {"metric": "neg_mean_poisson_deviance"},
    )
    assert featlint.lint(frame, target="y", model=Negative(), **keys).verdict == "incomplete"
    assert (
        featlint.lint(
            frame.round(), target="y", model=linear_model.PoissonRegressor(), **keys
        ).verdict
        != "incomplete"
    )


@pytest.mark.parametrize("objective", ["reg:logistic", "binary:logistic", "binary:hinge"])
@pytest.mark.parametrize("rate", [False, True])
def test_a_native_booster_predicts_as_xgboost_does(objective, rate):
    frame = rare().assign(y=lambda f: 1 / (1 + np.exp(-f.up - f.y)) if rate else f.y)
    rows = xgboost.DMatrix(frame.drop(columns="y"), frame.y)
    stop = {"evals": [(rows.slice(range(30)), "held")], "early_stopping_rounds": 2}
    booster = xgboost.train(
        {"objective": objective}, rows.slice(range(30, 900)), 50, verbose_eval=False, **stop
    )
    if rate and objective == "binary:hinge":
        with pytest.raises(featlint.InputError, match="is a classifier"):
            user(frame, booster)
        return
    source, dataset = user(frame, booster)
    np.testing.assert_allclose(
        source.trained.predict(dataset.test).expected, booster.predict(rows)[1200:], atol=1e-6
    )


def test_a_logistic_regressor_may_predict_two_classes():
    assert configured(rare(), xgboost.XGBRegressor(n_estimators=9, objective="reg:logistic")) > 0.7


def test_a_model_that_names_its_columns_leaves_other_candidates_to_the_reference_model():
    model = lightgbm.LGBMClassifier(monotone_constraints=[1, 0], **LGBM)
    result = featlint.lint(rare(), target="y", model=model, features=["up", "free"])
    assert (result.scores.configured.model, result.scores.recommended.model) == (
        "refit of LGBMClassifier",
        "reference model",
    )
    source, dataset = user(rare(), model, features=["up", "free"])
    assert source.refit.fit(places(dataset, "free"), np.arange(900)).last.n_features_in_ == 2
