"""The cache changes how long a run takes, and nothing else."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from hashlib import sha256
from pathlib import Path

import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from featlint.config.load import from_keys, load
from featlint.core import store
from featlint.core.store import Store
from featlint.engine import cache, registry, run
from featlint.engine.options import RunOptions
from featlint.models.user import cost
from featlint.models.user.refit import Refit

ALL = "spend, cents, tenure, city, payout"
WAIVER = "waivers: [{rule: likely-leak, reason: known, by: board, expires: 2999-01-01}]"


def counting(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(1) or real(*given))
    return calls


@pytest.fixture
def reads(monkeypatch):
    """One item for each time that the data was read."""
    return counting(monkeypatch, run, "measuring")


def lint(**options):
    return run.lint(load(Path("featlint.yaml")), RunOptions(**options))


def test_a_cached_result_is_the_cold_one(configure, reads):
    configure(ALL)
    cold, first, again = lint(charts=True, cache=False), lint(charts=True), lint(charts=True)
    assert len(reads) == 2
    assert repr(cold) == repr(first) == repr(again)
    assert again.data.sha256 == sha256(Path("data.csv").read_bytes()).hexdigest()


def test_a_rerun_and_its_report_need_no_numeric_library(configure, cli):
    configure(ALL)
    script = "import sys; from featlint.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    command = [sys.executable, "-c", script, "check", "--report", "r.html"]
    subprocess.run(command, capture_output=True)
    first = Path("r.html").read_bytes()
    again = subprocess.run(command, capture_output=True, text=True)
    assert again.returncode == 1
    assert Path("r.html").read_bytes() == first
    assert not {"numpy", "pyarrow"} & set(again.stdout.split())


def test_the_provenance_of_a_cached_result_is_current(configure, git, reads):
    configure(more="# one")
    lint(command="first")
    configure(more="# two")
    git("add", ".")
    git("commit", "-m", "start")
    found = lint(command="second").provenance
    assert len(reads) == 1
    assert (found.command, found.commit) == ("second", git("rev-parse", "HEAD").stdout.strip())
    assert found.config_sha256 == sha256(Path("featlint.yaml").read_bytes()).hexdigest()


def replace_in(name, old, new):
    Path(name).write_text(Path(name).read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    "edit",
    [
        ("data.csv", "Accra", "Hanoi"),  # the size stays the same
        ("featlint.yaml", "data:", "\ndata:"),  # every line moves
        ("featlint.yaml", "random", "random, seed: 1"),
        ("features.txt", "tenure", "payout"),
        ("train.py", "1", "2"),
        ("old.json", "[]", '[{"rule": "no-signal", "severity": "info"}]'),
    ],
)
def test_any_change_to_an_input_is_measured_anew(configure, reads, edit):
    configure(more="code: ['*.py']\nbaseline: old.json")
    replace_in("featlint.yaml", "[spend, tenure]", "{from: features.txt}")
    Path("features.txt").write_text("spend\ntenure\n")
    Path("train.py").write_text("x = 1\n")
    Path("old.json").write_text('{"findings": []}')
    lint(), lint()
    assert len(reads) == 1
    replace_in(*edit)
    assert repr(lint()) == repr(lint(cache=False))
    assert len(reads) == 3


def test_options_and_software_are_part_of_the_key(configure, reads, monkeypatch):
    configure("spend, cents")
    assert lint().passed
    assert not lint(fail_on="warning").passed
    assert lint(fail_on="warning", ignore=("redundant-pair", "split-credit", "lost-signal")).passed
    lint(jobs=1)
    assert len(reads) == 3
    before = cache._software.__wrapped__()
    Path("site/new_plugin-1.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend("site")
    assert cache._software.__wrapped__() != before


def test_a_result_with_waivers_lasts_a_day(configure, reads, monkeypatch):
    configure(ALL, WAIVER)
    lint(), lint()
    monkeypatch.setattr(cache, "date", type("Later", (), {"today": lambda: date(2999, 1, 2)}))
    lint()
    assert len(reads) == 2


def test_data_that_changes_during_a_run_is_not_cached(configure, reads):
    configure()

    def meddle(step, done, steps):
        if step == "likely-leak":
            replace_in("data.csv", "Accra", "Hanoi")

    original = Path("data.csv").read_bytes()
    lint(progress=meddle)
    Path("data.csv").write_bytes(original)
    lint()
    assert len(reads) == 2


def test_user_code_plugins_and_incomplete_runs_are_not_cached(configure, churn, reads, monkeypatch):
    configure(more="model: {class: sklearn.tree.DecisionTreeClassifier}")
    lint(trust_code=True), lint(trust_code=True)
    configure()
    with monkeypatch.context() as patch:
        patch.setattr(registry, "has_plugins", lambda: True)
        lint(), lint()
    churn[:20].to_csv("data.csv", index=False)
    assert lint().verdict == lint().verdict == "incomplete"
    assert len(reads) == 6


FOREST = "model: {class: sklearn.ensemble.RandomForestClassifier, params: {n_estimators: %d}}\n"
STATED = "available: [{features: [tenure], reason: on the form, by: board}]"


@pytest.mark.parametrize("statement", [WAIVER, STATED])
def test_a_statement_costs_no_fit_of_the_users_model(configure, monkeypatch, statement):
    fits, fit = [], Refit.fit
    monkeypatch.setattr(Refit, "fit", lambda *a: fits.extend(a[1][:1]) or fit(*a))  # no constants
    configure(ALL, more=FOREST % 5)
    lint(charts=True)
    assert len(fits) == 5  # the list in use, once for each fold
    configure(ALL, more=FOREST % 5 + statement)
    warm = lint(charts=True)
    assert len(fits) == 5
    assert repr(lint(charts=True, cache=False)) == repr(warm)


def test_fits_are_not_reused_for_another_model_or_other_cells(configure, churn):
    def score(trees, table, **options):
        table.to_csv("data.csv", index=False)
        configure("spend, tenure, city", more=FOREST % trees)
        return lint(**options).scores.configured

    renamed = churn.assign(city=churn["city"].map(lambda name: name[::-1]))
    score(5, churn)
    for trees, table in (
        (6, churn),
        (5, renamed),
        (5, churn.assign(tenure=churn["tenure"][::-1].values)),
    ):
        assert score(trees, table) == score(trees, table, cache=False)


def test_the_users_own_code_is_never_answered_from_the_cache():
    class Own(LogisticRegression):
        pass

    assert cost.identity(LogisticRegression(C=1)) != cost.identity(LogisticRegression(C=2))
    for model in (Own(), make_pipeline(FunctionTransformer(counting), LogisticRegression())):
        assert cost.identity(model) is None


def test_a_frame_is_fingerprinted_by_its_content(churn):
    config = from_keys({"target": "y"})
    churn["city"] = churn["city"].astype("category")
    changed = churn.assign(city=churn["city"].cat.rename_categories({"Lima": "Lome"}))
    frames = churn, churn.copy(), changed
    one, same, other = (run.lint(config, RunOptions(), frame).data.sha256 for frame in frames)
    assert one == same != other


def test_no_cache_neither_reads_nor_writes(configure, cli, cache_folder, reads):
    configure()
    cli("check", "--no-cache")
    assert not cache_folder.exists()
    cli("check"), cli("check", "--no-cache")
    assert len(reads) == 3


def test_damaged_entries_and_an_unusable_folder_cost_only_time(configure, cli, cache_folder):
    configure(ALL)
    expected = cli("check", "--format", "json").stdout
    for at, entry in enumerate(cache_folder.glob("[0-9a-f]*")):
        content = entry.read_bytes()
        entry.write_bytes([content[:-9], b"", content.replace(b"fail", b"pass")][at % 3])
    assert cli("check", "--format", "json").stdout == expected
    cache_folder.rename(cache_folder.with_name("moved"))
    cache_folder.write_text("a file is in the way")
    assert cli("check", "--format", "json").stdout == expected
    assert json.loads(expected)["verdict"] == "fail"


def test_a_cache_in_the_project_is_ignored_by_git_and_unused_once_committed(
    configure, git, reads, monkeypatch
):
    monkeypatch.setenv("FEATLINT_CACHE_DIR", "cache")
    configure()
    lint(), lint()
    assert len(reads) == 1
    assert "cache" not in git("status", "--short").stdout
    git("add", "--force", "cache")
    lint()
    assert len(reads) == 2


def test_the_store_is_bounded_and_removes_only_its_own(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 80_000)
    draft, foreign = tmp_path / f".{'a' * 64}.0123456789ab.tmp", tmp_path / "notes.txt"
    draft.write_bytes(bytes(1000))
    foreign.write_bytes(bytes(1000))
    kept = Store(tmp_path, b"")
    for key in range(256):
        kept.put(bytes([key]), bytes(2000))
    kept.put(b"huge", bytes(90_000))
    assert sum(each.stat().st_size for each in tmp_path.iterdir()) < 82_000
    assert (kept.get(b"\0"), kept.get(b"\xff")) == (None, bytes(2000))
    assert (draft.exists(), foreign.exists()) == (False, True)


def test_runs_at_once_see_whole_entries_only(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 400_000)

    def use(turn):
        key = bytes([turn % 20])
        return Store(tmp_path, b"").recall(key, lambda: key * 40_000) == key * 40_000

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(use, range(400)))
