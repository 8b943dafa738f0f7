"""A small table with every kind of column, and ways to load and compare it."""

from pathlib import Path

import numpy as np
import pandas as pd

from featlint import sources
from featlint.config.load import from_keys
from featlint.core.runner import Runner
from featlint.data import load as loader


def mixed(rows=120, seed=0):
    random = np.random.default_rng(seed)
    start = pd.Timestamp("2024-01-01")
    return pd.DataFrame(
        {
            "amount": random.lognormal(7, 0.6, rows).round(2),
            "age": random.integers(18, 80, rows),
            "refund": np.where(random.random(rows) < 0.4, random.uniform(1, 9, rows), np.nan).round(
                1
            ),
            "city": random.choice(["Köln", "Málaga", "Oslo, Norway"], rows),
            "member": random.random(rows) < 0.3,
            "joined": start + pd.to_timedelta(random.integers(0, 400, rows), "D"),
            "y": (random.random(rows) < 0.3).astype(int),
        }
    )


def load(config, frame=None, runner=None):
    return loader.load(config, sources.of(config, frame), runner or Runner(), stored=True)


def loaded(data, runner=None, **keys):
    """The Dataset of a frame or a path, with `y` as its target."""
    if isinstance(data, str | Path):
        return load(from_keys({"data": str(data), "target": "y", **keys}), runner=runner)
    return load(from_keys({"target": "y", **keys}), data, runner=runner)


def values(dataset, name, rows=None):
    """A column's numbers, or its labels."""
    at = [column.name for column in dataset.columns].index(name)
    x, column = (dataset.train if rows is None else rows).x[:, at], dataset.columns[at]
    if column.kind == "category":
        return [None if np.isnan(code) else column.levels[int(code)] for code in x]
    return [None if np.isnan(value) else value for value in x]


def assert_same(one, other, names=True):
    assert [c.kind for c in one.columns] == [c.kind for c in other.columns]
    if names:
        assert one.columns == other.columns
    for first, second in ((one.train, other.train), (one.test, other.test)):
        np.testing.assert_array_equal(first.x, second.x)
        np.testing.assert_array_equal(first.y, second.y)


def guessed(dataset):
    return " ".join(dataset.summary.guesses)
