"""Fixtures that several test files share."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from featlint.cli import main

HEAD = "data: data.csv\ntarget: y\nsplit: {method: random}\n"


@pytest.fixture(autouse=True)
def _clean_environment(monkeypatch):
    """No test depends on the caller's settings, or touches the repository that holds the tests."""
    for name in list(os.environ):
        if name.startswith("GIT_") or name in ("FEATLINT_TRUST_CODE", "FORCE_COLOR"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture(autouse=True, scope="session")
def _spare_the_users_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEATLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of its own."""
    path = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("FEATLINT_CACHE_DIR", str(path))
    return path / "entries"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder):
    """Runs `featlint` in this process. The answer has exit_code, stdout and stderr."""
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def git(folder):
    """Makes the working folder a repository that ignores data.csv, and runs git in it."""

    def run(*arguments, check=True):
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=check)

    run("init")
    Path(".gitignore").write_text("data.csv\n")
    return run


@pytest.fixture
def churn():
    """`spend` and `tenure` predict y, `cents` is a twin of `spend`, and `payout` is a leak."""
    random, rows = np.random.default_rng(1), 600
    spend, tenure = random.normal(50, 10, rows).round(2), random.integers(1, 60, rows)
    y = ((spend - 50) / 10 - (tenure - 30) / 18 + random.logistic(size=rows) > 0).astype(int)
    paid = (y == 1) & (random.random(rows) < 0.7)
    columns = {
        "spend": spend,
        "cents": spend * 100,
        "tenure": tenure,
        "city": random.choice(["Lima", "Accra", "Hanoi"], rows),
        "payout": np.where(paid, random.uniform(5, 80, rows).round(2), np.nan),
    }
    return pd.DataFrame({**columns, "y": y})


@pytest.fixture
def configure(folder, churn):
    """Saves the churn table as data.csv. The function writes a config with these features."""
    churn.to_csv("data.csv", index=False)

    def write(features="spend, tenure", more="", name="featlint.yaml"):
        Path(name).write_text(f"{HEAD}features: [{features}]\n{more}\n", encoding="utf-8")

    return write
