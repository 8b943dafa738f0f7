"""What the HTML report says, and what a team's templates may do."""

import math
import random
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path

import msgspec
import pytest
import report_samples as samples
from msgspec.structs import replace

from featlint.core.charts import Bar, Bars, Curve, Dots, Grid, Series, Span, Swarm, Timeline
from featlint.core.errors import InputError
from featlint.core.result import Declared
from featlint.output import report
from featlint.output.report import layout, methods, scales


class Page(HTMLParser):
    """The tags of a page, and the words of each of its sections."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.sections, self.inside = [], {}, None
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "section":
            self.inside = dict(attributes)["id"]
        if tag in ("td", "th", "b", "br", "dd", "div"):
            self.handle_data(" ")

    def handle_endtag(self, tag):
        self.inside = None if tag == "section" else self.inside

    def handle_data(self, data):
        self.sections[self.inside] = self.sections.get(self.inside, "") + data

    def __getitem__(self, section):
        return " ".join(self.sections[section].split())


def page(result, templates=None):
    return Page(report.html(result, templates))


def test_the_summary_stands_alone():
    summary = page(samples.review())["summary"]
    assert "Fail. 3 findings block this feature set." in summary
    blocks, _, rest = summary.partition("Open questions")
    assert "cancel_fee is filled in 486 rows" in blocks
    assert "near copies" not in blocks
    assert "Is it known at prediction time?" in rest.partition("Held-out scores")[0]
    assert "Without suspected leaks 3 0.862 0.854 to 0.870" in rest
    assert "holdout-shift: switched off in the config." in rest
    assert "1 waived finding and 1 finding in the baseline" in rest


def test_warnings_block_when_the_run_fails_on_them():
    assert "5 findings block" in page(replace(samples.review(), fail_on="warning"))["summary"]


def test_a_sign_off_is_judged_by_its_blockers():
    passed = replace(samples.review(), verdict="pass", findings=[])
    assert "Ready to sign." in page(replace(passed, blockers=[]))["summary"]
    stopped = page(replace(passed, blockers=["The lock is out of date."]))["summary"]
    assert "Not ready to sign." in stopped
    assert "The lock is out of date." in stopped


def test_what_the_summary_leaves_out_is_counted_and_given_later():
    result = samples.crowded()
    shown = page(result)
    more = int(re.search(r"(\d+) more under “Blockers”", shown["summary"])[1])
    errors = sum(each.severity == "error" for each in result.findings)
    blocks = shown["summary"].partition("Open questions")[0]
    spans = re.findall(r"Findings? (\d+)(?: to (\d+))?", blocks)
    given = sum(int(last or first) - int(first) + 1 for first, last in spans)
    assert given + more == errors + len(result.blockers)
    assert shown["blockers"].count("is an open error") == 5 * len(result.blockers)
    assert "gene_299" in shown["findings"]
    assert "+0.012 AUC (0.008 to 0.016)" in shown["change"]


def test_many_findings_of_one_rule_are_one_table():
    result = samples.review()
    leak = result.findings[1]
    leaks = [
        replace(leak, features=[f"x{i}"], remove=[], message=f"`x{i}` leaks.") for i in range(9)
    ]
    shown = page(replace(result, findings=leaks))
    assert "Findings 1 to 9" in shown["summary"]
    assert "1 x0 leaks. 2 x1 leaks." in shown["findings"]
    assert shown["findings"].count("AUC falls from") == 1


def test_a_finding_reads_as_claim_picture_cost_and_action():
    text = page(samples.review())["findings"]
    order = ["is filled in 486 rows", "Churn by region", "AUC falls from", "Remove it if"]
    assert sorted(order, key=text.index) == order


def test_a_picture_that_findings_share_is_drawn_once():
    result = samples.review()
    text = page(replace(result, findings=[result.findings[0]] * 2))["findings"]
    assert text.count("AUC lost") == 1
    assert "“Alone and together” is drawn under finding 1." in text


def test_equal_scores_are_given_once():
    result = samples.review()
    result.scores.without_leaks = result.scores.configured
    summary = page(result)["summary"]
    assert "As configured 4 0.991" in summary and "Without suspected leaks" not in summary
    assert "Remove cancel_fee; add usage_change and annual_bill." in summary


def test_tables_show_disagreement_and_advice():
    shown = page(samples.review())
    assert "usage_change not in use r misses it 0.01" in shown["methods"]
    assert "cancel_fee suspected leak" in shown["methods"]
    for row in (
        "tenure Months since sign-up 25% 0.40 0.200 ± 0.004 Confirmed by billing team Question",
        "cancel_fee 0% 0.20 – Suspected leak Remove (1)",
        "usage_change not in use 0% 0.13 0.038 ± 0.004 Not confirmed Add (2)",
    ):
        assert row in shown["features"]


def test_questions_stand_apart_from_defects():
    shown = page(samples.review())
    assert "carries 71%" not in shown["findings"]
    assert "Is it known at prediction time?" in shown["questions"]


def test_statements_stand_apart_from_measurements():
    shown = page(samples.review())
    assert [name for name in shown.sections if "Known at sign-up" in shown[name]] == ["statements"]
    assert "review board; expires 2031-12-31" in shown["statements"]


@pytest.mark.parametrize("charts", [{}, samples.review().charts])
def test_the_caveat_on_causes_is_given_once(charts):
    assert report.html(replace(samples.review(), charts=charts)).count("not causes") == 1


def test_a_run_without_data_says_so():
    shown = page(samples.static())
    assert "Nothing blocks, but no data was read." in shown["summary"]
    assert "No model was scored" in shown["summary"]
    assert "No feature was measured" in shown["methods"]
    assert "None" not in shown["provenance"]


@pytest.mark.parametrize("result", [samples.static(), samples.crowded()], ids=["static", "full"])
def test_the_page_is_self_contained_and_names_stay_text(result):
    tags = page(result).tags
    ids = {attributes.get("id") for _, attributes in tags}
    assert [tag for tag, _ in tags if tag in ("script", "img", "link")] == ["script"]
    for _, attributes in tags:
        assert not {"src", "onerror"} & set(attributes)
        assert attributes.get("href", "#summary")[1:] in ids
    assert not {"\x00", "\u202e"} & set(report.html(result))


def test_every_candidate_of_a_wide_table_is_listed():
    result = samples.wide(2000)
    shown = page(result)
    for section in ("methods", "features"):
        assert {row.name for row in result.features} <= set(re.findall(r"\w+", shown[section]))


def test_bars_are_as_long_as_their_values():
    chart = Bars(title="", axis="", bars=[Bar("a", 4, marked=True), Bar("b", -1)])
    plot = layout.arranged([chart])[0][0]
    (x, long), (start, short) = (
        map(float, re.match(r"M(\S+) \S+?h([\d.]+)", plot.paths[pen]).groups())
        for pen in ("marked", "bar")
    )
    zero = next(tick.x for tick in plot.ticks if tick.text == "0")
    assert long == pytest.approx(4 * short, abs=0.5)
    assert x == zero == pytest.approx(start + short, abs=0.1)


def test_ticks_name_the_values_they_stand_at():
    chance = random.Random(0)
    for _ in range(300):
        size = 10 ** chance.uniform(-6, 11)
        low = chance.uniform(-3, 3) * size
        axis = scales.scale([low, low + size], 400)
        assert len(axis.ticks) >= 2
        for x, label in axis.ticks:
            digits = label.replace("−", "-").replace(",", "")
            value = float(digits.replace("k", "e3").replace("M", "e6").replace("bn", "e9"))
            assert axis.at(value) == pytest.approx(x, abs=0.11)
    years = scales.scale([10957, 12418], 400, dates=True)
    assert (years.at(11323), "2001") in years.ticks


@pytest.mark.parametrize(
    "values", [[], [0.0], [5.0, 5.0], [math.nan, math.inf], [1e-300, 2e-300], [-1e300, 1e300]]
)
def test_degenerate_charts_still_render(values):
    labels = [str(index) for index in range(len(values))]
    axes = {"title": "t", "x_axis": "x", "y_axis": "y"}
    charts = [
        Bars(title="t", axis="x", bars=[Bar("a", value, value, value) for value in values]),
        Curve(**axes, series=[Series("s", values, values, values, values)]),
        Curve(**axes, series=[Series("s", values, values)], dates=True, percent=True),
        Grid(**axes, columns=labels, rows=["r"], values=[values], legend="v"),
        Timeline(title="t", spans=[Span("a", value, value, 10) for value in values], dates=True),
        Swarm(title="t", axis="x", rows=[Dots("a", values, [0] * len(values))]),
    ]
    tags = page(replace(samples.static(), charts={"shap": charts})).tags
    assert sum(tag == "figure" for tag, _ in tags) == len(charts)
    geometry = " ".join(attributes.get("d", "") for _, attributes in tags)
    assert not re.search("nan|inf", geometry)


def test_a_result_read_back_from_json_gives_the_same_page():
    result = samples.review()
    again = msgspec.json.decode(msgspec.json.encode(result), type=type(result))
    assert page(again).sections == page(result).sections


def test_only_html_and_pdf_are_written(tmp_path):
    report.save(samples.static(), tmp_path / "new" / "r.HTML")
    assert "Pass." in (tmp_path / "new" / "r.HTML").read_text("utf-8")
    with pytest.raises(InputError, match=r"\.html or \.pdf"):
        report.save(samples.static(), tmp_path / "r.docx")


def test_html_needs_no_heavy_library():
    program = (
        "import sys; from featlint.core.result import Result; from featlint.output import report;"
        "report.html(Result(verdict='pass'));"
        "print({'weasyprint', 'numpy', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_overrides_replace_and_extend_templates(tmp_path):
    (tmp_path / "sections").mkdir()
    (tmp_path / "sections" / "masthead.html").write_text(
        "Risk office, {{ result.data.target }}: {% include 'featlint/sections/masthead.html' %}"
    )
    result = samples.review(samples.AWKWARD)
    result.data.target = "<i>"
    shown = page(result, tmp_path)
    assert shown["summary"].startswith("Risk office, <i>: 2030-03-04 featlint")
    assert shown["findings"] == page(result)["findings"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("{% include '../outside.html' %}", "outside that folder"),
        ("{% include 'link.html' %}", "outside that folder"),
        ("{% include 'featlint/../../outside.html' %}", "outside that folder|no template"),
        ("{% include 'settings.env' %}", "no template `settings.env`"),
        ("{{ result.__class__.__name__ }}", "unsafe"),
        ("{{ result.findings.clear() }}", "unsafe"),
        ("\n{{ result.verdikt }}", r"report\.html:2: .*verdikt"),
        ("\n\n{% if %}", r"report\.html:3: "),
        ("{% include 'report.html' %}", "recursion"),
    ],
)
def test_overrides_stay_in_their_sandbox(tmp_path, source, cause):
    folder = tmp_path / "team"
    folder.mkdir()
    (tmp_path / "outside.html").write_text("private")
    (folder / "settings.env").write_text("private")
    (folder / "link.html").symlink_to(tmp_path / "outside.html")
    (folder / "report.html").write_text(source)
    with pytest.raises(InputError, match=cause):
        report.html(samples.static(), folder)


def test_the_templates_that_0_1_documented_can_still_be_overridden(tmp_path):
    old = "summary findings change overview methods ledger workflow rules statements data signature"
    (tmp_path / "report.html").write_text(
        '{% extends "featlint/report.html" %}{% block sections %}'
        + "".join(f'{{% include "sections/{name}.html" %}}' for name in old.split())
        + '{{ result.findings | length | counted("finding") | prose }}, {{ paper }}{% endblock %}'
    )
    shown = page(samples.review(), tmp_path)
    assert shown["features"] == page(samples.review())["features"]
    assert "5 findings, False" in shown[None]


def test_a_missing_folder_of_overrides_is_refused(tmp_path):
    with pytest.raises(InputError, match="must name a folder"):
        report.html(samples.static(), tmp_path / "absent")


def test_the_declarations_are_shown_as_written(cli, configure, monkeypatch):
    monkeypatch.setenv("SOURCES", "private")
    Path("private").mkdir()
    Path("private/train.py").touch()
    more = """unavailable: ["pay*"]
exclude: [cents]
code: ["${SOURCES}/*.py"]
selection: {method: mrmr, top_k: 2}
time: tenure
model: {class: sklearn.tree.DecisionTreeClassifier, params: {max_depth: 3}}"""
    configure("spend, tenure, city", more)
    cli("check", "--report", "r.html")
    shown = Page(Path("r.html").read_text("utf-8"))
    for part in ("pay*", "cents", "${SOURCES}/*.py", "top_k: 2", "Classifier(max_depth=3)"):
        assert part in shown["statements"]
    assert "private" not in shown["statements"]
    assert "from 3 candidate columns" in shown["summary"]  # `tenure` also has a role


@pytest.mark.parametrize(
    ("method", "rows", "words"),
    [
        ("boruta", "train", "their scores flatter the list; the test score is the unbiased one"),
        ("boruta", "all", "every score here flatters"),
        ("pairwise_correlation", "train", ""),
    ],
)
def test_page_one_says_what_the_selection_does_to_the_scores(method, rows, words):
    declared = Declared(selection=[{"method": method, "fitted_on": rows}])
    summary = page(replace(samples.review(), declared=declared))["summary"]
    assert words in summary
    assert ("flatter" in summary) == bool(words)


def test_figures_that_include_a_leak_are_marked():
    result = samples.review()
    result.scores.test = result.scores.configured
    shown = page(result)
    for label in ("As configured", "On the test rows"):
        assert re.search(rf"{label} \d[^A-Z]* with a suspected leak", shown["summary"])
    assert shown["summary"].count("with a suspected leak") == 2
    assert "come from the model that includes it" in shown["methods"]


def test_a_capped_table_shows_the_features_in_use_before_the_cut_ones():
    result = replace(samples.wide(60), findings=[])
    weakest = [row.feature.name for row in methods.methods(result, 60).rows[-5:]]
    result.features = [
        replace(row, used=row.name in weakest, pearson=None) for row in result.features
    ]
    assert [row.feature.name for row in methods.methods(result, 8).rows[-5:]] == weakest
