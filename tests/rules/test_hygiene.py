"""Columns that should not be features, and waivers."""

import json
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from planted import Table, lint, named


def test_constants_and_identifiers():
    table = Table()
    index = np.arange(table.rows)
    columns = {
        "same": 7,
        "empty": np.nan,
        "almost": index < 3,
        "rare": index < 40,
        "serial": table.rng.permutation(index),
        "text": [f"note {i * 7919 % 10007}" for i in index],
        "salary": table.rng.integers(10**4, 10**7, table.rows),
    }
    case = table.case(table.event(), columns)
    assert named(case, "constant-feature") == [{"same", "empty", "almost"}]
    assert sorted(map(sorted, named(case, "identifier-feature"))) == [["serial"], ["text"]]


@pytest.mark.parametrize("task", ["event", "amount"])
def test_a_rare_flag_that_predicts_is_not_dropped(task):
    table = Table()
    flags = {"alarm": np.arange(table.rows) < 7, "unrelated": np.arange(table.rows) % 250 == 99}
    y = getattr(table, task)(20 * flags["alarm"] - 2)
    result = lint(table.case(y, flags))
    assert [f.features for f in result.findings if f.rule == "constant-feature"] == [["unrelated"]]
    assert "alarm" in result.recommended


def test_an_unavailable_feature_is_one_finding_even_if_it_leaks():
    table = Table()
    y = table.event()
    case = table.case(y, {"end_a": y}, unavailable=["end_*"])
    assert lint(case).passed
    findings = lint(case, features=[*table.frame, "end_a"]).findings
    assert [f.rule for f in findings if "end_a" in f.features] == ["unavailable-feature"]


def waived(cli, configure, features, days):
    expires = date.today() + timedelta(days)
    waiver = (
        f"{{rule: likely-leak, features: [payout], reason: known, by: risk, expires: {expires}}}"
    )
    configure(features, f"waivers: [{waiver}]")
    result = json.loads(cli("check", "--format", "json").stdout)
    return result, {f["rule"] for f in result["findings"] if f["severity"] != "info"}


def test_a_waiver_excuses_until_it_expires(cli, configure):
    result, rules = waived(cli, configure, "spend, tenure, payout", 0)
    assert (rules, result["waived"][0]["by"]) == (set(), "risk")
    assert "payout" in result["recommended"]
    assert waived(cli, configure, "spend, tenure, payout", -1)[1] == {"likely-leak", "stale-waiver"}


def test_a_waiver_that_matches_nothing_is_stale(cli, configure):
    assert "stale-waiver" in waived(cli, configure, "spend, tenure", 30)[1]


def test_a_column_that_the_lock_lacks_is_stale(cli, configure, git):
    configure()
    cli("lock")
    Path("data.csv").unlink()
    assert "warning stale-evidence" not in cli("hook", "featlint.yaml").stdout
    configure("spend, newcomer")
    assert "stale-evidence" in cli("hook", "featlint.yaml").stdout


def test_few_rows_and_no_skill_are_said():
    small, large = Table(150), Table(1500)
    result = lint(small.case(small.chance(0.5).astype(int)), "no-signal")
    assert "With 120 training rows" in result.findings[0].message
    assert "no skill" in " ".join(result.notes)
    result = lint(large.case(large.event()), "no-signal")
    assert "small" not in result.findings[0].message and "no skill" not in " ".join(result.notes)
