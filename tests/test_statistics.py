"""Figures against independent references."""

import numpy as np
import pytest
from planted import Table, lint
from sklearn import metrics as reference

from featlint.core.errors import InputError
from featlint.data.task import Binary, Regression
from featlint.measurements.metric import Metric
from featlint.stats.dependence import Dependence
from featlint.stats.inference import Statistic

NO_SPLIT = {"method": "none"}


def test_correlations_match_pandas():
    table = Table()
    age = table.frame["age"]
    columns = {"a": (age + table.normal(3)).where(table.chance(0.8)), "b": np.exp(age / 9)}
    frame, keys = table.case(table.amount(), columns, split=NO_SPLIT)
    options = {"redundant-pair": {"threshold": 0.6, "measures": ["pearson"]}}
    result = lint((frame, keys), "redundant-pair", rules=options)
    pearson, spearman = (frame.corr(how, numeric_only=True) for how in ("pearson", "spearman"))
    for row in result.features:
        if row.kind == "number":
            assert row.pearson == pytest.approx(pearson.loc[row.name, "y"], abs=1e-9)
            assert row.spearman == pytest.approx(spearman.loc[row.name, "y"], abs=2e-3)
    pairs = result.findings[0].evidence["pairs"]
    assert len(pairs) == 3
    for pair in pairs:
        assert pair["value"] == pytest.approx(pearson.loc[tuple(pair["features"])], abs=1e-4)


def test_mutual_information_matches_scikit_learn_less_its_bias():
    table = Table(4000)
    frame, keys = table.case(table.event(), {"id": [f"x{i}" for i in range(4000)]}, split=NO_SPLIT)
    rows = {row.name: row for row in lint((frame, keys), "no-signal").features}
    plain = reference.mutual_info_score(frame["plan"], frame["y"])
    assert rows["plan"].mutual_information == pytest.approx(plain - 2 / (2 * 4000))
    assert rows["id"].mutual_information == 0


def test_importance_and_shap_match_a_linear_truth():
    table = Table(4000)
    x = table.normal()
    model = {"class": "sklearn.linear_model.Ridge"}
    y = 2 * x + table.normal()
    result = lint(table.case(y, {"a": x}, model=model), "no-signal")
    row, score = result.features[0], result.scores.configured
    assert score.low < 4 / 5 < score.high
    assert row.permutation.low < 2 * 4 / 5 < row.permutation.high  # twice the variance it explains
    assert row.shap == pytest.approx(2 * np.sqrt(2 / np.pi), rel=0.1)
    assert row.selection_frequency == 1


@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("roc_auc", reference.roc_auc_score),
        ("neg_log_loss", lambda *parts, **weights: -reference.log_loss(*parts, **weights)),
        ("average_precision", reference.average_precision_score),
        ("r2", reference.r2_score),
    ],
)
def test_a_score_matches_scikit_learn_and_its_error_matches_the_bootstrap(name, function):
    rng = np.random.default_rng(0)
    predicted, weight = rng.uniform(0.05, 0.95, 600).round(2), rng.uniform(0.5, 2, 600)
    y = predicted + rng.normal(0, 0.3, 600) if name == "r2" else rng.binomial(1, predicted)
    metric = Metric.of(name, Regression("y") if name == "r2" else Binary("y", ("0", "1")))
    rows = Dependence.none(600)
    found = Statistic.of(*metric.score(y, predicted, weight / weight.sum(), rows), rows)
    assert found.mean == pytest.approx(function(y, predicted, sample_weight=weight))
    draws = rng.integers(600, size=(200, 600))
    spread = np.std([function(y[i], predicted[i], sample_weight=weight[i]) for i in draws])
    assert found.error == pytest.approx(spread, rel=0.35 if name == "average_precision" else 0.15)


@pytest.mark.parametrize("by", ["time", "group"])
def test_a_drifting_base_rate_does_not_pass_for_skill(by):
    table = Table(3000)
    key = np.arange(3000) // 100
    y = table.rng.random(3000) < 0.05 + key / 33
    case = table.case(y, {"key": key}, split={"method": by}, **{by: "key"})
    score = lint(case, "no-signal").scores.configured
    assert score.mean == pytest.approx(0.5, abs=0.04)


def test_a_target_of_pure_noise_gives_no_finding():
    for seed in range(8):
        table = Table(600, seed)
        result = lint(table.case(table.chance(0.3) if seed % 2 else table.normal()))
        assert [f.rule for f in result.findings] == ["no-signal"]


@pytest.mark.parametrize(("name", "words"), [("roc_auk", "`roc_auc`"), ("accuracy", "regression")])
def test_a_wrong_metric_is_refused(name, words):
    table = Table(100)
    with pytest.raises(InputError, match=words):
        lint(table.case(table.amount(), metric=name))
