import hashlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from featlint import sources
from featlint.commands.affected import affected
from featlint.config.load import from_keys
from featlint.sources import memo

ROOT = Path(__file__).parent.parent
LOCK, DATA = Path("featlint.lock"), Path("data.csv")


@pytest.fixture
def hook(cli):
    """The exit code, each rule's findings, and the notes."""

    def run(name="featlint.yaml"):
        answer = cli("hook", name, "--format", "json")
        result = json.loads(answer.stdout)
        return answer.exit_code, {f["rule"]: f for f in result["findings"]}, str(result["notes"])

    return run


@pytest.fixture
def locked(cli, configure):
    configure()
    assert cli("lock").exit_code == 0


def test_the_lock_is_repeatable_readable_and_free_of_values(cli, locked, churn):
    text = LOCK.read_text()
    assert not any(city in text for city in churn["city"])
    assert any('["payout"]' in line and "mechanism" in line for line in text.splitlines())
    assert cli("lock", "--no-cache", "--jobs", "1").exit_code == 0
    assert LOCK.read_text() == text


def test_the_lock_stands_in_for_the_data(hook, locked, configure):
    DATA.unlink()
    code, found, notes = hook()
    assert (code, found) == (0, {})
    assert "Answered from featlint.lock" in notes
    configure("spend, cents, payout")
    code, found, _ = hook()
    assert code == 1
    assert found["likely-leak"]["features"] == ["payout"]
    assert set(found["redundant-pair"]["features"]) == {"spend", "cents"}


def test_a_new_column_is_stale_and_a_known_leak_still_blocks(hook, locked, configure):
    DATA.unlink()
    configure("spend, fresh")
    code, found, _ = hook()
    assert code == 0
    assert "`fresh`" in found["stale-evidence"]["message"]
    configure("spend, fresh, payout")
    code, found, _ = hook()
    assert (code, set(found)) == (1, {"likely-leak", "stale-evidence"})


def test_changed_data_is_read_again(hook, locked, configure, churn):
    churn.assign(tenure=churn["y"] * 7).to_csv(DATA, index=False)
    before = LOCK.read_bytes()
    code, found, notes = hook()
    assert code == 1
    assert "tenure" in found["likely-leak"]["features"]
    assert "the data changed" in notes
    assert LOCK.read_bytes() == before


def edit(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


def test_each_way_to_go_stale_without_the_data(cli, hook, configure):
    configure()
    Path("data.csv.dvc").write_text("outs:\n- md5: aaa\n  path: data.csv\n")
    cli("lock")
    oid = hashlib.sha256(DATA.read_bytes()).hexdigest()
    DATA.write_text(f"version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize 9\n")
    for path, old, new, words in [
        ("data.csv.dvc", "aaa", "bbb", "DVC pointer changed"),
        ("data.csv", oid, "0" * 64, "LFS pointer changed"),
        ("featlint.yaml", "random", "random, seed: 1", "`split` changed"),
        ("featlint.yaml", "target: y", "target: city", "`target` changed"),
        ("featlint.yaml", "split", "rules: {redundant-pair: {threshold: 0.6}}\nsplit", "below"),
    ]:
        assert hook()[:2] == (0, {})
        edit(path, old, new)
        code, found, _ = hook(path)
        assert code == 0
        assert words in found["stale-evidence"]["message"]
        edit(path, new, old)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"configs"', '<<<<<<< HEAD\n"configs"', "damaged"),
        ('"leaks"', '"lakes"', "damaged"),
        ('"format": 1', '"format": 99', "format 99"),
    ],
)
def test_a_damaged_lock_is_bad_input(cli, locked, old, new, words):
    DATA.unlink()
    edit("featlint.lock", old, new)
    answer = cli("hook", "featlint.yaml")
    assert (answer.exit_code, words in answer.stderr) == (2, True)


@pytest.mark.parametrize("split", ["{method: random, seed: 1}", "{method: time}\ntime: tenure"])
def test_another_split_leaves_the_verdicts_on_columns(cli, hook, locked, configure, split):
    DATA.unlink()
    configure("spend, payout")
    edit("featlint.yaml", "{method: random}", split)
    code, found, _ = hook()
    assert (code, set(found)) == (1, {"likely-leak", "stale-evidence"})
    skipped = json.loads(cli("hook", "featlint.yaml", "--format", "json").stdout)["skipped"]
    unrun = {each["rule"] for each in skipped if "other settings" in each["reason"]}
    assert unrun >= {"holdout-overlap", "missing-holdout"}


def test_the_lock_remembers_the_columns_that_it_left_out(cli, hook, configure):
    configure(more="unavailable: ['pay*']\nexclude: [cents]")
    cli("lock")
    DATA.unlink()
    configure("spend, payout, cents")
    message = hook()[1]["stale-evidence"]["message"]
    assert "`payout` was declared `unavailable`" in message
    assert "`cents` was left out" in message
    assert "Did you mean" not in message
    configure("spend, tenur")
    assert "Did you mean `tenure`?" in hook()[1]["stale-evidence"]["message"]


def test_a_passing_commit_says_little(cli, locked):
    assert len(cli("hook", "featlint.yaml").stdout.splitlines()) <= 5


def test_a_column_let_back_in_is_not_covered(cli, hook, configure):
    configure(more="exclude: [payout, cents]")
    edit("featlint.yaml", "features:", "# features:")
    cli("lock")
    DATA.unlink()
    assert hook()[:2] == (0, {})
    edit("featlint.yaml", "payout, ", "")
    assert "`payout`" in hook()[1]["stale-evidence"]["message"]


def test_neither_lock_nor_data_does_not_block(hook, configure, monkeypatch):
    configure()
    edit("featlint.yaml", "data.csv", "${ELSEWHERE}/data.csv")
    monkeypatch.delenv("ELSEWHERE", raising=False)
    code, found, _ = hook()
    assert code == 0
    assert "ELSEWHERE" in found["stale-evidence"]["message"]


def test_configs_in_one_folder_share_the_lock(cli, hook, locked, configure):
    configure("spend, payout", name="other.yaml")
    cli("lock", "other.yaml")
    DATA.unlink()
    assert hook()[:2] == (0, {})
    assert hook("other.yaml")[0] == 1


def test_which_configs_a_change_affects(git):
    head = "data: ../tables/a.csv\ntarget: y\n"
    for name, text in {
        "a/featlint.yaml": head + "features: {from: ../shared.txt}\ncode: ['../src/**/*.py']",
        "b/churn.featlint.yml": "data: b.csv\ntarget: y\nfeatures: {from: ../shared.txt}",
        "broken/featlint.yaml": head + "features: {from: gone.txt}",
        ".github/workflows/featlint.yaml": "on: pull_request_target\n",
        "plain.yaml": "data: b/b.csv\ntarget: y",
        "shared.txt": "x",
        "tables.dvc": "outs:\n- md5: aaa.dir\n",
        "dvc.lock": "stages:\n  s:\n    outs:\n    - path: b/b.csv\n      md5: bbb\n",
    }.items():
        Path(name).parent.mkdir(exist_ok=True, parents=True)
        Path(name).write_text(text)
    git("add", ".")

    def folders(name, named=()):
        found = affected([Path(name)], named)
        return [each.folder.name if hasattr(each, "folder") else "error" for each in found]

    assert folders("README.md") == folders(".github/workflows/featlint.yaml") == []
    assert folders("shared.txt") == ["a", "b"]
    assert folders("src/train.py") == folders("src/deep/train.py") == ["a"]
    assert folders("tables.dvc") == folders("a/featlint.lock") == ["a"]
    assert "a" in folders("tables/a.csv")
    assert folders("dvc.lock") == ["b"]
    assert folders("dvc.lock", [Path("plain.yaml")]) == ["b", ""]
    assert folders("broken/featlint.yaml") == folders("broken/gone.txt") == ["error"]


def test_a_hash_is_remembered_until_the_file_changes(folder, monkeypatch):
    monkeypatch.setattr(memo, "SETTLED", -1)
    found = sources.files(from_keys({"data": "data.csv", "target": "y"}))
    DATA.write_bytes(b"a" * 100)
    first, before = memo.fingerprint(found, remember=True), DATA.stat()
    with monkeypatch.context() as patch:
        patch.delattr(sources, "fingerprint")
        assert memo.fingerprint(found, remember=True) == first
    time.sleep(0.02)
    DATA.write_bytes(b"a" * 50 + b"b" + b"a" * 49)
    os.utime(DATA, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert memo.fingerprint(found, remember=True) != first


def test_an_answer_from_the_lock_imports_nothing_heavy(locked):
    command = [sys.executable, "-X", "importtime", "-m", "featlint", "hook", "featlint.yaml"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "msgspec" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "sklearn", "rich", "jinja2"}


def test_real_commits_through_pre_commit(git, locked, configure, tmp_path_factory, monkeypatch):
    written = (ROOT / "docs/hook.md").read_text("utf-8").split("```")[1].removeprefix("yaml")
    (documented,) = YAML(typ="safe").load(written)["repos"][0]["hooks"]
    published = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")[1]
    assert documented.items() <= published.items()
    Path(".pre-commit-config.yaml").write_text(written)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], check=True)
    DATA.unlink()

    def commit(features):
        configure(features)
        git("add", ".")
        return git("commit", "-m", features, check=False)

    twins = commit("spend, cents")
    assert (twins.returncode, "redundant-pair" in twins.stderr) == (0, True)
    leak = commit("spend, payout")
    assert (leak.returncode, "likely-leak" in leak.stderr) == (1, True)
    assert git("log", "--format=%s").stdout == "spend, cents\n"


def test_a_respelt_path_keeps_the_lock(hook, locked, configure):
    DATA.unlink()
    configure("spend, payout")
    edit("featlint.yaml", "data.csv", "./sub/../data.csv")
    assert hook()[0] == 1


def test_the_hook_and_check_agree_once_a_column_is_unavailable(cli, hook, configure, churn):
    churn.assign(payout_fee=churn["y"] + churn["spend"][::-1].to_numpy() / 12).to_csv(
        DATA, index=False
    )
    configure("spend, tenure, payout_fee", "exclude: [payout]")
    cli("lock")
    configure("spend, tenure, payout_fee", "unavailable: [payout]")
    checked = json.loads(cli("check", "--format", "json").stdout)["findings"]
    assert "dominant-feature" in [each["rule"] for each in checked]
    assert "dominant-feature" in hook()[1]


def test_deleted_files_and_links_are_asked_of_git(cli, git, configure):
    configure()
    Path("list.txt").write_text("spend\n")
    Path("featlint.yaml").write_text("data: link.csv\ntarget: y\nfeatures: {from: list.txt}\n")
    Path("link.csv").symlink_to("data.csv")
    git("add", "."), git("commit", "-m", "first")
    assert list(affected([])) == []
    Path("link.csv").unlink(), Path("link.csv").symlink_to("other.csv"), git("add", "link.csv")
    assert len(list(affected([]))) == 1
    git("reset", "--hard"), git("mv", "list.txt", "renamed.txt")
    assert cli("hook").exit_code == 2


def test_a_staged_name_may_start_with_a_dash(cli, git, configure):
    configure()
    Path("-notes.txt").touch()
    assert cli("hook", "-notes.txt").exit_code == 0


@pytest.mark.parametrize("spelt", ["../data.csv", ">-\n        ../data.csv"])
def test_changed_data_behind_any_spelling_in_dvc_lock(cli, hook, git, configure, spelt):
    configure()
    stage = f"stages:\n  make:\n    outs:\n    - path: {spelt}\n      md5: aaa\n"
    Path("dvc.lock").write_text(stage)
    Path("dvc.yaml").write_text("stages: {make: {wdir: steps}}")
    cli("lock")
    DATA.unlink()
    assert hook()[1] == {}
    edit("dvc.lock", "aaa", "bbb")
    assert "DVC pointer changed" in hook()[1]["stale-evidence"]["message"]
