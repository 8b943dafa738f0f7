"""`featlint check --fix`."""

from pathlib import Path

import joblib
import numpy as np
from planted import Table
from sklearn.linear_model import LogisticRegression

from featlint.config.load import load

CONFIG = Path("featlint.yaml")
HEAD = "data: data.csv  # the export\ntarget: y\nsplit: {method: random}\n"


def save(y, columns, more):
    Table().case(y, columns)[0].to_csv("data.csv", index=False)
    CONFIG.write_text(HEAD + more)


def test_defects_are_fixed_and_shown_and_a_second_run_changes_nothing(configure, cli):
    configure("spend, cents, tenure, payout", more="# the end")
    answer = cli("check", "--fix")
    assert len(load(CONFIG).settings.features) == 2 and "# the end" in CONFIG.read_text()
    assert "- payout  (likely-leak)" in answer.stderr and "(redundant-pair)" in answer.stderr
    assert (answer.exit_code, "likely-leak:" in answer.stdout) == (0, False)
    before = CONFIG.read_bytes()
    assert "No finding has a fix" in cli("check", "--fix").stderr
    assert CONFIG.read_bytes() == before


def test_what_takes_judgement_is_left(cli):
    table = Table()
    a, b = table.normal(), table.normal()
    save(a + b, {"a": a, "b": b, "zero": 0}, "")
    assert cli("check", "--fix").exit_code == 1
    assert {"a", "b", "zero"} & set(load(CONFIG).settings.features) == {"a", "b"}


def test_only_a_confirmed_column_is_restored(cli):
    y, more = Table().amount(), "features: [age]\n"
    save(y, {}, more + "available: [{features: [visits], reason: on the form, by: board}]\n")
    assert "+ visits  (lost-signal)" in cli("check", "--fix").stderr
    assert load(CONFIG).settings.features == ["age", "visits"]


def test_twins_stay_until_a_refit_has_compared_them(configure, cli):
    configure("spend, cents, tenure, payout", more="unavailable: [payout]")
    cli("check", "--fix", "--static")
    assert load(CONFIG).settings.features == ["spend", "cents", "tenure"]


def test_a_saved_model_and_a_bare_table_are_refused(cli):
    table = Table()
    y = table.event()
    save(y, {"zero": 0}, "model: {path: model.joblib}\n")
    x = table.frame[["age"]].assign(zero=np.zeros(table.rows))
    joblib.dump(LogisticRegression().fit(x, y), "model.joblib")
    before = CONFIG.read_bytes()
    for words, cause in (
        (["--trust-code"], "Train it again"),
        (["data.csv", "--target", "y"], "init"),
    ):
        answer = cli("check", "--fix", *words)
        assert (answer.exit_code, cause in answer.stderr) == (2, True)
    assert CONFIG.read_bytes() == before
