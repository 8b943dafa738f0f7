"""What users stored with a release still opens. Add a folder for each release; edit none."""

import shutil
from pathlib import Path

import msgspec
import pytest

from featlint.core.result import Result


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda p: p.name)
def stored(request, folder):
    shutil.copytree(request.param, folder, dirs_exist_ok=True)


def test_the_config_and_lock_still_block_a_leak(stored, cli, git):
    answer = cli("hook", "featlint.yaml")
    assert answer.exit_code == 1
    assert "likely-leak: `payout`" in answer.stdout
    assert "warning stale-evidence" not in answer.stdout


def test_the_result_opens_and_serves_as_a_baseline(stored, cli, churn):
    assert msgspec.json.decode(Path("result.json").read_bytes(), type=Result).verdict == "fail"
    churn.to_csv("data.csv", index=False)
    assert cli("check", "--baseline", "result.json").exit_code == 0
