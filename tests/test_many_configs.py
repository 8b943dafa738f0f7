"""`extends`, and `featlint check FOLDER`."""

import json
from pathlib import Path

import pytest

from featlint.config import edit
from featlint.config.load import load
from featlint.core.errors import InputError
from featlint.sources.formats import delimited

BASE = """\
data: data.csv
target: y
split: {method: random, test_size: 0.3}
features:
  - spend
  - payout
unavailable: [cents]
rules: {redundant-pair: {threshold: 0.95}}
"""
UP = "extends: ../featlint.base.yaml\n"
LEAKS = ("--select", "likely-leak")


def put(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


@pytest.fixture
def base(folder, churn):
    churn.to_csv("data.csv", index=False)
    return put("featlint.base.yaml", BASE)


def test_keys_are_laid_over_the_base(base):
    own = "split: {seed: 4}\nunavailable: [city]\nfeatures: [tenure]\nrules: {redundant-pair: off}"
    config = load(put("a/featlint.yaml", UP + own))
    settings = config.settings
    assert (settings.data, settings.features) == ("../data.csv", ["tenure"])
    assert (settings.split.test_size, settings.split.seed) == (0.3, 4)
    assert settings.unavailable == ["cents", "city"]
    assert settings.rules == {"redundant-pair": {"threshold": 0.95, "severity": "off"}}
    keys = [("unavailable", "cents"), ("unavailable", "city"), ("split", "test_size")]
    places = ["featlint.base.yaml:7", "a/featlint.yaml:3", "featlint.base.yaml:3"]
    assert [str(config.where(*key)) for key in keys] == places
    assert load(put("a/featlint.yaml", UP + "split: {method: cv}")).settings.split.test_size == 0.2


def test_each_path_starts_at_the_file_that_gives_it(folder):
    put("shared/names.txt", "spend\n")
    put(
        "shared/top.yaml",
        "data: {sql: q.sql, connection: shop.duckdb}\nfeatures: {from: names.txt}\n"
        "serving: {data: s3://logs/a}\ncode: ['${CODE}/a.py', train.py]\n"
        "model: {factory: make.py:model}\n"
        "build: {function: f.py:build, key: [a], sources: {raw: {data: {sql: FROM 'a/b'}}}}\n",
    )
    put("featlint.base.yaml", "extends: shared/top.yaml\ntarget: y\n")
    settings = load(put("a/featlint.yaml", UP)).settings
    assert str(settings.data) == "../shared/q.sql on ../shared/shop.duckdb"
    assert (settings.features, settings.serving.data) == (["spend"], "s3://logs/a")
    assert settings.code == ["${CODE}/a.py", "../shared/train.py"]
    assert settings.model.factory == "../shared/make.py:model"
    assert settings.build.function == "../shared/f.py:build"
    assert settings.build.sources["raw"].data.sql == "FROM 'a/b'"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "tiem: t", "featlint.base.yaml:9: The config has no key `tiem`"),
        (BASE + "extends: a/featlint.yaml", "featlint.base.yaml:9: `extends` leads back"),
        (BASE + "extends: gone.yaml", "featlint.base.yaml:9: Cannot read gone.yaml"),
        (BASE + "extends: [a, b]", "featlint.base.yaml:9: `extends` must be a single value"),
        (BASE + "build: {command: make}", "featlint.base.yaml:9: A command runs in its config's"),
    ],
)
def test_an_error_points_into_the_base(base, text, message):
    base.write_text(text)
    with pytest.raises(InputError, match=message):
        load(put("a/featlint.yaml", UP))


def test_edits_leave_the_base_alone(base):
    path = put("a/featlint.yaml", UP)
    edit.write_features(load(path), ["spend"])
    edit.append(load(path), "unavailable", ["payout"])
    edit.write_features(load(path), ["spend", "tenure"])
    settings = load(path).settings
    assert (settings.features, settings.unavailable) == (["spend", "tenure"], ["cents", "payout"])
    assert base.read_text() == BASE


def test_select_writes_to_the_config_itself(cli, base):
    path = put("a/featlint.yaml", UP)
    assert cli("select", path, "--write").exit_code == 0
    assert "payout" not in load(path).settings.features
    assert base.read_text() == BASE


def test_a_folder_ends_with_a_line_for_each_config(cli, base, monkeypatch):
    put("a/featlint.yaml", UP)
    put("b/featlint.small.yaml", UP + "features: [spend, tenure]")
    put("c/featlint.yaml", UP + "target: [y]")
    put("d/featlint.yaml", UP + "data: gone.csv")
    put(".github/featlint.yaml", "on: push")
    put("env/pyvenv.cfg", ""), put("env/lib/featlint.yaml", BASE)
    alone = json.loads(cli("check", "a", "--no-cache", "--format", "json").stdout)
    parsed, real = [], delimited.read
    monkeypatch.setattr(delimited, "read", lambda *given: parsed.append(1) or real(*given))
    done = cli("check", ".", *LEAKS)
    assert (done.exit_code, len(parsed)) == (2, 1)
    assert "featlint.base.yaml:6: error likely-leak" in done.stdout
    assert [line.split(": ")[:2] for line in done.stdout.splitlines()[-5:]] == [
        ["1 of 4 configs pass"],
        ["a/featlint.yaml", "fail"],
        ["b/featlint.small.yaml", "pass"],
        ["c/featlint.yaml", "error"],
        ["d/featlint.yaml", "error"],
    ]
    assert "c/featlint.yaml:2" in done.stderr and "gone.csv" in done.stderr
    together = json.loads(cli("check", "a", "b", "--no-cache", "--format", "json").stdout)[0]
    assert together | {"provenance": 0} == alone | {"provenance": 0}


def test_a_config_that_another_extends_is_still_checked(cli, base):
    base.rename("featlint.one.yaml")
    put("featlint.two.yaml", "extends: featlint.one.yaml\nfeatures: [spend]")
    assert "2 of 2 configs pass" in cli("check", ".", "--static").stdout
    Path("empty").mkdir()
    assert "empty holds no featlint.yaml" in cli("check", "empty").stderr


def test_the_hook_and_diff_follow_a_change_to_the_base(cli, git, base):
    base.write_text(BASE.replace("  - payout\n", ""))
    put("a/featlint.yaml", UP)
    git("add", "-A"), git("commit", "-m", "first")
    before = json.loads(cli("check", "a", "--static", "--format", "json").stdout)["provenance"]
    base.write_text(BASE)
    done = cli("hook", base, "--format", "json", *LEAKS)
    after = json.loads(done.stdout)["provenance"]
    assert (done.exit_code, after["config"]) == (1, "a/featlint.yaml")
    assert after["config_sha256"] != before["config_sha256"]
    change = json.loads(cli("diff", "HEAD", "a", "--format", "json", *LEAKS).stdout)["change"]
    assert change["added"] == ["payout"]
