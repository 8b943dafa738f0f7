"""Ways in which an inflated score could reach sign-off without a false statement."""

from pathlib import Path

import joblib
import numpy as np
import pytest
from planted import Table
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.model_selection import train_test_split

from featlint.commands.signoff import assess
from featlint.config.load import load
from featlint.engine.options import RunOptions
from featlint.output.formats import render

HEAD = "data: data.csv\ntarget: y\nsplit: {method: random}\n"
KNOWN = "available: [{features: ['*'], reason: on the form, by: board}]\n"
NUMBERS = ["age", "visits", "idle"]


def signed(frame, more):
    frame.to_csv("data.csv", index=False)
    Path("featlint.yaml").write_text(HEAD + more)
    return assess(load(Path("featlint.yaml")), RunOptions(trust_code=True, cache=False))


@pytest.fixture
def frame(folder):
    table = Table(3000)
    return table.case(table.event())[0]


@pytest.mark.parametrize("library", ["sklearn", "xgboost"])  # the second cannot be refitted
@pytest.mark.parametrize(("seed", "passes"), [(0, True), (42, False), (None, False)])
def test_a_model_that_saw_test_rows_is_asked_about(frame, library, seed, passes):
    rows = frame if seed is None else train_test_split(frame, test_size=0.2, random_state=seed)[0]
    if library == "sklearn":
        model = GradientBoostingClassifier(subsample=0.8, random_state=1)
        joblib.dump(model.fit(rows[NUMBERS], rows["y"]), name := "model.joblib")
    else:
        model = pytest.importorskip("xgboost").XGBClassifier(n_estimators=20, max_depth=4, n_jobs=1)
        model.fit(rows[NUMBERS], rows["y"]).save_model(name := "model.json")
    result = signed(frame, f"{KNOWN}model: {{path: {name}}}\n")
    said = [each.question for each in result.findings] + result.blockers
    assert (result.passed, "fitted on test rows" in " ".join(said)) == (passes, not passes)


def test_that_an_encoding_is_known_in_time_does_not_clear_it(frame):
    shop = np.random.default_rng(0).integers(600, size=len(frame))
    frame = frame.assign(shop=[f"s{each}" for each in shop])
    frame["rate"] = frame.groupby("shop")["y"].transform("mean")
    more = "features: [age, visits, plan, rate]\n" + KNOWN.replace("'*'", "'*', rate")
    assert [
        b for b in signed(frame, more).blockers if "`target-in-feature` question on `rate`" in b
    ]
    waiver = (
        "{rule: likely-leak, features: [rate], reason: of last year, by: me, expires: 2999-01-01}"
    )
    assert signed(frame, f"{more}waivers: [{waiver}]").passed


def test_a_pasted_statement_needs_its_reason_and_name(frame):
    (advice,) = (each.advice for each in signed(frame, "").findings if each.question)
    line = advice.partition("config: `")[2].rstrip("`")
    assert "still says" in signed(frame, line).blockers[0]
    assert signed(frame, line.replace("HOW YOU KNOW", "on the form").replace("WHO", "me")).passed


def test_a_test_score_from_few_cases_is_marked(frame):
    rare = frame.assign(y=frame["y"].where(frame.index % 8 == 0, 0))
    result = signed(rare, KNOWN)
    cases = train_test_split(rare, test_size=0.2, random_state=0)[1]["y"].sum()
    assert f"rests on {cases} cases" in render([result], "text")


def test_tuning_a_saved_model_on_the_test_rows_is_a_question(frame, cli):
    Path("train.py").write_text(
        "a, b, ya, yb = train_test_split(X, y)\n"
        "model = XGBClassifier(early_stopping_rounds=5).fit(a, ya, eval_set=[(b, yb)])\n"
        "print(model.score(b, yb))\n"
    )
    for model, asked in (("", False), ("model: {path: model.json}", True)):
        Path("featlint.yaml").write_text(f"{HEAD}code: [train.py]\n{model}")
        said = cli("check", "--static").stdout
        assert ("tuning-on-test:" in said, "1 question open" in said) == (True, asked)


def test_select_does_not_choose_without_the_replay(frame, cli):
    build = "build: {function: 'f.py:build', key: [age], sources: {raw: {data: data.csv}}}"
    Path("featlint.yaml").write_text(HEAD + build)
    answer = cli("select", "--write")
    assert (answer.exit_code, "needs `--trust-code`" in answer.stderr) == (2, True)
