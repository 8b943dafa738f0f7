"""Splits against scikit-learn, and samples and partitions against the whole table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupShuffleSplit, train_test_split
from tables import assert_same, guessed, loaded, mixed, values

from featlint.core.errors import InputError
from featlint.core.runner import Runner
from featlint.data import sample
from featlint.data.values import levels
from featlint.sources import table
from featlint.sources.formats import lines


def numbered(rows=120, seed=0):
    return mixed(rows, seed).assign(row=np.arange(rows))


def held_out(dataset):
    return values(dataset, "row", dataset.test)


@pytest.mark.parametrize("stratify", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_random_split_is_train_test_split(seed, stratify):
    random = np.random.default_rng(seed)
    frame, share = numbered(97 + seed), random.choice([0.1, 0.25, 0.33, 0.5])
    labels = [["b", "a", "C"], [10, 9, 2, 1]][seed % 2]
    frame["y"] = pd.Series(np.resize(labels, len(frame))).mask(frame["row"] % 11 == 3)
    known = frame.dropna(subset="y")
    by = known["y"] if stratify else None
    _, test = train_test_split(known, test_size=share, random_state=seed, stratify=by)
    split = {"method": "random", "test_size": share, "seed": seed, "stratify": stratify}
    assert held_out(loaded(frame, split=split)) == sorted(test["row"])


@pytest.mark.parametrize("spell", [int, float, "id{}".format, lambda n: 2**60 + n])
def test_a_group_split_is_group_shuffle_split(spell):
    frame = numbered()
    frame["who"] = [spell(int(age) - 18) for age in frame["age"]]
    _, test = next(
        GroupShuffleSplit(test_size=0.3, random_state=4).split(frame, groups=frame["who"])
    )
    dataset = loaded(frame, group="who", split={"method": "group", "test_size": 0.3, "seed": 4})
    assert held_out(dataset) == list(test)
    assert len(dataset.groups) == frame["who"].nunique()


def test_rows_without_a_group_share_none():
    dataset = loaded(numbered(4, 1).assign(who=["a", None, "a", None], y=[0, 1, 0, 1]), group="who")
    assert list(dataset.train.group) == [0, 1, 0, 2]
    assert dataset.groups[0].as_py() == "a"


def test_a_time_split_keeps_each_moment_whole():
    frame = numbered().assign(when=np.arange(120)[::-1] // 7)
    dataset = loaded(frame, time="when", group="when", split={"method": "time"})
    assert dataset.train.time.max() < dataset.test.time.min()
    assert len(dataset.test) == 22  # the nearest to 24 that whole moments allow
    assert not len(loaded(frame.assign(when=1), time="when", split={"method": "time"}).test)


@pytest.mark.parametrize(
    ("words", "test"),
    [
        (["Train", "TEST "], 60),
        (["train", "valid"], 60),
        (["train", "val", "test"], 40),
        (["train"], 0),
    ],
)
def test_a_column_split(words, test):
    frame = numbered().assign(part=np.resize(words, 120))
    dataset = loaded(frame, split={"method": "column", "column": "part"})
    assert (len(dataset.train), len(dataset.test)) == (120 - test, test)
    assert "part" not in {column.name for column in dataset.columns}


@pytest.mark.parametrize(("word", "problem"), [("fold 1", "not `fold 1`"), ("test", "no training")])
def test_a_bad_split_column(word, problem):
    with pytest.raises(InputError, match=problem):
        loaded(numbered().assign(part=word), split={"method": "column", "column": "part"})


def test_a_test_file_shares_the_coding(folder):
    frame = numbered()
    frame[:90].to_parquet("train.parquet")
    frame[90:].iloc[:, ::-1].to_csv("test.csv", index=False)
    split = {"method": "files", "test": "test.csv"}
    marked = frame.assign(part=["train"] * 90 + ["test"] * 30)
    by_column = loaded(marked, split={"method": "column", "column": "part"})
    assert_same(loaded("train.parquet", split=split), by_column)
    frame.drop(columns="age").to_csv("test.csv", index=False)
    with pytest.raises(InputError, match=r"`test\.csv` lacks `age`"):
        loaded("train.parquet", split=split)


@pytest.mark.parametrize("method", ["cv", "none"])
def test_without_a_holdout_every_row_trains(method):
    dataset = loaded(numbered(), split={"method": method})
    assert (len(dataset.train), dataset.test.x.shape) == (120, (0, 7))
    assert dataset.full is None


@pytest.fixture
def small_limits(monkeypatch, folder):
    """Makes 3,000 rows a large table."""
    for module, name, value in (
        (sample, "TRAIN_ROWS", 500),
        (sample, "TEST_ROWS", 200),
        (sample, "LEAST_GROUPS", 20),
        (table, "MOST_BATCH_ROWS", 400),
        (lines, "BATCH_CHARACTERS", 20_000),
        (lines, "LEAST_BATCH_ROWS", 1),
        (levels, "MOST_LEVELS", 100),
    ):
        monkeypatch.setattr(module, name, value)


def batches(full, jobs=1):
    return full.map(lambda train, test: (train, test), Runner(jobs))


def large():
    frame = numbered(3000)
    frame.loc[::9, "city"] = 'two\nlines, "quoted"'
    frame.loc[2990, "city"] = "seen once"
    return frame


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("name", ["frame", "a.parquet", "a.csv.gz"])
def test_batches_hold_every_row_in_the_coding_of_the_sample(name):
    frame, keys = large(), {"split": {"method": "random"}, "weight": "age", "time": "joined"}
    frame.to_parquet("a.parquet", row_group_size=1700)
    frame.to_csv("a.csv.gz", index=False)
    dataset = loaded(frame if name == "frame" else name, Runner(3), **keys)
    assert_same(dataset, loaded(frame, Runner(1), **keys))
    assert "500 of 2,400 training rows and 200 of 600 test rows" in dataset.summary.sampling

    for parts in (batches(pickle.loads(pickle.dumps(dataset.full)), jobs) for jobs in (1, 3)):
        assert len(parts) > 5
        seen = []
        for rows in (rows for pair in parts for rows in pair):
            expected = frame.loc[values(dataset, "row", rows)]
            assert values(dataset, "city", rows) == list(expected["city"])
            assert list(rows.y) == list(expected["y"])
            assert list(rows.weight) == list(expected["age"])
            seen += list(expected["row"])
        assert sorted(seen) == list(range(3000))


@pytest.mark.usefixtures("small_limits")
def test_a_late_value_decides_the_type_and_a_late_fault_gets_its_line():
    frame = numbered(3000).astype({"age": object})
    frame.loc[2999, "age"] = "1,234.5"
    frame.to_csv("a.csv", index=False)
    dataset = loaded("a.csv")
    assert values(dataset, "age", batches(dataset.full)[-1][0])[-1] == 1234.5
    pd.DataFrame([range(9)]).to_csv("a.csv", mode="a", header=False)
    with pytest.raises(InputError, match="Line 3002 "):
        loaded("a.csv")


@pytest.mark.usefixtures("small_limits")
def test_an_identifier_has_one_code_for_levels_outside_the_sample():
    dataset = loaded(pd.DataFrame({"id": [f"k{n}" for n in range(3000)], "y": [0, 1] * 1500}))
    codes = np.concatenate([train.x[:, 0] for train, _ in batches(dataset.full)])
    assert len(dataset.columns[0].levels) == 500
    assert (codes == 500).sum() == 2500


@pytest.mark.usefixtures("small_limits")
def test_a_sample_keeps_rare_classes_and_weights_them_back():
    dataset = loaded(numbered(3000).assign(y=np.arange(3000) % 100 == 0))
    train, rows = dataset.train, values(dataset, "row")
    assert (len(train), train.y.sum()) == (500, 30)
    assert np.average(train.y, weights=train.weight) == pytest.approx(0.01)
    assert rows == sorted(rows)
    assert np.histogram(rows, 5, (0, 3000))[0].min() > 70


@pytest.mark.usefixtures("small_limits")
def test_a_sample_takes_whole_groups():
    dataset = loaded(numbered(3000).assign(who=np.arange(3000) % 500), group="who")
    assert set(np.unique(dataset.train.group, return_counts=True)[1]) == {6}


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("labels", [["p", "q"], ["p", "q", "r"]])
def test_the_test_rows_targets_change_nothing_else(labels):
    random, split = np.random.default_rng(0), {"method": "column", "column": "part"}
    frame = large().assign(part=["test", "train"] * 1500, y=random.choice(labels, 3000))
    before = loaded(frame, split=split)
    frame.loc[::2, "y"] = before.task.classes[1]
    after = loaded(frame, split=split)
    assert (before.task, before.columns, guessed(before)) == (
        after.task,
        after.columns,
        guessed(after),
    )
    np.testing.assert_array_equal(before.train.x, after.train.x)
    np.testing.assert_array_equal(before.train.y, after.train.y)
    np.testing.assert_array_equal(before.test.x, after.test.x)


def test_groups_and_classes_that_are_digits_as_text_sort_as_text():
    codes = np.random.default_rng(0).integers(1, 30, 400).astype(str)
    frame = pd.DataFrame({"row": np.arange(400), "g": codes, "y": np.resize(["2", "10", "9"], 400)})
    by_group = next(GroupShuffleSplit(1, test_size=0.2, random_state=0).split(frame, groups=codes))
    dataset = loaded(frame, group="g", split={"method": "group"})
    assert values(dataset, "row", dataset.test) == sorted(by_group[1])
    stratified = train_test_split(frame["row"], test_size=0.2, random_state=0, stratify=frame["y"])
    dataset = loaded(frame, task="multiclass", split={"method": "random", "stratify": True})
    assert values(dataset, "row", dataset.test) == sorted(stratified[1])


def test_partitions_are_in_pyarrows_order(folder):
    for at, name in enumerate(["k=a", "k=a-b", "k=a.b", "k=10", "k=9"]):
        (folder / "parts" / name).mkdir(parents=True)
        pd.DataFrame({"row": [at, at + 9], "y": [0, 1]}).to_parquet(f"parts/{name}/0.parquet")
    assert values(loaded("parts"), "row") == list(pd.read_parquet("parts")["row"])
