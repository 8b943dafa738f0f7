import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression

import featlint

PLUGIN = Path(__file__).parents[1] / "examples" / "plugin"


def named(result):
    return {(f.rule, *sorted(f.features)) for f in result.findings}


def test_a_frame_gives_what_the_command_gives(cli, configure, churn):
    result = featlint.lint(churn, target="y")
    printed = json.loads(cli("check", "data.csv", "--target", "y", "--format", "json").stdout)
    assert named(result) == {(f["rule"], *sorted(f["features"])) for f in printed["findings"]}
    assert ("likely-leak", "payout") in named(result)
    assert not result.passed
    assert {s.rule: s.status for s in result.skipped}["missing-holdout"] == "not-applicable"
    assert "likely-leak" in repr(result)
    assert "<iframe" in result._repr_html_()


def test_polars_and_paths_agree_with_pandas(configure, churn):
    polars = pytest.importorskip("polars")
    keys = {"target": "y", "select": "likely-leak, redundant-pair"}
    expected = {("likely-leak", "payout"), ("redundant-pair", "cents", "spend")}
    for data in (churn, polars.from_pandas(churn), "data.csv", Path("data.csv")):
        assert named(featlint.lint(data, **keys)) == expected


def test_a_declared_split_is_judged(folder, churn):
    keys = {"target": "y", "features": ["spend", "tenure"], "select": ["missing-holdout"]}
    assert not featlint.lint(churn, split={"method": "none"}, **keys).passed
    assert featlint.lint(churn, split={"method": "random"}, **keys).passed


def test_a_config_and_run_options(configure, churn):
    configure("spend, cents, tenure")
    assert featlint.lint(config="featlint.yaml").passed
    assert not featlint.lint(config=".", fail_on="warning", jobs=1, cache=False).passed
    Path("data.csv").unlink()
    assert featlint.lint(config="featlint.yaml", static=True).scores is None
    assert featlint.lint(churn, config="featlint.yaml").data.rows == len(churn)


@pytest.mark.parametrize("kind", ["mapping", "unfitted", "fitted"])
def test_a_model_in_any_form(folder, churn, kind):
    features, model = ["spend", "tenure"], LogisticRegression()
    if kind == "fitted":
        model.fit(churn[features], churn.y)
    given = {"class": "sklearn.linear_model.LogisticRegression"} if kind == "mapping" else model
    before = churn.copy()
    result = featlint.lint(churn, target="y", features=features, model=given, select="no-signal")
    assert result.scores.configured.model == "refit of LogisticRegression"
    assert hasattr(model, "coef_") == (kind == "fitted")
    assert churn.equals(before)


def test_saving_never_replaces_an_input(configure, monkeypatch, folder):
    Path("list.json").write_text('["spend", "tenure"]')
    result = featlint.lint("data.csv", target="y", features={"from": "list.json"})
    result.save("out/r.json")
    result.save(Path("out/r.html"))
    assert json.loads(Path("out/r.json").read_text())["verdict"] == "pass"
    assert "tenure" in Path("out/r.html").read_text()
    monkeypatch.chdir("out")
    for path, words in (("../list.json", "is an input"), ("r.txt", "must end in")):
        with pytest.raises(featlint.InputError, match=words):
            result.save(path)
    assert (folder / "list.json").read_text() == '["spend", "tenure"]'


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "needs a value for `target`"),
        ({"target": "y", "feature": ["spend"]}, "Did you mean `features`"),
        ({"target": "y", "select": "likely-leek"}, "Did you mean `likely-leak`"),
        ({"target": "y", "fail_on": "never"}, "`fail_on` must be"),
        ({"target": "y", "jobs": 0}, "`jobs` must be"),
        ({"target": "y", "model": LogisticRegression}, "must be an estimator"),
        ({"target": "y", "config": "featlint.yaml"}, "set `target` in that file"),
    ],
)
def test_bad_keywords_are_explained(folder, churn, keys, words):
    with pytest.raises(featlint.InputError, match=words):
        featlint.lint(churn, **keys)


def test_importing_is_light():
    code = "import sys; from featlint import Finding, InputError, lint, rule; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "pyarrow", "sklearn", "jinja2"}.intersection(loaded)
    assert all(hasattr(featlint, name) for name in featlint.__all__)


def test_the_example_plugin_is_found_and_run(configure, folder):
    project = tomllib.loads((PLUGIN / "pyproject.toml").read_text())["project"]
    # What an installer leaves behind, from the example's own declaration.
    record = folder / "site" / "featlint_sparse-0.1.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {project['name']}\n")
    for group, points in project["entry-points"].items():
        lines = [f"[{group}]", *(f"{name} = {value}" for name, value in points.items())]
        (record / "entry_points.txt").write_text("\n".join(lines))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(record.parent), str(PLUGIN)])}

    def findings(more):
        configure("spend, payout", more)
        command = ["featlint", "check", "--select", "sparse-feature", "--format", "json"]
        printed = subprocess.check_output([sys.executable, "-m", *command], env=environment)
        return [(f["rule"], f["features"]) for f in json.loads(printed)["findings"]]

    assert findings("") == [("sparse-feature", ["payout"])]
    assert findings("rules: {sparse-feature: {most: 0.9}}") == []
