"""Where the user's model is spent, counted in fits and rows."""

import threading

import numpy as np
import pytest
from planted import Table, lint
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from featlint.config.load import from_keys
from featlint.config.schema import Split
from featlint.core.runner import Runner
from featlint.engine import run
from featlint.engine.options import RunOptions
from featlint.measurements.folds import cut
from featlint.models.user import cost, refit


def leaky(rows=1500):
    table = Table(rows)
    y = table.event()
    return table.case(y, {"refund": y * table.chance(0.4), "months": 12 * table.frame["age"]})


def test_each_figure_names_its_model_and_signoff_uses_the_users_for_all():
    frame, keys = leaky()
    config = from_keys({"target": "y", **keys})
    for signing, other in ((False, "reference model"), (True, "refit of LogisticRegression")):
        options = RunOptions(cache=False, signing=signing)
        result = run.lint(config, options, frame, LogisticRegression())
        assert result.scores.configured.model == "refit of LogisticRegression"
        assert result.scores.without_leaks.model == other
        assert f"({other})" in result.findings[0].cost


def test_a_kernel_model_is_fitted_on_a_stated_sample_but_for_the_test_score(monkeypatch):
    sizes, fit = [], SVC.fit
    monkeypatch.setitem(cost.MOST_ROWS, "SVC", 700)
    monkeypatch.setattr(SVC, "fit", lambda self, x, y: sizes.append(len(y)) or fit(self, x, y))
    frame, keys = leaky()
    config = from_keys({"target": "y", "features": ["age", "visits"], **keys})
    with run.measuring(config, RunOptions(cache=False), frame, SVC()) as evidence:
        evidence.score(evidence.used), evidence.tested.scores
    assert sizes == [700] * 5 + [1200]
    assert "about 700" in " ".join(evidence.model.notes)


def test_importance_on_fewer_rows_is_the_same_within_its_interval(monkeypatch):
    table = Table(8000)
    case = table.case((table.risk + table.normal() > 3).astype(int), metric="average_precision")
    whole = lint(case, "no-signal", model=LogisticRegression()).features[0]
    monkeypatch.setattr(refit, "PREDICTIONS", 5000)
    thinned = lint(case, "no-signal", model=LogisticRegression()).features[0]
    assert thinned.permutation != whole.permutation
    assert thinned.permutation.low < whole.permutation.mean < thinned.permutation.high


def test_the_number_of_cores_changes_no_figure():
    case, forest = leaky(600), RandomForestClassifier(10)
    one, many = (lint(case, model=forest, jobs=jobs) for jobs in (1, 3))
    assert (one.scores, one.features) == (many.scores, many.features)


def test_progress_counts_the_fits():
    told, (frame, keys) = [], leaky(600)
    options = RunOptions(cache=False, jobs=1, fitting=lambda *state: told.append(state))
    run.lint(from_keys({"target": "y", **keys}), options, frame, LogisticRegression())
    assert [state[1:3] for state in told] == [(done, 5) for done in range(6)]
    assert told[1][3] > 0 == told[-1][3]


def test_work_that_is_begun_runs_beside_the_caller_and_each_item_once():
    started, seen = threading.Event(), []

    def work(_, item):
        seen.append(item)
        started.set()
        return 1 / item

    finish = Runner(2).begin(work, None, [1, 2, 4], lambda _: None)
    assert started.wait(60)
    assert (finish(), np.sort(seen).tolist()) == ([1, 0.5, 0.25], [1, 2, 4])
    with pytest.raises(ZeroDivisionError):
        Runner(2).begin(work, None, [1, 0], lambda _: None)()


def test_other_folds_are_fitted_once(monkeypatch):
    sizes, fit = [], RandomForestClassifier.fit
    counted = lambda self, x, y: sizes.append(len(y)) or fit(self, x, y)  # noqa: E731
    monkeypatch.setattr(RandomForestClassifier, "fit", counted)
    table = Table()
    frame, keys = table.case(table.event())
    config = from_keys({"target": "y", "features": ["age", "visits"], **keys})
    with run.measuring(config, RunOptions(cache=False), frame, RandomForestClassifier(3)) as found:
        study = found.study
        other = cut(study.dataset, Split(method="random", seed=1), study.dependence)
        for _ in range(2):
            found.fits().gain_over_folds(other, study.varied(found.used))
    assert len(sizes) == 10  # five folds of each kind
