"""Tables that are larger than the sample, on one machine and on a cluster."""

import os
import socket
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import load

from featlint.config.load import from_keys
from featlint.core.errors import InputError
from featlint.data import sample
from featlint.data.dataset import Column
from featlint.engine import cluster
from featlint.engine.options import RunOptions
from featlint.engine.run import lint
from featlint.measurements.bins import binned
from featlint.models import reference

KEYS = {"data": "data.parquet", "target": "y", "split": {"method": "random"}}


def table(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 8)), columns=list("abcdefgh"))
    y = (frame.a - frame.b + random.logistic(size=rows) > 1).astype(int)
    return frame.assign(twin=frame.a * 3, paid=y * random.binomial(1, 0.2, rows), y=y)


def named(result, rule):
    return {name for each in result.findings if each.rule == rule for name in each.features}


@pytest.mark.parametrize(("usual", "rare"), [(0, 1), (np.nan, 2.5), ("open", "closed")])
def test_a_leak_that_the_sample_lacks_is_found(folder, monkeypatch, usual, rare):
    monkeypatch.setattr(sample, "TRAIN_ROWS", 1000)
    frame = table(30_000).drop(columns="paid").assign(row=range(30_000))
    dataset = load(from_keys(KEYS), frame)
    seen = dataset.train.x[:, [each.name for each in dataset.columns].index("row")]
    flagged = frame.row.isin(frame.row[(frame.y == 1) & ~frame.row.isin(seen)][:60])
    frame.drop(columns="row").assign(flag=np.where(flagged, rare, usual)).to_parquet("data.parquet")
    result = lint(from_keys(KEYS), RunOptions(charts=True))
    assert result.verdict == "fail"
    assert named(result, "likely-leak") == {"flag"}
    assert not named(result, "constant-feature")


@pytest.mark.parametrize("distinct", [1, 2, 7, 256, 5000])
def test_bins_agree_with_a_plain_search(distinct):
    random = np.random.default_rng(distinct)
    scale = binned(Column("x", "number"), random.integers(0, distinct, 3000) * 2.0).scale
    values = np.append(random.integers(-2, 2 * distinct + 2, 1000), np.nan)
    expected = sum(np.searchsorted(scale.cuts, values[:-1], side) for side in ("left", "right"))
    assert scale.codes(values).tolist() == [*expected, scale.size - 1]


def test_muting_columns_gives_the_model_that_leaving_them_out_does(monkeypatch):
    dataset = load(from_keys({"target": "y"}), table(3000))
    columns = [j for j, each in enumerate(dataset.columns) if each.name != "paid"]
    muted = reference.Reference(dataset).fit(columns, np.arange(2000))
    monkeypatch.setattr(reference, "MANY", 10**9)
    left_out = reference.Reference(dataset).fit(columns, np.arange(2000))
    assert len(muted.inputs.columns) > len(left_out.inputs.columns)
    assert np.array_equal(
        muted.predict(dataset.train).expected, left_out.predict(dataset.train).expected
    )


@pytest.fixture(scope="module")
def workers():
    """Two worker processes, whose working folder is not the tests'."""
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(host="127.0.0.1", **options) as local:
        yield local


@pytest.fixture
def sampled(folder, monkeypatch):
    monkeypatch.setattr(sample, "TRAIN_ROWS", 1000)
    for at, rows in enumerate(np.array_split(np.arange(4000), 4)):
        table(4000).iloc[rows].to_parquet(f"{at}.parquet", index=False)
    return KEYS | {"data": "*.parquet"}


def both_ways(keys, workers):
    addresses = (None, workers.scheduler_address)
    return [lint(from_keys(keys), RunOptions(cache=False, scheduler=each)) for each in addresses]


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(sampled, workers, folder):
    from distributed import Client, WorkerPlugin

    class Die(WorkerPlugin):
        """The first worker to begin its fifth task dies on the spot."""

        begun, marker = 0, folder / "killed"

        def transition(self, key, start, finish, **_):
            self.begun += finish == "executing"
            if self.begun == 5 and not self.marker.exists():
                self.marker.touch()
                os._exit(1)

    with Client(workers, set_as_default=False) as client:
        client.register_plugin(Die())
    local, remote = both_ways(sampled, workers)
    assert Path("killed").exists()
    assert repr(remote) == repr(local)
    assert named(remote, "likely-leak") == {"paid"}


def test_a_cluster_fits_the_users_model(sampled, workers):
    model = {"class": "sklearn.tree.DecisionTreeClassifier", "params": {"max_depth": 4}}
    local, remote = both_ways(sampled | {"model": model}, workers)
    assert "DecisionTreeClassifier" in remote.scores.configured.model
    assert repr(remote) == repr(local)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "PATIENCE", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at `{address}`"):
            cluster.Cluster(address)


def test_a_scheduler_without_workers_is_refused(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "PATIENCE", 1)
    options = {"n_workers": 0, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as empty,
        pytest.raises(InputError, match="has no workers"),
    ):
        cluster.Cluster(empty.scheduler_address)


def test_without_dask_the_package_is_named(configure, cli, monkeypatch):
    configure()
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = cli("check", "--scheduler", "tcp://127.0.0.1:1")
    assert done.exit_code == 2
    assert "dask[distributed]" in done.stderr
