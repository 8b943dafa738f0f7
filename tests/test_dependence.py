"""Rows that are not independent: in folds, intervals and tests."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint
from scipy import signal, stats

from featlint.config.load import from_keys
from featlint.engine.options import RunOptions
from featlint.engine.run import measuring
from featlint.stats.contingency import g_test
from featlint.stats.dependence import Dependence
from featlint.stats.inference import Statistic

ROWS = 1200


def alike(kind, rng):
    """Standard normal values, and the key that makes them dependent."""
    if kind == "time":
        noise = signal.lfilter([0.19**0.5], [1, -0.9], rng.normal(size=2 * ROWS))
        return noise[ROWS:], np.arange(ROWS)
    key = np.arange(ROWS) // 30
    shared = rng.normal(size=40)[key] if kind == "groups" else rng.normal(size=ROWS)
    return (shared + rng.normal(size=ROWS)) / 2**0.5, key if kind == "groups" else np.arange(ROWS)


@pytest.mark.parametrize("kind", ["none", "groups", "time"])
def test_the_interval_of_a_mean_covers(kind):
    rng, covered = np.random.default_rng(0), []
    for _ in range(600):
        values, key = alike(kind, rng)
        mean = Statistic.of(values.mean(), (values - values.mean()) / ROWS, Dependence(kind, key))
        covered.append(mean.estimate.low < 0 < mean.estimate.high)
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("kind", ["none", "groups", "time"])
def test_unrelated_columns_pass_the_g_test_at_its_rate(kind):
    rng, p = np.random.default_rng(1), []
    role = {"groups": {"group": "key"}, "time": {"time": "key"}, "none": {"exclude": ["key"]}}
    for _ in range(12):
        y, key = alike(kind, rng)
        ranks = [stats.norm.cdf(alike(kind, rng)[0]) for _ in range(25)]
        columns = {f"c{j}": (50 * each).astype(int).astype(str) for j, each in enumerate(ranks)}
        config = from_keys({"target": "y", "categorical": list(columns), **role[kind]})
        frame = pd.DataFrame(columns).assign(y=y, key=key)
        with measuring(config, RunOptions(cache=False), frame) as evidence:
            p += [each.p for each in evidence.study.relevance]
    assert 0.01 < np.mean(np.array(p) < 0.05) < 0.09


def test_the_g_test_of_a_full_table_is_scipys():
    table = np.random.default_rng(0).poisson(100, (5, 3))
    expected = stats.chi2_contingency(table, lambda_="log-likelihood")
    assert g_test(table)[1] == pytest.approx(expected.pvalue)


def width(score):
    return score.high - score.low


@pytest.mark.parametrize(("kind", "role"), [("groups", "group"), ("time", "time")])
def test_errors_that_rows_share_widen_every_interval(kind, role, cli):
    widths = []
    for dependent in (False, True):
        rng = np.random.default_rng(0)
        (noise, key), x = alike(kind, rng), rng.normal(size=ROWS)
        noise = noise if dependent else rng.permutation(noise)
        pd.DataFrame({"x": x, "key": key, "y": x + noise}).to_csv("data.csv", index=False)
        keys = {role: "key", "split": {"method": role}, "metric": "neg_mean_squared_error"}
        Path("featlint.yaml").write_text(json.dumps({"data": "data.csv", "target": "y", **keys}))
        scores = json.loads(cli("signoff", "--format", "json").stdout)["scores"]
        widths.append([scores[key]["high"] - scores[key]["low"] for key in ("configured", "test")])
    assert (np.divide(widths[1], widths[0]) > 1.4).all()


def test_one_test_group_borrows_its_width_from_the_training_groups(cli):
    table = Table()
    frame, _ = table.case(table.event(), {"site": table.rng.integers(5, size=table.rows)})
    frame.to_csv("data.csv", index=False)
    Path("featlint.yaml").write_text(
        "{data: data.csv, target: y, group: site, split: {method: group}}"
    )
    scores = json.loads(cli("signoff", "--format", "json").stdout)["scores"]
    test, folds = (scores[key]["high"] - scores[key]["low"] for key in ("test", "configured"))
    assert test > folds > 0


@pytest.mark.parametrize("metric", ["average_precision", "f1", "neg_brier_score"])
def test_sorting_by_the_target_leaves_an_interval_as_wide(metric):
    table = Table(3000)
    frame, keys = table.case(table.event(-1.5), metric=metric)
    plain, ordered = (lint((f, keys), "no-signal").scores for f in (frame, frame.sort_values("y")))
    assert width(ordered.configured) == pytest.approx(width(plain.configured), rel=0.45)


def test_time_folds_never_train_on_the_future():
    """A straight climb is easy to fill in, and trees cannot carry it on."""
    table = Table()
    clock = np.arange(table.rows)
    keys = {"time": "day", "split": {"method": "time"}, "metric": "neg_mean_absolute_error"}
    frame, keys = table.case(clock + table.normal(), {"day": clock}, features=["day"], **keys)
    with measuring(from_keys({"target": "y", **keys}), RunOptions(cache=False), frame) as evidence:
        study = evidence.study
        for fitted, held in zip(study.folds.fitted, study.folds.held, strict=True):
            assert study.rows.time[fitted].max() < held.time.min()
        assert evidence.score(["day"]).mean < -90
