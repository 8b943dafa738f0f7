import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import msgspec
import numpy as np
import pytest
from markdown_it import MarkdownIt

from featlint.core.errors import InputError
from featlint.core.facts import Pair
from featlint.core.findings import Estimate, Finding, Location
from featlint.core.result import (
    Change,
    DataSummary,
    Provenance,
    Result,
    RuleOutcome,
    Score,
    Scores,
    Skipped,
    Waived,
)
from featlint.output.formats import FORMATS, render

AWKWARD = [
    "\x1b[2Jred",
    "a\nb\r\n::error::c",
    "::warning::x",
    " \u3000::warning::x",
    "x ##[error]y ##vso[task.complete]",
    "left\u202eright\x9b\x00\x7f\u2028\uffff",
    "a` @someone #12 `b",
    "`quoted name`",
    "a`` <img src=x> [link](https://example.com) www.example.com :tada: **b** `",
    "</details>]]>&amp;",
    "100%,a:b{0}\\",
    "年齢",
    "",
]


def finding(name="boat", **keys):
    keys = {
        "rule": "likely-leak",
        "severity": "error",
        "features": [name],
        "message": f"`{name}` gives the target away.",
        "cost": "AUC falls from 0.99 to 0.86 without it.",
        "advice": "Remove it.",
        "location": Location("featlint.yaml", 7),
    } | keys
    return Finding(**keys)


def result(*findings, **keys):
    keys = {"verdict": "fail", "provenance": Provenance(config="featlint.yaml")} | keys
    return Result(findings=list(findings), **keys)


def full(name="boat"):
    """A result with every part filled in, and `name` wherever a user's text can be."""
    one = finding(name)
    return result(
        finding(name, location=Location(f"{name}:", 3, cell=2), advice=name),
        finding(name, rule="redundant-pair", severity="warning", location=None),
        verdict="incomplete",
        waived=[Waived(one, name or "known", name, "2030-01-01")],
        known=[one],
        skipped=[
            Skipped("split-credit", f"ValueError: {name}", "crashed"),
            Skipped("holdout-shift", "There is no split.", "not-applicable"),
            Skipped("holdout-overlap", "There is no split.", "not-applicable"),
        ],
        rules=[RuleOutcome("no-signal", "passed", "info", "Noise.", "It costs. " * 200)],
        scores=Scores(
            metric="roc_auc",
            label="AUC",
            folds="5 random folds",
            configured=Score(0.99, 0.98, 1.0, 12, "reference model"),
        ),
        data=DataSummary(
            source=name,
            target=name,
            task="binary",
            rows=100,
            train_rows=80,
            test_rows=20,
            candidates=12,
            split="random",
            guesses=[f"`{name}` is a date."],
            unusable={name: "It holds lists."},
        ),
        notes=[name or "A note."],
        change=Change(
            revision=name, added=[name], removed=[], new=[one], resolved=[],
            score=Estimate(0.13, -0.01, 0.2),
        ),
        blockers=[name or "A blocker."],
    )  # fmt: skip


def test_text_gives_place_rule_cost_advice_and_verdict():
    assert render([result(finding())], "text").splitlines() == [
        "featlint.yaml:7: error likely-leak: `boat` gives the target away.",
        "    AUC falls from 0.99 to 0.86 without it.",
        "    Remove it.",
        "",
        "fail: 1 error",
    ]
    assert render([result(verdict="pass")], "text") == "pass: no findings"


def test_text_shows_every_part_in_order():
    text = render([full()], "text")
    parts = [
        "boat::cell 2:3: error",
        "\nwarning redundant-pair:",
        "Waived by boat until 2030-01-01",
        "In the baseline:",
        "`boat` is a date.",
        "Notes:",
        "`boat`: It holds lists.",
        "Crashed:\n    split-credit: ValueError",
        "Not applicable: holdout-shift, holdout-overlap\n",
        "as configured: 0.990 (0.980 to 1.000), 12 features, reference model",
        "change in AUC: +0.130 (-0.010 to +0.200)",
        "Blocks sign-off:",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert text.endswith(
        "incomplete: 1 error, 1 warning, 1 waived, 1 in the baseline, 1 blocker; "
        "1 rule passed; 1 rule did not run; 2 rules do not apply"
    )


def test_a_score_with_a_leak_is_marked_and_only_then_repeated_without():
    whole, clean = Score(0.99, 0.98, 1.0, 12, "m"), Score(0.8, 0.7, 0.9, 11, "m")

    def lines(configured):
        keys = {"configured": configured, "without_leaks": clean, "test": configured}
        scores = Scores(metric="roc_auc", label="AUC", folds="5 folds", **keys)
        found = render([result(scores=scores)], "text").splitlines()[1:-2]
        return {line.partition(":")[0].strip(): "with a suspected leak" in line for line in found}

    assert lines(clean) == {"as configured": False, "on the test rows": False}
    assert lines(whole) == {
        "as configured": True,
        "without suspected leaks": False,
        "on the test rows": True,
    }


def test_colour_adds_nothing_but_colour():
    coloured = render([full()], "text", color=True)
    assert "\x1b[31m" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == render([full()], "text")


def test_several_results_end_in_the_worst_verdict():
    lines = render([result(finding()), result(verdict="pass")], "text").splitlines()
    assert "featlint.yaml: pass: no findings" in lines
    assert lines[-1] == "fail: 1 of 2 configs pass"


@pytest.mark.parametrize("format", FORMATS)
def test_names_cannot_act_on_a_terminal_or_a_runner(format):
    for name in AWKWARD:
        output = render([full(name)], format)
        assert output.replace("\n", "").replace("\u3000", "").isprintable()
        assert not re.search(r"##\w*\[", output)
        commands = [line for line in output.splitlines() if line.lstrip().startswith("::")]
        assert len(commands) == (4 if format == "github" else 0)


def test_json_keeps_names_exactly():
    for name in AWKWARD:
        assert msgspec.json.decode(render([full(name)], "json"), type=Result) == full(name)


def test_json_has_null_for_nan_and_a_list_for_several():
    evidence = {"a": float("nan"), "b": np.float32("inf"), "c": np.arange(2), "d": np.float64(1)}
    one = result(finding(evidence=evidence))
    parsed = json.loads(render([one], "json"))
    assert parsed["findings"][0]["evidence"] == {"a": None, "b": None, "c": [0, 1], "d": 1}
    assert json.loads(render([one, one], "json")) == [parsed, parsed]


def inline(markdown):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    return [child for token in tokens for child in token.children or [token]]


def structure(tokens):
    return [(t.type, t.content) for t in tokens if t.type not in ("text", "code_inline")]


def test_markdown_structure_does_not_depend_on_names():
    rng = np.random.default_rng(0)
    bits = [*"`` \\*_<>[]()@#-+&!~", "1. ", "a", "<b>", "http://a.b"]
    names = [*filter(None, AWKWARD)] + ["".join(rng.choice(bits, 6)) + "z" for _ in range(150)]
    plain = structure(inline(render([full()], "markdown")))
    for name in names:
        tokens = inline(render([full(name)], "markdown"))
        assert structure(tokens) == plain, name
        prose = " ".join(token.content for token in tokens if token.type == "text")
        assert not re.search(r"[@#]|://|www\.|:tada:", prose), name


@pytest.mark.parametrize("name", ["a_b*c", "`quoted name`", "a` @b `c", " padded "])
def test_markdown_shows_a_name_whole(name):
    tokens = inline(render([result(finding(name))], "markdown"))
    assert name in [token.content for token in tokens if token.type == "code_inline"]


@pytest.mark.parametrize("count", [1, 7])
def test_markdown_fits_in_a_comment_and_keeps_every_verdict(count):
    many = result(*(finding(f"年齢{i}" * 20) for i in range(500)))
    wordy = result(notes=[f"Note {i}. " * 50 for i in range(500)])
    for big in (many, wordy):
        comment = render([big] * count, "markdown")
        assert len(comment.encode()) < 65_536
        assert comment.count("### featlint") == comment.count("Cut short") == count
        assert comment.count("<details>") == comment.count("</details>")


def test_annotations_escape_properties_and_messages():
    one = finding("5%", location=Location("a,b:c.yaml", 7), cost="")
    assert render([result(one)], "github").splitlines()[0] == (
        "::error title=featlint (likely-leak),file=a%2Cb%3Ac.yaml,line=7::"
        "a,b:c.yaml:7: error likely-leak: `5%25` gives the target away.%0ARemove it."
    )


def test_annotations_say_when_github_hides_some():
    assert "This log has all" not in render([result(*[finding()] * 10)], "github")
    assert "This log has all" in render([result(*[finding()] * 11)], "github")


def alerts(*results):
    return json.loads(render(list(results), "sarif"))["runs"][0]["results"]


def test_sarif_paths_start_at_the_repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "my model").mkdir()
    monkeypatch.chdir(tmp_path / "my model")
    places = [Location("../a.py", 4), Location(str(tmp_path / "b.ipynb"), 9, cell=3), None]
    found = alerts(result(*(finding(location=place) for place in places)))
    physical = [alert["locations"][0]["physicalLocation"] for alert in found]
    assert [(p["artifactLocation"]["uri"], p["region"]["startLine"]) for p in physical] == [
        ("a.py", 4),
        ("b.ipynb", 1),
        ("my%20model/featlint.yaml", 1),
    ]
    assert "Cell 3, line 9." in found[1]["message"]["text"]


def test_sarif_has_what_github_demands():
    (run,) = json.loads(render([full(), full()], "sarif"))["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    assert {alert["ruleId"] for alert in run["results"]} <= set(rules)
    for rule in rules.values():
        assert rule["shortDescription"]["text"] and rule["help"]["text"]
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
    prints = {a["partialFingerprints"]["primaryLocationLineHash"] for a in run["results"]}
    assert len(prints) == len(run["results"]) == 8
    assert [len(alert["suppressions"]) for alert in run["results"][:4]] == [0, 0, 1, 1]
    (invocation,) = run["invocations"]
    assert invocation["executionSuccessful"] is False
    assert invocation["toolExecutionNotifications"][0]["level"] == "error"


def test_sarif_fingerprint_survives_new_data_and_moved_lines():
    moved = finding(message="Other figures.", location=Location("featlint.yaml", 9))
    before, after, other = (alerts(result(f))[0] for f in (finding(), moved, finding("body")))
    assert before["partialFingerprints"] == after["partialFingerprints"]
    assert before["partialFingerprints"] != other["partialFingerprints"]


def test_junit_has_unique_names_and_true_counts():
    for name in AWKWARD:
        root = ElementTree.fromstring(render([full(name), full(name)], "junit"))
        names = [case.get("name") for case in root.iter("testcase")]
        assert len(set(names)) == len(names) == 18
        counts = [root.get(key) for key in ("tests", "failures", "errors", "skipped")]
        assert counts == ["18", "4", "2", "8"]


@pytest.mark.parametrize(("fail_on", "failures"), [("error", "0"), ("warning", "1")])
def test_junit_fails_where_the_exit_code_does(fail_on, failures):
    output = render([result(finding(severity="warning"), fail_on=fail_on)], "junit")
    assert ElementTree.fromstring(output).get("failures") == failures


@pytest.mark.parametrize("format", FORMATS)
def test_a_finding_needs_no_place(format):
    bare = Result(verdict="fail", findings=[finding(location=None)])
    assert "gives the target away" in render([bare], format)


def test_unknown_format_is_refused():
    with pytest.raises(InputError, match="Did you mean `sarif`"):
        render([], "sariff")


def test_formats_import_nothing_heavy():
    code = (
        "import sys; from featlint.output.formats import FORMATS, render;"
        "[render([], format) for format in FORMATS];"
        "print({'numpy', 'pandas', 'rich', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def twins(count, **keys):
    pairs = [Pair(("a", "b"), "pearson", -0.97)]
    return [
        finding(
            rule="redundant-pair",
            severity="warning",
            features=[f"a{i}", f"b{i}"],
            remove=[f"b{i}"],
            message=f"`a{i}` and `b{i}` are twins: r is -0.97." + " Signs flip." * (i == 1),
            advice=f"Keep `a{i}`, and drop `b{i}`.",
            evidence={"pairs": pairs},
            **keys,
        )
        for i in range(count)
    ]


def test_many_twins_are_one_table_with_their_split_credit():
    split = finding("b2", rule="split-credit", severity="warning", message="Split.", cost="")
    assert render([result(*twins(4), split)], "text").splitlines()[:-2] == [
        "featlint.yaml:7: warning redundant-pair: 4 sets of twins (near-duplicate features).",
        "       Association  Keep  Drop",
        "    1  0.970        `a0`  `b0`",
        "    2  0.970        `a1`  `b1`",
        "         Signs flip.",
        "    3  0.970        `a2`  `b2`",
        "         split-credit: Split.",
        "         Remove it.",
        "    4  0.970        `a3`  `b3`",
        "    For each: AUC falls from 0.99 to 0.86 without it.",
    ]


def test_twins_are_explained_once_and_a_graver_companion_stands_alone():
    split = finding("b1", rule="split-credit")
    text = render([result(*twins(2), split)], "text")
    assert text.count("twins (near-duplicate features)") == 1
    assert text.startswith("featlint.yaml:7: error split-credit")


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_table_keeps_each_place_and_says_shared_words_once(format):
    many = [finding(f"x{i}", location=Location("a.py", i + 1)) for i in range(5)]
    many[4].advice = "Shift it."
    text = render([result(*many)], format)
    assert text.count("likely-leak") == text.count("AUC falls") == 1
    assert "For 1 to 4: Remove it." in text and "Shift it." in text
    assert all(f"a.py:{i + 1}" in text and f"`x{i}` gives" in text for i in range(5))


def test_a_markdown_table_holds_whatever_the_names():
    def tokens(name):
        return inline(render([result(*[finding(name)] * 4)], "markdown"))

    assert sum(token.type == "td_open" for token in tokens("a")) == 8
    for name in (*filter(None, AWKWARD), "a|b", "a\\|b", "a`|b"):
        assert structure(tokens(name)) == structure(tokens("a")), name
    assert "a|b" in [token.content for token in tokens("a|b")]


@pytest.mark.parametrize("format", ["text", "markdown", "github", "junit", "sarif"])
@pytest.mark.parametrize("key", ["features", "remove", "restore"])
def test_a_list_to_act_on_is_never_cut_short(format, key):
    names = [f"column_{i}" for i in range(400)]
    text = render([result(finding(**{"message": "400 are empty.", key: names}))], format)
    assert set(names) <= set(re.findall(r"\w+", text))


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_questions_follow_the_defects_under_a_heading(format):
    asked = finding("early", question="Is it known in time?")
    text = render([result(asked, finding("late", severity="info"))], format)
    order = ["`late`", "Open questions", "`early`", "Is it known in time?"]
    assert sorted(order, key=text.index) == order
    assert "1 question open" in text


def test_the_only_score_of_a_quick_run_is_marked_too():
    scores = Scores(metric="r2", label="R²", folds="5 folds", configured=Score(0.9, 0.8, 1, 3, "m"))
    marks = {
        "with a suspected leak": finding(remove=["boat"]),
        "timing not confirmed": finding(rule="unconfirmed-timing"),
        "features, m\n": finding(rule="constant-feature", remove=["boat"]),
    }
    for mark, cause in marks.items():
        assert mark in render([result(cause, scores=scores)], "text")


def test_a_long_list_to_drop_stays_under_its_heading():
    many = twins(4)
    many[0].remove = [f"copy_{i}" for i in range(30)]
    lines = render([result(*many)], "text").splitlines()
    own = [line for line in lines if "copy_" in line]
    assert {line.index("`copy_") for line in own} == {lines[1].index("Drop")}
    assert max(map(len, own)) <= 80 and "".join(own).count("copy_") == 30
