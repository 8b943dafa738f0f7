"""Checks that hold for every rule, and for the engine that runs them."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from planted import Table, lint

from featlint.engine import registry

SECTIONS = ["Why it matters:", "How it is measured:", "When it is wrong:", "What to do:"]


@pytest.mark.parametrize("rule", registry.rules().values(), ids=lambda rule: rule.name)
def test_a_rule_is_documented_and_tested(rule):
    assert rule.summary.endswith(".")
    assert all(section in rule.doc for section in SECTIONS)
    tests = (path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert any(f'"{rule.name}"' in text for text in tests)


def troubled(seed=0):
    """A leak, twins, a constant, an identifier, a sum and a curve that was cut."""
    table = Table(1200, seed)
    bend = table.rng.uniform(-1.7, 1.7, table.rows).round(3)
    y, age = table.event(1.5 * (bend**2 - 1)), table.frame["age"]
    columns = {
        "refund": np.where((y == 1) & table.chance(0.6), table.normal().round(2), np.nan),
        "months": (12 * age + table.normal(9)).round(),
        "one": 1,
        "serial": table.rng.permutation(table.rows),
        "bend": bend,
    }
    features = [name for name in [*table.frame, *columns] if name != "bend"]
    cut = {"method": "correlation", "threshold": 0.1}
    return table.case(y, columns, features=features, selection=cut)


def said(result, rename=str):
    return sorted(
        (f.rule, f.severity, *(sorted(map(rename, part)) for part in (f.features, f.remove)))
        for f in result.findings
        if f.rule != "unconfirmed-timing"  # it asks about neighbours and namesakes on purpose
    )


@pytest.fixture(scope="module", params=[0, 1])
def before(request):
    case = troubled(request.param)
    result = lint(case)
    rules = {finding.rule for finding in result.findings}
    assert rules >= {"likely-leak", "redundant-pair", "correlation-cut", "identifier-feature"}
    return *case, result


def test_column_order_and_names_change_nothing(before):
    frame, keys, result = before
    order = list(np.random.default_rng(3).permutation(frame.columns))
    names = {old: old if old == "y" else f"c [{i}]" for i, old in enumerate(order)}
    renamed = frame[order].rename(columns=names)
    after = lint((renamed, keys | {"features": [names[n] for n in keys["features"]][::-1]}))
    assert said(after) == said(result, names.get)
    assert after.scores == result.scores


def test_storage_types_and_label_spelling_change_nothing(before):
    frame, keys, result = before
    other = frame.convert_dtypes().assign(
        y=np.where(frame["y"], "left", "stayed"),
        plan=pd.Categorical(frame["plan"].map({"basic": "z", "plus": "a", "pro": "m"})),
        visits=frame["visits"].astype("float32"),
    )
    after = lint((other, keys))
    assert said(after) == said(result)
    assert after.scores.configured.mean == pytest.approx(result.scores.configured.mean)


def test_job_count_changes_nothing_and_the_input_is_left_alone(before):
    frame, keys, result = before
    copy = frame.copy()
    for jobs in (1, 3):
        after = lint((frame, keys), jobs=jobs)
        assert msgspec.json.encode(after.findings) == msgspec.json.encode(result.findings)
        assert after.features == result.features
    pd.testing.assert_frame_equal(frame, copy)


def test_scrambling_the_test_rows_targets_changes_no_advice(before):
    frame, keys, _ = before
    frame = frame.assign(part=np.where(np.arange(len(frame)) % 5, "train", "test"))
    keys = keys | {"split": {"method": "column", "column": "part"}}
    scrambled, test = frame.copy(), frame["part"] == "test"
    scrambled.loc[test, "y"] = np.random.default_rng(0).integers(2, size=test.sum())
    first, second = (lint((each, keys)) for each in (frame, scrambled))
    assert msgspec.json.encode(first.findings) == msgspec.json.encode(second.findings)
    assert (first.recommended, first.scores) == (second.recommended, second.scores)


def test_hash_seed_changes_nothing(folder):
    frame, keys = troubled()
    frame.to_parquet("data.parquet")
    Path("featlint.yaml").write_text(json.dumps({"data": "data.parquet", "target": "y", **keys}))
    command = [sys.executable, "-m", "featlint", "check", "--format", "json", "--no-cache"]
    first, second = (
        subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert json.loads(first.stdout)["verdict"] == "fail"
    assert first.stdout == second.stdout


def test_following_the_advice_gives_a_pass(before):
    frame, keys, result = before
    assert "bend" in result.recommended
    after = lint((frame, {"split": keys["split"], "features": result.recommended}))
    assert [finding.rule for finding in after.findings if finding.severity != "info"] == []


def test_a_rule_that_crashes_does_not_stop_the_others(cli, configure, monkeypatch):
    def broken(audit, options):
        raise ZeroDivisionError("no luck")

    rules = registry.rules()
    monkeypatch.setitem(rules, "no-signal", dataclasses.replace(rules["no-signal"], check=broken))
    configure("spend, payout")
    answer = cli("check", "--format", "json")
    result = json.loads(answer.stdout)
    assert (answer.exit_code, result["verdict"]) == (2, "incomplete")
    assert "likely-leak" in [finding["rule"] for finding in result["findings"]]
    crash = {"rule": "no-signal", "status": "crashed", "reason": "ZeroDivisionError: no luck"}
    assert crash in result["skipped"]
    assert len(result["rules"]) == len(rules)


@pytest.mark.parametrize(("rows", "positives"), [(25, 10), (300, 4)])
def test_too_little_data_is_never_a_pass(rows, positives):
    result = lint(Table(rows).case(np.arange(rows) < positives))
    assert result.verdict == "incomplete"
    assert ("likely-leak", "not-assessed") in [(each.rule, each.status) for each in result.skipped]


def test_a_baseline_excuses_old_findings_only(cli, configure):
    configure("spend, cents, tenure")
    Path("old.json").write_text(cli("check", "--format", "json").stdout)
    assert cli("check", "--fail-on", "warning").exit_code == 1
    assert cli("check", "--fail-on", "warning", "--baseline", "old.json").exit_code == 0
    configure("spend, cents, tenure, payout")
    assert cli("check", "--baseline", "old.json").exit_code == 1


def test_the_config_sets_severities(cli, configure):
    configure("spend, cents, payout", "rules: {likely-leak: off, redundant-pair: error}")
    result = json.loads(cli("check", "--format", "json").stdout)
    assert [f["rule"] for f in result["findings"] if f["severity"] == "error"] == ["redundant-pair"]
    assert "likely-leak" in [each["rule"] for each in result["skipped"]]


@pytest.mark.parametrize(("needs", "static"), [("config", False), ("data", True)])
def test_a_rule_gets_what_it_needs_and_cannot_pass_on_less(needs, static, monkeypatch):
    def check(audit, options):
        return [] if static else audit.facts.leaks

    rule = dataclasses.replace(registry.rules()["no-signal"], check=check, needs=needs)
    monkeypatch.setitem(registry.rules(), "no-signal", rule)
    result = lint(Table().case(Table().event()), "no-signal", static=static)
    assert ("no-signal", "not-run") in [(each.rule, each.status) for each in result.skipped]
