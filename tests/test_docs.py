"""The manual's commands, code and links work, and its generated pages are fresh."""

import re
import runpy
import shlex
import sys
import textwrap
import types
from pathlib import Path

import pytest

from featlint.core.errors import InputError
from featlint.engine import registry
from featlint.output import report

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    found = re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"))
    return [textwrap.dedent(block) for block in found]


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.splitlines())
    # A cluster and a terminal have their own tests.
    return [line for line in lines if re.match(r"featlint (?!review|.*--scheduler)", line)]


@pytest.fixture
def with_pdf():
    try:
        report.check(Path("report.pdf"))
    except InputError:
        pytest.skip("Pango is not installed")


@pytest.mark.parametrize("page", [p for p in PAGES if commands(p)], ids=lambda page: page.name)
def test_the_commands_run(page, cli, git, configure, churn, with_pdf):
    churn.rename(columns={"y": "churned"}).to_csv("train.csv", index=False)
    Path("models/churn").mkdir(parents=True)
    churn.to_csv("models/churn/data.csv", index=False)
    configure(name="models/churn/featlint.yaml")
    if "featlint init" not in page.read_text("utf-8").partition("```sh")[2]:
        configure()
    git("add", "-A")
    for message in ("first", "second"):
        git("commit", "--allow-empty", "-m", message)
    git("branch", "-M", "main")
    for line in commands(page):
        command, _, output = line.partition(" #")[0].partition(" > ")
        answer = cli(*shlex.split(command)[1:])
        assert answer.exit_code in (0, 1), f"{line}: {answer.stderr}"
        assert isinstance(answer.exception, SystemExit | None), line
        if output:
            Path(output.strip()).write_text(answer.stdout, "utf-8")


def test_the_api_examples_run(configure, churn, with_pdf):
    configure()
    x = churn[["spend", "tenure"]].assign(plan=churn["y"].where(churn.index % 2 == 0, 0))
    x["plan"] = x["plan"].mask(churn.index % 5 == 0, 1).map({0: "basic", 1: "plus"})
    scope = {"frame": x.assign(churned=churn["y"]), "X": x, "y": churn["y"]}
    for block in blocks(ROOT / "docs/api.md", "python")[:2]:
        exec(block, scope)
    assert Path("report.pdf").exists()
    assert list(scope["pipeline"][0].get_feature_names_out()) == list(x)


def test_the_contributors_rule_passes_its_test(monkeypatch):
    source, test = blocks(ROOT / "docs/architecture.md", "python")
    module = types.ModuleType("example_rule")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    exec(source, vars(module))
    monkeypatch.setitem(registry.rules(), module.check.name, module.check)
    exec(test, scope := {})
    scope["test_only_a_mostly_missing_feature_is_named"]()


def test_the_generated_files_are_fresh():
    for path, text in runpy.run_path(str(ROOT / "docs/generate.py"))["generated"]().items():
        assert path.read_text("utf-8") == text, "run: python run.py docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
