import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils import estimator_checks

from featlint import FeatureSelector

pytestmark = pytest.mark.filterwarnings(
    "ignore:Every column is kept", "ignore:No features were selected"
)


@estimator_checks.parametrize_with_checks([FeatureSelector()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "name",
    [
        "check_dataframe_column_names_consistency",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ],
)
def test_checks_of_names_and_output(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X (does not have valid|has) feature names")
        getattr(estimator_checks, name)("FeatureSelector", FeatureSelector())


def test_a_pipeline_with_categories_gaps_and_dates(churn):
    rng = np.random.default_rng(0)
    y = churn.pop("y")
    del churn["city"]
    plan = np.where(rng.random(len(y)) < 0.3 + 0.4 * y, "gold", "basic")
    table = churn.assign(
        plan=pd.Series(plan, dtype="category").where(rng.random(len(y)) > 0.1),
        y=pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 99, len(y)), "D"),
    ).set_axis(rng.permutation(len(y)))
    categories = make_column_selector(dtype_include="category")
    encoder = make_column_transformer((OneHotEncoder(), categories), remainder="passthrough")
    pipeline = make_pipeline(FeatureSelector(), encoder, LogisticRegression(max_iter=500))
    labels = y.map({0: "stays", 1: "leaves"})
    assert pipeline.fit(table, labels).score(table, labels) > 0.75
    kept = set(pipeline[0].get_feature_names_out())
    assert kept in ({"spend", "tenure", "plan"}, {"cents", "tenure", "plan"})
    assert list(pipeline[0].reasons_) == list(table.columns)
    assert "leak" in pipeline[0].reasons_["payout"]


def test_arrays_groups_and_set_output():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 4))
    y = x[:, 1] + x[:, 3] ** 2 + rng.normal(size=600)
    x[::9, 1] = np.nan
    selector = FeatureSelector().fit(x, y, groups=np.arange(600) // 6)
    assert selector.get_support().tolist() == [False, True, False, True]
    np.testing.assert_array_equal(selector.transform(x), x[:, [1, 3]])
    assert list(selector.set_output(transform="pandas").transform(x)) == ["x1", "x3"]


def test_polars_frames(churn):
    polars = pytest.importorskip("polars")
    table = polars.from_pandas(churn)
    selector = FeatureSelector(unavailable=["c*"])
    assert selector.fit_transform(table.drop("y"), table["y"]).columns == ["spend", "tenure"]


def test_too_few_rows_keep_every_column(churn):
    with pytest.warns(UserWarning, match="too little to select on"):
        selector = FeatureSelector().fit(churn[["spend", "city"]][:20], churn.y[:20])
    assert selector.get_support().all()
