import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import click
import jsonschema
import numpy as np
import pytest
from ruamel.yaml import YAML

from featlint.cli import terminal
from featlint.commands import demo
from featlint.config.load import load
from featlint.core.errors import InputError
from featlint.engine import registry, run
from featlint.output import report

ROOT = Path(__file__).parent.parent
FEATLINT = [sys.executable, "-m", "featlint"]
LEAKS = ("--select", "likely-leak")


def rules_in(answer):
    return {finding["rule"] for finding in json.loads(answer.stdout)["findings"]}


def test_the_exit_code_follows_the_findings(cli, configure):
    configure("spend, cents, tenure")
    twins = ("check", "--select", "likely-leak,redundant-pair")
    assert cli(*twins).exit_code == 0
    assert cli(*twins, "--fail-on", "warning").exit_code == 1
    assert cli(*twins, "--fail-on", "warning", "--ignore", "redundant-pair").exit_code == 0
    configure("spend, payout", name="leaky.yaml")
    answer = cli("check", "featlint.yaml", "leaky.yaml", *LEAKS)
    assert answer.exit_code == 1
    assert "leaky.yaml:4: error likely-leak" in answer.stdout


def test_a_table_needs_no_config(cli, configure):
    answer = cli("check", "data.csv", "--target", "y", "--format", "json", "--report", "a/r.html")
    assert "likely-leak" in rules_in(answer)
    assert "payout" in Path("a/r.html").read_text("utf-8")


def test_a_baseline_is_found_from_the_working_folder(cli, configure):
    configure("spend, payout")
    Path("old.json").write_text(cli("check", "--format", "json", *LEAKS).stdout)
    Path("sub").mkdir()
    Path("sub/featlint.yaml").write_text(Path("featlint.yaml").read_text().replace("a: ", "a: ../"))
    assert cli("check", "sub", *LEAKS).exit_code == 1
    assert cli("check", "sub", *LEAKS, "--baseline", "old.json").exit_code == 0


def test_static_reads_no_data(cli, configure):
    configure("spend, payout", "unavailable: [payout]")
    Path("data.csv").unlink()
    assert rules_in(cli("check", "--static", "--format", "json")) == {"unavailable-feature"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "gone.yaml"], "Cannot read gone.yaml"),
        (["check", "data.csv"], "--target COLUMN"),
        (["check", "--target", "y"], "goes with one table"),
        (["check", "--select", "likely-laek"], "Did you mean `likely-leak`"),
        (["check", "--report", "r.txt"], ".html or .pdf"),
        (["check", "--report", "data.csv/r.html"], "Cannot write"),
        (["check", "--report", "link.html"], "is an input"),
        (["check", "featlint.yaml", "b.yaml", "--report", "r.html"], "one config"),
        (["init", "data.csv", "--target", "y"], "already exists"),
        (["rule", "likely-laek"], "Did you mean `likely-leak`"),
        (["rule", "\x1b[2J\nx"], r"\x1b[2J\nx"),
    ],
)
def test_bad_input_is_one_line_before_any_work(cli, configure, monkeypatch, arguments, words):
    configure()
    Path("link.html").symlink_to("data.csv")
    monkeypatch.setattr("featlint.engine.prepare.evidence", None)
    answer = cli(*arguments)
    assert (answer.exit_code, answer.stdout) == (2, "")
    assert words in answer.stderr
    assert answer.stderr.count("\n") == 1


@pytest.mark.parametrize(("error", "code"), [(ZeroDivisionError, 2), (KeyboardInterrupt, 130)])
def test_a_crash_never_looks_like_a_finding(cli, configure, monkeypatch, error, code):
    def stop(*_):
        raise error

    configure()
    monkeypatch.setattr(run, "lint", stop)
    answer = cli("check")
    assert answer.exit_code == code
    assert ("ZeroDivisionError" in answer.stderr) == (code == 2)


def test_a_closed_pipe_is_quiet_and_keeps_the_exit_code(configure):
    configure("payout", "unavailable: [payout]")
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*FEATLINT, "check", "--static"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


def test_trust_comes_from_a_flag_or_the_environment(cli, configure, monkeypatch):
    configure(more="model: {factory: 'mine:make'}")
    assert "--trust-code" in cli("check", "--static").stderr
    assert cli("check", "--static", "--trust-code").exit_code == 0
    monkeypatch.setenv("FEATLINT_TRUST_CODE", "0")
    assert cli("check", "--static").exit_code == 2
    monkeypatch.setenv("FEATLINT_TRUST_CODE", "1")
    assert cli("check", "--static").exit_code == 0


def test_init_writes_a_config_that_keeps_any_name(cli, churn):
    names = {"spend": "no", "cents": "1e3", "tenure": 'a: "b" #c', "city": "{市}", "y": "010"}
    table = churn.rename(columns=names)
    table.to_csv("t.csv", index=False)
    assert cli("init", "t.csv", "--target", "010", "--output", "a/featlint.yaml").exit_code == 0
    settings = load(Path("a/featlint.yaml")).settings
    assert [*settings.features, settings.target] == list(table.columns)
    assert cli("check", "a", *LEAKS).exit_code == 1


def test_following_inits_comment_on_time_gives_a_sound_config(cli, churn):
    days = np.datetime64("2020-01-01") + np.arange(len(churn))
    churn[["spend", "tenure", "y"]].assign(day=days).to_csv("t.csv", index=False)
    cli("init", "t.csv", "--target", "y")
    config = Path("featlint.yaml")
    text = config.read_text().replace("# time:", "time:")
    config.write_text(text.replace("{method: random", "{method: time"))
    settings = load(config).settings
    assert (settings.time, settings.features) == ("day", ["spend", "tenure"])
    assert cli("check", "--fail-on", "warning").exit_code == 0


@pytest.mark.parametrize("target", ["city", "spend"])
def test_positive_needs_a_binary_target(cli, configure, target):
    Path("featlint.yaml").write_text(f"data: data.csv\ntarget: {target}\npositive: Lima")
    done = cli("check")
    assert (done.exit_code, "`positive` is for a binary target" in done.stderr) == (2, True)


def test_with_no_config_it_says_that_the_split_was_not_judged(cli, configure):
    assert "The split was not judged" in cli("check", "data.csv", "--target", "y").stdout
    configure()
    assert "The split was not judged" not in cli("check", "--static").stdout


def test_only_a_terminal_gets_wrapped_lines(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    line = "    \x1b[31merror\x1b[0m one two-three four five ::six"
    terminal.write(line, wrap=True)
    assert capsys.readouterr().out == f"{line}\n"
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    terminal.write(line, wrap=True)
    lines = click.unstyle(capsys.readouterr().out).splitlines()
    assert lines == ["    error one", "      two-three four", "      five ::six"]


def test_the_progress_bar_shows_steps_and_time(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    timer = SimpleNamespace(start=list, cancel=list)
    monkeypatch.setattr(terminal, "Timer", lambda _, draw: vars(timer).update(join=draw) or timer)
    with terminal.progress() as tell:
        tell["progress"]("likely-leak", 2, 18)
        tell["fitting"]("refit of SVC", 1, 4, 150)
    shown = capsys.readouterr().err
    assert re.search(r"\d:\d\d step 3 of 18: likely-leak", shown)
    assert re.search(r"refit of SVC: 1 of 4 fits done, about \d:\d\d left", shown)


def test_demo_without_pango_and_a_second_time(cli, monkeypatch):
    def no_pango():
        raise InputError("Install Pango.")

    monkeypatch.setattr(report.printing, "weasyprint", no_pango)
    monkeypatch.setattr(demo, "ROWS", 800)
    monkeypatch.setattr(demo, "CONFIG", demo.CONFIG.partition("model:")[0])
    answer = cli("demo", "here")
    assert answer.exit_code == 0
    assert "error correlation-cut" in answer.stdout
    assert "Install Pango." in answer.stderr
    assert "u_shape" in Path("here/report.html").read_text("utf-8")
    Path("here/featlint.yaml").write_text("edited")
    assert demo.prepare(Path("here")).read_text() == "edited"


@pytest.mark.parametrize("name", ["data.csv", "featlint.yaml", "report.pdf"])
def test_demo_leaves_a_users_file_alone(cli, folder, name):
    Path(name).write_text("mine")
    assert cli("demo", ".").exit_code == 2
    assert [path.read_text() for path in folder.iterdir()] == ["mine"]


def test_rule_lists_and_explains(cli):
    assert [line.split()[0] for line in cli("rule").stdout.splitlines()] == list(registry.rules())
    assert "threshold: 0.9" in cli("rule", "redundant-pair").stdout


def test_schema_prints_the_configs_keys(cli):
    assert json.loads(cli("schema").stdout)["anyOf"][0]["required"] == ["data", "target"]


def documented_configs():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        blocks = re.findall(r"(?ms)^```yaml\n(.*?)^```", page.read_text("utf-8"))
        yield from (pytest.param(b, id=page.name) for b in blocks if re.search("(?m)^target:", b))
    for path in sorted(ROOT.glob("examples/*.yaml")):
        if "\ntarget:" in (text := path.read_text("utf-8")):
            yield pytest.param(text, id=path.name)


@pytest.fixture(scope="module")
def schema():
    return jsonschema.Draft7Validator(json.loads((ROOT / "featlint.schema.json").read_bytes()))


@pytest.mark.parametrize("text", list(documented_configs()))
def test_documented_configs_satisfy_the_loader_and_the_schema(folder, schema, text):
    Path("params.yaml").write_bytes((ROOT / "examples/params.yaml").read_bytes())
    Path("featlint.yaml").write_text(text, "utf-8")
    registry.configured(load(Path("featlint.yaml")))
    schema.validate(json.loads(json.dumps(YAML(typ="safe").load(text), default=str)))


@pytest.mark.parametrize(
    "keys",
    [{"featrues": []}, {"split": {"method": "x"}}, {"rules": {"redundant-pair": {"threshold": 2}}}],
)
def test_the_schema_refuses_mistakes(schema, keys):
    assert not schema.is_valid({"data": "d", "target": "y", **keys})


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_ctrl_c_does_not_wait_for_a_fit(configure):
    Path("slow.py").write_text(
        "import pathlib, threading\nfrom sklearn.dummy import DummyClassifier\n"
        "class Slow(DummyClassifier):\n    def fit(self, x, y):\n"
        "        print('fitting', flush=True, file=open('started', 'w'))\n"
        "        threading.Event().wait()\n"
    )
    configure(more="model: {factory: 'slow.py:Slow'}")
    child = subprocess.Popen([sys.executable, "-m", "featlint", "check", "--trust-code"])
    while not Path("started").exists() and child.poll() is None:
        time.sleep(0.05)
    child.send_signal(signal.SIGINT)
    try:
        assert child.wait(60) == 130
    finally:
        child.kill()
