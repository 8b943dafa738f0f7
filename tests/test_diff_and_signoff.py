import hashlib
import json
from pathlib import Path

import pytest
import skops.io
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

from featlint.commands.signoff import assess
from featlint.config.load import load
from featlint.core.errors import InputError
from featlint.engine.options import RunOptions
from featlint.output import report

CUT = """\
import pandas as pd
from sklearn.model_selection import train_test_split

table = pd.read_csv("data.csv")
r = table.corr()["y"].abs()
parts = train_test_split(table[r[r > 0.1].index], table["y"])
"""


@pytest.fixture
def commit(git):
    return lambda: (git("add", "."), git("commit", "-m", "first"))


@pytest.fixture
def change(cli):
    return lambda *more: json.loads(cli("diff", "HEAD", *more, "--format", "json").stdout)["change"]


def rules(findings):
    return {finding["rule"] for finding in findings}


def test_diff_gives_features_findings_and_a_paired_score(cli, configure, commit, change):
    configure("spend, tenure, payout")
    commit()
    configure("spend, cents, tenure", "unavailable: [payout]")
    found = change()
    assert (found["added"], found["removed"]) == (["cents"], ["payout"])
    assert "redundant-pair" in rules(found["new"])
    assert rules(found["resolved"]) == {"likely-leak"}
    assert found["score"]["high"] < 0
    assert "payout" in cli("diff", "HEAD", "--format", "markdown", "--select", "no-signal").stdout


def test_diff_reads_the_old_list_and_the_old_code(configure, commit, change):
    Path("model").mkdir()
    Path("model/featlint.yaml").write_text(
        "data: ../data.csv\ntarget: y\nsplit: {method: random}\n"
        "features: {from: list.txt}\ncode: ['../*.py']"
    )
    Path("model/list.txt").write_text("spend\nretired\n")
    Path("train.py").write_text(CUT)
    commit()
    Path("model/list.txt").write_text("spend\ntenure\n")
    Path("train.py").write_text("")
    found = change("model", "--select", "selection-before-split")
    assert (found["added"], found["removed"]) == (["tenure"], ["retired"])
    assert [each["location"]["path"] for each in found["resolved"]] == ["train.py"]
    assert found["score"]["low"] > 0
    assert "`retired`" in found["note"]


def test_diff_with_a_new_config_or_no_such_commit(cli, configure, commit, change):
    commit()
    configure()
    found = change("--select", "likely-leak")
    assert (found["added"], found["score"]) == (["spend", "tenure"], None)
    for name in ("nowhere", "--output=made"):
        answer = cli("diff", "--", name)
        assert (answer.exit_code, "no commit" in answer.stderr) == (2, True)


def waiver(rule, feature, year):
    keys = f"rule: {rule}, features: [{feature}], reason: known, by: board, expires: {year}-01-01"
    return f"waivers: [{{{keys}}}]"


KNOWN = "available: [{features: ['*'], reason: in the billing system, by: finance}]\n"


def gate():
    return assess(load(Path("featlint.yaml")), RunOptions())


def test_signoff_writes_a_bundle_that_agrees_with_its_exit_code(cli, configure):
    try:
        report.check(Path("report.pdf"))
    except InputError:
        pytest.skip("needs Pango")
    configure(more=KNOWN + waiver("likely-leak", "spend", 2001))
    assert cli("signoff").exit_code == 1
    result = json.loads(Path("signoff/result.json").read_bytes())
    assert result["verdict"] == "fail"
    assert ["expired" in blocker for blocker in result["blockers"]] == [True]
    sums = dict(line.split()[::-1] for line in Path("signoff/SHA256SUMS").read_text().splitlines())
    assert sums == {
        name: hashlib.sha256(Path("signoff", name).read_bytes()).hexdigest()
        for name in ("report.pdf", "report.html", "result.json")
    }


def test_a_clean_model_passes_until_its_lock_is_out_of_date(cli, configure, churn):
    configure(more=KNOWN)
    cli("lock")
    result = gate()
    assert (result.verdict, result.blockers) == ("pass", [])
    assert 0.6 < result.scores.test.mean < 0.95
    assert [each.status for each in result.rules if each.rule == "stale-evidence"] == ["passed"]
    assert "stale-evidence" not in [each.rule for each in result.skipped]
    churn[1:].to_csv("data.csv", index=False)
    result = gate()
    assert (result.verdict, "the data changed" in result.blockers[0]) == ("fail", True)


def test_neither_a_baseline_nor_off_excuses_an_error(cli, configure):
    configure("spend, payout")
    Path("old.json").write_text(cli("check", "--format", "json").stdout)
    configure("spend, payout", KNOWN + "baseline: old.json\nrules: {likely-leak: off}")
    assert gate().blockers == ["The `likely-leak` error on `payout` is open."]


def test_a_question_blocks_until_a_waiver_answers_it(configure, churn):
    churn.assign(y=churn["spend"] + churn["tenure"] / 6).drop(
        columns=["tenure", "cents", "payout"]
    ).to_csv("data.csv", index=False)
    configure("spend", KNOWN)
    assert ["dominant-feature" in blocker for blocker in gate().blockers] == [True]
    configure("spend", waiver("dominant-feature", "spend", 2999))
    assert gate().passed


def fitted(churn, columns, rows):
    forest = RandomForestClassifier(30, random_state=0).fit(
        churn.loc[rows, columns], churn["y"][rows]
    )
    skops.io.dump(forest, "model.skops")
    return "model: {path: model.skops}"


def test_a_model_fitted_on_the_test_rows_is_not_signed(configure, churn):
    training = train_test_split(churn.index, test_size=0.2, random_state=0)[0]
    configure("spend, tenure", KNOWN + fitted(churn, ["spend", "tenure"], training))
    assert gate().passed
    configure("spend, tenure", KNOWN + fitted(churn, ["spend", "tenure"], churn.index))
    assert ["fitted on test rows" in blocker for blocker in gate().blockers] == [True]


def test_a_leak_stays_in_a_fitted_model_when_it_leaves_the_list(configure, churn):
    model = fitted(churn, ["spend", "payout"], churn.index)
    configure("spend", model)
    with pytest.raises(InputError, match="uses `payout`"):
        gate()
    configure("spend", f"{model}\nunavailable: [payout]")
    assert "The `unavailable-feature` error on `payout` is open." in gate().blockers


def test_too_little_data_is_incomplete(configure, churn):
    churn[:20].to_csv("data.csv", index=False)
    configure()
    result = gate()
    assert result.exit_code == 2
    assert any("could not run" in blocker for blocker in result.blockers)


def test_sign_off_waits_until_the_timing_is_confirmed(configure):
    configure(more="rules: {unconfirmed-timing: off}")
    assert ["unconfirmed-timing" in blocker for blocker in gate().blockers] == [True]


def test_what_the_config_loosened_is_on_page_one(configure):
    configure(more=KNOWN + "rules: {holdout-overlap: {share: 1}, likely-leak: warning}")
    result = gate()
    assert [("holdout-overlap" in e, "likely-leak" in e) for e in sorted(result.loosened)] == [
        (True, False),
        (False, True),
    ]
    assert "holdout-overlap" in report.html(result).partition('id="findings"')[0]


@pytest.mark.parametrize("name", ["report.pdf", "result.json", "SHA256SUMS"])
def test_sign_off_replaces_only_its_own_bundle(cli, configure, monkeypatch, name):
    monkeypatch.setattr(report, "check", lambda *_: None)
    monkeypatch.setattr(report, "pdf", lambda *_: b"%PDF")
    configure(more=KNOWN)
    assert [cli("signoff").exit_code for _ in range(2)] == [0, 0]
    Path("signoff", name).write_text("signed by hand")
    assert cli("signoff").exit_code == 2
    assert Path("signoff", name).read_text() == "signed by hand"
