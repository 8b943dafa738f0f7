import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from model_samples import (
    TASKS,
    assert_adds_up,
    assert_shuffles_match,
    fit_all,
    places,
    prepared,
    skill,
    table,
)
from sklearn.datasets import load_iris

from featlint.core.errors import InputError
from featlint.models import base, forest
from featlint.models.reference import Reference


def fitted(frame, **keys):
    dataset = prepared(frame, **keys)[1]
    return fit_all(Reference(dataset), dataset), dataset


def normal(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")


@pytest.mark.parametrize("task", TASKS)
def test_it_learns_and_its_shortcuts_are_exact(task, monkeypatch):
    monkeypatch.setattr(forest, "MOST_CELLS", 700)  # several batches of groups
    model, dataset = fitted(table(task, 800))
    assert skill(model, dataset.test) > 0.8
    assert_shuffles_match(model, dataset)
    assert_adds_up(model, dataset.test)  # LightGBM's own sums against the flat trees


def test_the_choice_of_the_positive_class_changes_nothing():
    one, other = (fitted(table("binary"), positive=label) for label in ("churned", "stayed"))
    chances = [model.predict(dataset.test).expected for model, dataset in (one, other)]
    np.testing.assert_allclose(chances[0], 1 - chances[1], atol=1e-7)


def test_threads_and_pickles_change_nothing():
    dataset = prepared(table("binary"))[1]
    reference = Reference(dataset)

    def predictions(source, job):
        model = source.fit(range(2 + job % 4), np.arange(job, 300))
        return pickle.loads(pickle.dumps(model)).predict(dataset.test).expected

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda job: predictions(reference, job), range(12)))
    copy = pickle.loads(pickle.dumps(reference))
    np.testing.assert_array_equal(together, [predictions(copy, job) for job in range(12)])


def test_thirty_rows_are_enough():
    iris = (
        load_iris(as_frame=True)
        .frame.rename(columns={"target": "y"})
        .sample(frac=1, random_state=0)
    )
    dataset = prepared(iris, task="multiclass")[1]
    chances = Reference(dataset).fit(range(4), np.arange(30)).predict(dataset.test).expected
    assert np.median(chances[np.arange(len(chances)), dataset.test.y]) > 0.9


def test_it_finds_an_xor_beside_stronger_effects():
    x = normal(4000, 10)
    model, dataset = fitted(x.assign(y=x.x0 + 1.5 * x.x1**2 + 2 * np.sign(x.x2 * x.x3)))
    assert skill(model, dataset.test) > 0.85


def test_a_wide_table_keeps_suppressors_and_favoured_columns():
    x = normal(1200, 400)
    frame = x.assign(x0=x.x0 + x.x1, y=2 * x.x0 + 2 * np.sign(x.x2 * x.x3))
    dataset = prepared(frame)[1]
    model = fit_all(Reference(dataset, favour=places(dataset, "x2", "x3")), dataset)
    assert skill(model, dataset.test) > 0.8
    assert list(Reference(dataset).notes())


def test_an_identifier_carries_nothing_even_in_a_sorted_table():
    frame = table("binary").sort_values("y")[["y"]].assign(ref=[f"r{i}" for i in range(400)])
    dataset = prepared(frame, features=["ref"])[1]
    assert np.ptp(fit_all(Reference(dataset), dataset).predict(dataset.train).expected) == 0


@pytest.mark.parametrize("value", [0, 7, np.nan])
@pytest.mark.parametrize("task", TASKS)
def test_without_information_it_predicts_the_average(task, value):
    dataset = prepared(table(task))[1]
    y = dataset.train.y
    flat = replace(dataset, train=replace(dataset.train, x=np.full_like(dataset.train.x, value)))
    average = np.bincount(y) / len(y) if task == "multiclass" else y.mean()
    for columns in ([], places(dataset, "size", "noise")):
        model = Reference(flat).fit(columns, np.arange(len(y)))
        np.testing.assert_allclose(model.predict(dataset.test).expected[0], average, atol=1e-6)
        assert list(model.shuffled(dataset.test, [[0]], np.arange(100))) == [None]
        assert not model.explain(dataset.test).values.any()


def test_a_class_missing_from_the_fold_keeps_a_small_chance():
    dataset = prepared(table("multiclass"))[1]
    model = Reference(dataset).fit(range(5), np.flatnonzero(dataset.train.y != 1))
    chances = model.predict(dataset.test).expected[:, 1]
    assert 0 < chances.min() < chances.max() < 0.02


def test_weights_count():
    x = normal(800, 2)
    heavy = np.arange(800) % 2 == 0
    frame = x.assign(y=np.where(heavy, x.x0, -x.x0), w=np.where(heavy, 50, 1))
    model, dataset = fitted(frame, weight="w")
    x0 = dataset.test.x[:, places(dataset, "x0")[0]]
    assert np.corrcoef(model.predict(dataset.test).expected, x0)[0, 1] > 0.9


def test_units_and_a_wild_target_do_not_wreck_it():
    x = normal(1000, 3)
    frame = x.assign(y=1e12 + x.x0)
    frame.loc[3, "y"] = 1e15
    model, dataset = fitted(frame)
    assert skill(model, dataset.test) > 0.9


def test_a_rare_flag_is_seen_among_many_rows():
    flag = np.arange(12_000) % 400 == 1
    frame = normal(12_000, 1).assign(
        flag=np.where(flag, 1, np.where(np.arange(12_000) % 2, 0, np.nan))
    )
    model, dataset = fitted(frame.assign(y=flag * 1))
    assert skill(model, dataset.test) == 1


def test_without_openmp_the_error_names_the_install_command(monkeypatch):
    def absent(name):
        raise OSError("libgomp.so.1: cannot open shared object file")

    monkeypatch.setattr(base, "import_module", absent)
    with pytest.raises(InputError, match="apt install libgomp1"):
        base.imported("lightgbm")
