"""`featlint review`, through a pseudo-terminal."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from planted import Table

from featlint.commands.signoff import assess
from featlint.config.load import load
from featlint.engine.options import RunOptions

pty = pytest.importorskip("pty")
CONFIG = Path("featlint.yaml")
TEXT = """\
data: data.csv  # last month's export
target: y
moment: at renewal
split: {method: random}
features:
  - age  # from the form
  - visits
  - plan
  - refund
  - idle
  - calls
"""
LATE = {"refund", "calls"}
PROMPT = re.compile(r"\[s\]kip: $")


@pytest.fixture(autouse=True)
def _project(folder):
    table = Table()
    y = table.event()
    columns = {"refund": y * table.chance(0.4), "calls": table.rng.poisson(2 + 1.5 * y)}
    table.case(y, columns)[0].to_csv("data.csv", index=False)
    CONFIG.write_text(TEXT)


def review(answer):
    """`answer` gets the names in a question and gives a line, or None for Ctrl-C."""
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "featlint", "review", "--by", "risk team", "--jobs", "1"]
    variables = os.environ | {"COLUMNS": "300"}
    child = subprocess.Popen(
        command,
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
        env=variables,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    )
    os.close(theirs)
    said, seen = "", 0
    while select.select([ours], [], [], 120)[0]:
        try:
            said += (read := os.read(ours, 4096).decode())
        except OSError:
            break
        if not read:
            break
        if PROMPT.search(said[seen:]):
            asked = re.findall(r"\x1b\[1m(`.*)\x1b\[0m|  (`\w+`)\? ", said[seen:]) or [()]
            line, seen = answer(set(re.findall(r"`(\w+)`", "".join(asked[-1])))), len(said)
            if line is None:
                time.sleep(0.5)  # `input` misses a signal between its prompt and its read
                child.send_signal(signal.SIGINT)
            else:
                os.write(ours, f"{line}\n".encode())
    os.close(ours)
    return child.wait(30), said


def truthful(names):
    return "late" if names <= LATE else "each" if names & LATE else "k on the form"


def test_truthful_answers_lead_to_an_honest_sign_off():
    assert not assess(load(CONFIG), RunOptions()).passed
    code, said = review(truthful)
    assert code == 0, said
    assert "Known at the moment of prediction (at renewal)?" in said
    assert "on the confirmed features" in said
    settings = load(CONFIG).settings
    assert (set(settings.unavailable), settings.features) == (
        LATE,
        ["age", "visits", "plan", "idle"],
    )
    assert {(each.reason, each.by) for each in settings.available} == {("on the form", "risk team")}
    assert all(note in CONFIG.read_text() for note in ("# last month's export", "# from the form"))
    assert assess(load(CONFIG), RunOptions()).passed


def test_a_stand_in_can_be_accepted_or_dropped():
    table = Table(600)
    protected = {name: table.chance(0.5) for name in ("sex", "veteran")}
    stand_ins = {"height": 3 * protected["sex"], "pension": 3 * protected["veteran"]}
    columns = protected | {name: each + table.normal() for name, each in stand_ins.items()}
    table.case(table.event(), columns)[0].to_csv("data.csv", index=False)
    known = "available: [{features: ['*'], reason: on the form, by: risk}]\n"
    CONFIG.write_text(f"{TEXT.partition('features')[0]}protected: [sex, veteran]\n{known}")
    answers = iter(["accept it sets the dose", "drop"])
    code, said = review(lambda names: next(answers))
    settings = load(CONFIG).settings
    assert (code, settings.exclude) == (0, ["pension"]), said
    assert [(w.rule, w.features) for w in settings.waivers] == [("proxy-feature", ["height"])]
    assert assess(load(CONFIG), RunOptions()).passed


def test_ctrl_c_keeps_the_answers_so_far():
    answers = iter(["l", None])
    code, said = review(lambda names: next(answers))
    assert (code, load(CONFIG).settings.unavailable) == (130, ["refund"])
    assert "Traceback" not in said


def test_skipping_everything_ends_and_writes_nothing():
    code, said = review(lambda names: "skip")
    assert (code, CONFIG.read_text()) == (1, TEXT)
    assert "skipped" in said


def test_without_a_terminal_it_says_what_to_do(cli):
    answer = cli("review")
    assert (answer.exit_code, "under `available` or `unavailable`" in answer.stderr) == (2, True)
