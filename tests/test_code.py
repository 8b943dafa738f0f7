"""The code reader, on short samples and on awkward files."""

import json
import re
import textwrap
from pathlib import Path

import pytest
from code_samples import CASES, KINDS, SPLIT, START

from featlint.code.scan import scan
from featlint.config.load import load
from featlint.config.schema import Config, Settings
from featlint.core.errors import InputError
from featlint.core.findings import Location


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def scanned(*code, folder="", features=None):
    lines = {("code",): Location("featlint.yaml", 3)}
    settings = Settings(target="price", code=list(code), features=features)
    return scan(Config(settings=settings, folder=Path(folder), lines=lines))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, "utf-8")
    return name


def notebook(*sources):
    cells = [{"cell_type": "code", "source": text.splitlines(True)} for text in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Title"}, *cells]})


def script(case):
    return START + textwrap.dedent(CASES[case])


@pytest.mark.parametrize("case", CASES)
def test_reports_the_marked_lines_and_no_others(case):
    code = script(case)
    marked = {
        (number, KINDS[mark])
        for number, line in enumerate(code.splitlines(), 1)
        for mark in re.findall(r" !(\w+)", line)
    }
    assert bool(marked) != case.startswith("quiet")
    assert {(p.location.line, p.kind) for p in scanned(write("train.py", code))} == marked


def test_says_what_happened_and_where():
    found = scanned(write("train.py", script("univariate selector")))
    assert [practice.what for practice in found] == [
        "`SelectKBest` keeps columns by their correlation with the target",
        "`SelectKBest` is fitted on all rows, before the split on line 10",
    ]


def test_notebook_with_magics_and_a_broken_cell():
    cells = notebook(
        "%matplotlib inline\n!pip install a \\\n  b\nfiles = !ls\npd.read_csv?\n" + START,
        "%%bash\necho (",
        "this is not ( Python",
        "%%time\n%time X = RFE(model).fit_transform(X, y)",
        "  " + SPLIT,
    )
    unread, found = scanned(write("a.ipynb", cells))
    assert (unread.kind, unread.location) == ("unread", Location("a.ipynb", 1, cell=4))
    assert found.location == Location("a.ipynb", 2, cell=5)
    assert found.what.endswith("before the split in cell 6")


def test_a_broken_cell_makes_its_names_unknown():
    cells = notebook(START, "X = RFE(model).fit_transform(X, y)", "X = reload(", SPLIT)
    assert [each.kind for each in scanned(write("a.ipynb", cells))] == ["unread"]


def test_ignore_comment_on_any_line_of_the_statement():
    code = """
        note = "# featlint: ignore[in-a-string]"; X = SelectKBest().fit_transform(
            X, y  # featlint: ignore[correlation-cut, selection-before-split]
        )
        cross_val_score(model, X, y)  # featlint: ignore[elsewhere]"""
    found = scanned(write("a.py", START + textwrap.dedent(code)))
    assert [p.ignored for p in found] == [{"correlation-cut", "selection-before-split"}] * 2


def test_a_held_out_score_in_another_file_counts():
    write("train.py", START + "model.fit(X, y).score(X, y)")
    write("evaluate.py", "joblib.load('m').score(X_test, y_test)")
    assert len(scanned("train.py")) == 1
    assert scanned("train.py", "evaluate.py") == []


def test_globs_folders_and_variables(monkeypatch, tmp_path):
    for name in ("m[1]/src/a.py", "m[1]/src/deep/b.py", "m[1]/src/.hidden/c.py", "m[1]/src/d.txt"):
        write(name, script("target encoder"))
    found = scanned("src/**/*", "src/a.py", folder="m[1]")
    assert [p.location.path for p in found] == ["m[1]/src/a.py", "m[1]/src/deep/b.py"]
    monkeypatch.setenv("CODE", str(tmp_path / "m[1]"))
    assert [p.location.path for p in scanned("${CODE}/src/*.py")] == ["${CODE}/src/a.py"]


def test_code_is_never_run():
    assert scanned(write("a.py", "open('ran', 'w').close()")) == []
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("absent.py", None, "featlint.yaml:3: `absent.py` under `code` names no"),
        ("*.py", None, "featlint.yaml:3: `*.py` under `code` names no"),
        ("a.py", b"x = 1\ndef (", "a.py:2: This cannot be read as Python"),
        ("a.py", b"x = 1\0", "a.py:1: This cannot be read as Python"),
        ("a.py", b"\n\nx = '\xff'", "a.py:1: This file is not UTF-8"),
        ("a.py", b"#" * 1_000_001, "over 1,000,000 characters"),
        ("a.ipynb", b'{\n"cells": [\n<<<<<<<', "a.ipynb:3: This notebook is not valid JSON"),
        ("a.ipynb", b"[]", "not a notebook"),
        ("a.ipynb", notebook("\nx = (").encode(), "a.ipynb:cell 2:2: This cannot be read"),
    ],
    ids=range(9),
)
def test_bad_files_are_refused_with_their_line(name, content, message):
    if content:
        Path(name).write_bytes(content)
    with pytest.raises(InputError, match=re.escape(message)):
        scanned(name)


def test_a_broken_cell_reaches_the_notes(cli):
    write("a.ipynb", notebook(START, "X = reload("))
    write("featlint.yaml", "data: d.csv\ntarget: price\ncode: [a.ipynb]")
    (note,) = json.loads(cli("check", "--static", "--format", "json").stdout)["notes"]
    assert note.startswith("a.ipynb:cell 3:1: this cell was not checked")


def test_calls_are_followed_into_the_other_files():
    write(
        "src/prep/steps.py", "def scaled(table):\n    return StandardScaler().fit_transform(table)"
    )
    write("src/settings.py", "LEFT_OUT = ['id']")
    imports = "from prep import steps\nfrom settings import *\n"
    use = "X = steps.scaled(df.drop(columns=LEFT_OUT))\ncross_val_score(model, X, y)"
    write("src/train.py", imports + START + use)
    scaler, target = scanned("src/**/*.py")
    assert (scaler.location, target.kind) == (Location("src/prep/steps.py", 2), "target-in-feature")
    assert scaler.what.endswith("before the cross-validation at src/train.py:11")
    assert scanned("src/train.py") == []


def test_a_saved_table_is_followed_and_the_config_names_its_features():
    write("a.py", START + "df['next'] = df.age.shift(-1)\ndf.to_parquet('out/t.parquet')")
    write(
        "b.py",
        START.replace('read_csv("data.csv")', "read_parquet('t.parquet')") + "model.fit(X, y)",
    )
    assert scanned("a.py") == scanned("a.py", features=["age"]) == []
    for found in (scanned("a.py", "b.py"), scanned("a.py", features=["next"])):
        assert [(p.kind, p.location) for p in found] == [("look-ahead", Location("a.py", 8))]


def test_another_script_settles_tuning_only_by_scoring_a_loaded_model():
    write("train.py", script("early stopping by callback"))
    write("other.py", START + "model.fit(X[:9], y[:9]).score(X[9:], y[9:])")
    write("final.py", "joblib.load('m').score(X_final, y_final)")
    assert [each.kind for each in scanned("train.py", "other.py")] == ["tuning"]
    assert scanned("train.py", "final.py") == []


def test_one_cause_is_said_once_and_a_comment_excuses_only_its_own_line():
    lines = [f"df['m{n}'] = df.groupby('c{n}').price.transform('mean')" for n in range(9)]
    lines[0] += "  # featlint: ignore[selection-before-split]"
    code = START + "\n".join(lines) + "\ncross_val_score(model, df.drop(columns='price'), y)"
    ignored, rest = scanned(write("a.py", code))
    assert (ignored.location.line, rest.location.line, rest.ignored) == (8, 9, set())
    assert rest.what.endswith("See also lines 10, 11, 12, 13, 14 and 2 more")


def test_too_many_calls_are_not_passed_over_in_silence(monkeypatch):
    monkeypatch.setattr("featlint.code.expressions.MOST_CALLS", 3)
    for code in ("def f(): pass\n" + "f()\n" * 9, START + "for each in (df, df): pass\n" * 9):
        assert [practice.kind for practice in scanned(write("a.py", code))] == ["unread"]


RULES = {
    "correlation-cut": "cut on the training rows",
    "selection-before-split": "target encoder",
    "importance-on-train": "importance on training rows",
    "missing-holdout": "only a training score",
    "preprocessing-before-split": "fill in place, in a loop",
    "holdout-overlap": "SMOTE before hand-made folds",
    "tuning-on-test": "early stopping by callback",
    "optimistic-split": "lags in shuffled folds",
    "look-ahead": "leads, centred windows and forward joins",
    "target-in-feature": "a drop that is thrown away",
}


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "command", ["check --static", "hook featlint.yaml", "check a.py --target price"]
)
def test_each_rule_reports_code_with_no_data_and_obeys_a_comment(cli, rule, command):
    write("featlint.yaml", "data: d.csv\ntarget: price\nsplit: {method: random}\ncode: [a.py]")
    code = script(RULES[rule])
    for text, status in ((code, 1), (re.sub("# !.*", f"# featlint: ignore[{rule}]", code), 0)):
        write("a.py", text)
        answer = cli(*command.split(), "--fail-on", "warning", "--select", rule)
        assert (answer.exit_code, f"{rule}: " in answer.stdout) == (status, True)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.ipynb", notebook(START, "X = reload(")), ("a.py", "def ("), ("a.ipynb", notebook())],
    ids=["cell", "script", "empty"],
)
def test_with_no_config_what_was_not_read_is_no_pass(cli, name, text):
    assert cli("check", write(name, text), "--target", "price").exit_code == 2


@pytest.mark.parametrize("rule", RULES)
def test_no_rule_passes_on_a_cell_that_was_not_read(cli, rule):
    write("a.ipynb", notebook(script("target encoder"), "X = reload("))
    assert cli("check", "a.ipynb", "--target", "price", "--select", rule).exit_code == 2


def test_init_lists_the_training_code_and_what_it_imports(cli, churn):
    churn.to_csv("t.csv", index=False)
    trains = "model.fit(X, table['y'])"
    write("src/train.py", "from src.names import TARGET\nmodel.fit(X, table[TARGET])")
    write("src/names.py", "TARGET = 'y'")
    write("try [1].ipynb", notebook(trains))
    for name in ("tests/a.py", ".hidden/a.py", "env/lib/a.py", "env/pyvenv.cfg"):
        write(name, trains)
    write("other.py", "model.fit(X, table['z'])")
    write("old.py", f"print 1\n{trains}")
    cli("init", "t.csv", "--target", "y")
    assert load(Path("featlint.yaml")).settings.code == [
        "src/names.py",
        "src/train.py",
        "try [1].ipynb",
    ]
    assert cli("check", "--static").exit_code == 0
