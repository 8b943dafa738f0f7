"""The split, and what was allowed to see it."""

import json

import numpy as np
import pandas as pd
import pytest
from planted import Table, lint, named, only

from featlint.commands.signoff import assess
from featlint.config.load import load
from featlint.engine.options import RunOptions


@pytest.fixture
def table():
    return Table()


@pytest.mark.parametrize(
    ("split", "severities"),
    [
        ({"method": "none"}, ["error"]),
        ({"method": "cv"}, ["warning"]),
        ({"method": "random", "test_size": 0.005}, ["error"]),
        ({"method": "random"}, []),
    ],
)
def test_missing_holdout(table, split, severities):
    findings = lint(table.case(table.event(), split=split), "missing-holdout").findings
    assert [finding.severity for finding in findings] == severities


def test_oversampling_is_an_overlap_even_under_new_identifiers(table):
    frame, keys = table.case(table.event())
    grown = pd.concat([frame, frame[frame["y"] == 1]], ignore_index=True)
    grown["id"] = grown.index
    assert only((grown, keys), "holdout-overlap").evidence["shared"] > 100
    assert named((frame, keys), "holdout-overlap") == []


def test_many_copies_of_few_columns_are_an_overlap(table):
    frame, keys = table.case(table.event())
    assert named((pd.concat([frame[["age", "idle", "y"]][:200]] * 12), keys), "holdout-overlap")


def test_rows_that_repeat_by_chance_are_no_overlap(table):
    frame, keys = table.case(table.event())
    assert named((frame[["visits", "plan", "colour", "y"]], keys), "holdout-overlap") == []


@pytest.mark.parametrize(("method", "fires"), [("random", 1), ("group", 0), ("time", 0)])
def test_shared_groups(table, method, fires):
    columns = {"who": table.rng.integers(200, size=table.rows), "day": table.days()}
    case = table.case(table.event(), columns, group="who", time="day", split={"method": method})
    assert len(named(case, "holdout-overlap")) == fires
    assert len(named(case, "future-in-training")) == (method != "time")


def test_a_shift_names_its_column(table):
    keys = {"time": "day", "split": {"method": "time"}}
    for drift, expected in ((5, [{"a"}]), (0, [])):
        columns = {"day": table.days(), "a": np.linspace(0, drift, table.rows) + table.normal()}
        assert named(table.case(table.event(), columns, **keys), "holdout-shift") == expected


@pytest.mark.parametrize(
    ("rule", "fault"),
    [
        ("selection-before-split", {"fitted_on": "all"}),
        ("importance-on-train", {"scored_on": "train"}),
    ],
)
def test_a_declared_step(table, rule, fault):
    for step, count in ((fault, 1), ({}, 0)):
        case = table.case(table.event(), features=["age"], selection={"method": "shap", **step})
        assert len(named(case, rule)) == count


@pytest.mark.parametrize(("leaks", "asked"), [(True, [["a"]]), (False, [])])
def test_a_leak_in_the_test_rows_alone_blocks_sign_off(table, folder, leaks, asked):
    y, late = table.event(), np.arange(table.rows) >= 1200
    a = np.where(late & leaks, 4 * y, y) + table.normal()
    table.case(y, {"a": a, "day": table.days()})[0].to_parquet("data.parquet")
    keys = {"data": "data.parquet", "target": "y", "time": "day", "split": {"method": "time"}}
    (path := folder / "featlint.yaml").write_text(json.dumps(keys))
    result = assess(load(path), RunOptions())
    assert [f.features for f in result.findings if f.rule == "holdout-too-easy"] == asked
    assert any("holdout-too-easy" in blocker for blocker in result.blockers) == leaks
