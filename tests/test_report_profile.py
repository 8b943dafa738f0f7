"""What a report says of real tables: the rows, the timing, the drift and the checklist."""

import re

import numpy as np
import pytest
from planted import Table, lint
from test_report import Page

from featlint.core.proofs import Proof, Replay
from featlint.core.result import Result
from featlint.data import sample
from featlint.output import report

STATED = [{"features": ["a*", "visits"], "reason": "on the form", "by": "onboarding"}]


def shown(result, folder):
    result.save(folder / "r.html")
    return Page((folder / "r.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def later():
    """A split by time, in which `idle` moves in the test rows, and `payout` is a leak."""
    table = Table()
    y, test = table.event(), np.arange(table.rows) >= 1200
    table.frame["idle"] += 2 * test
    columns = {
        "day": table.days(),
        "payout": np.where(y & table.chance(0.7), table.normal(), np.nan),
    }
    keys = {"time": "day", "split": {"method": "time"}, "moment": "at sign-up", "available": STATED}
    return table.case(y, columns, descriptions={"age": "In <b>years</b>"}, **keys)


@pytest.fixture(scope="module")
def result(later):
    return lint(later)


def test_page_one_gives_the_means_to_judge(later, result, tmp_path):
    summary, events = shown(result, tmp_path)["summary"], later[0]["y"][:1200].sum()
    for part in (
        "The scores are a stand-in’s",
        "At sign-up.",
        f"1,200 training rows with {events} events, a base rate of {events / 12:.1f}%",
        "Confirmed features alone",
        "The feature code was not replayed",
        "No serving",
    ):
        assert part in summary
    carriers = summary.partition("What carries the score")[2].partition("Importance is")[0]
    assert re.search(r"age 0\.\d+ Confirmed by onboarding: “on the form”", carriers)
    assert re.search(r"plan 0\.\d+ Not confirmed", carriers)
    assert re.search(r"payout 0\.\d+ Suspected leak", carriers)
    assert "idle" not in carriers
    assert "Not examined: the real model (no `model`), feature code" in repr(result)


def test_the_feature_table_has_drift_and_descriptions(result, tmp_path):
    rows = {row.name: row for row in result.features}
    assert [name for name in rows if rows[name].drifted] == ["idle"]
    assert rows["age"].psi < 0.1 and rows["idle"].psi > 1
    page = shown(result, tmp_path)
    assert "age In <b>years</b> 0%" in page["features"]
    assert "a*, visits “on the form” onboarding" in page["statements"]


def test_nothing_in_the_profile_comes_from_the_test_rows_targets(later, result):
    frame, keys = later
    other = lint((frame.assign(y=frame["y"].where(frame.index < 1200, 1 - frame["y"])), keys))
    assert other.data.classes == result.data.classes
    assert (other.features, other.carriers) == (result.features, result.carriers)


def test_the_checklist_claims_only_what_was_checked():
    table = Table()
    case = table.case(table.event(), {"flat": 1.0})

    def statuses(**keys):
        return [step.status for step in lint(case, **keys).workflow]

    clean = {"exclude": ["flat"], "available": [{**STATED[0], "features": ["*"]}]}
    unseen = ["unchecked", "unchecked", "partial", "unchecked"]
    assert statuses(**clean) == ["partial", "ok", "partial", "ok", *unseen]
    assert (
        statuses(**clean, selection={"method": "manual", "fitted_on": "train"}, features=["age"])[0]
        == "ok"
    )
    assert statuses(**clean, ignore=["likely-leak"])[1] == "partial"
    assert statuses(exclude=["flat"])[1] == "question"
    waiver = {"rule": "constant-feature", "reason": "new", "by": "me", "expires": "2999-01-01"}
    assert statuses(available=clean["available"], waivers=[waiver])[1] == "waived"


def test_many_classes_are_named_beside_signed_figures_with_the_method(tmp_path):
    table = Table(900)
    y = np.select([table.frame["age"] > 47, table.frame["visits"] > 3], ["old", "busy"], "other")
    y = np.where(table.chance(0.5), table.rng.permutation(y), y)
    model = {"class": "lightgbm.LGBMClassifier", "params": {"n_estimators": 10}}
    result = lint(table.case(y), "likely-leak", model=model)
    assert next(row for row in result.features if row.name == "age").pearson_class == "old"
    page = shown(result, tmp_path)
    for part in ("age → old", "Mean SHAP value for y = old", "TreeSHAP"):
        assert part in page["overview"]
    assert "in 3 classes" in page["summary"] and "stand-in’s" not in page["summary"]


def test_serving_rows_outrank_a_statement(tmp_path):
    table = Table()
    frame, keys = table.case(table.event(), {"id": np.arange(table.rows)})
    served = frame.drop(columns="y").assign(age=frame["age"] + 9)
    served.to_csv(tmp_path / "served.csv", index=False)
    serving = {"data": str(tmp_path / "served.csv"), "key": ["id"]}
    result = lint((frame, keys), "serving-skew", serving=serving, available=STATED, exclude=["id"])
    page = shown(result, tmp_path)
    assert re.search(r"age 0\.\d+ Differs in serving", page["summary"])
    assert re.search(r"plan 0\.\d+ Confirmed by the serving rows", page["summary"])
    assert "No serving" not in page["summary"] and "1,500 serving rows" in page["summary"]
    assert "1,500 compared by key" in page["proofs"] and "Differ age" in page["proofs"]


def test_a_replay_says_what_it_did_and_could_not_do():
    replay = Replay(
        builds=9,
        probed=["Replay: 7 builds deleted later rows."],
        proofs=[Proof(feature="high", rule="look-ahead", share=0.5)],
        unjudged={"noise": "It differs between builds."},
        partial={"look-ahead": "Two builds failed."},
    )
    page = Page(report.html(Result(verdict="fail", replay=replay, notes=replay.probed)))
    for part in ("9 builds", "deleted later", "look-ahead in high", "noise. It differs", "failed"):
        assert part in page["proofs"]
    assert "deleted later" not in page["data"]


def test_events_are_counted_back_from_a_sample_that_favours_them(monkeypatch):
    monkeypatch.setattr(sample, "TRAIN_ROWS", 600)
    table = Table(4000)
    y = table.event(-4)
    keys = {"time": "day", "split": {"method": "time"}}
    data = lint(table.case(y, {"day": table.days()}, **keys), "constant-feature").data
    assert "favoured" in data.sampling
    assert data.classes["1"] == y[: data.train_rows].sum()
