"""Permutation importance against scikit-learn's function: python benchmarks/permutation.py

Both sides get the same fitted model, rows, shuffles and metric, on one core. featlint's time
includes converting the model to flat trees and checking them. Exits 1 if a goal is missed.
"""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance

from featlint import sources
from featlint.config.load import from_keys
from featlint.config.schema import Config
from featlint.core.runner import Runner
from featlint.data.dataset import Dataset
from featlint.data.load import load
from featlint.models.user import user_model
from featlint.stats import Array

GOALS = {40: 15, 200: 70}  # columns: how many times faster
TRAIN, TEST, REPEATS, SEED = 4000, 2000, 5, 0
MODELS = {
    "LightGBM": lambda: LGBMRegressor(n_jobs=1, verbose=-1),
    "random forest": lambda: RandomForestRegressor(
        50, min_samples_leaf=5, max_features=0.3, random_state=0
    ),
}


def table(columns: int) -> tuple[pd.DataFrame, Array]:
    random = np.random.default_rng(columns)
    x = random.normal(size=(TRAIN + TEST, columns))
    y = x[:, 0] + x[:, 1] ** 2 + np.sign(x[:, 2] * x[:, 3]) + random.normal(size=len(x))
    return pd.DataFrame(x).add_prefix("x"), y


def shuffles() -> Iterator[Array]:
    """The row orders that scikit-learn draws. Each is applied on top of the one before."""
    random = np.random.RandomState(np.random.RandomState(SEED).randint(2**31))
    order, donors = np.arange(TEST), np.arange(TEST)
    for _ in range(REPEATS):
        random.shuffle(order)
        donors = donors[order]
        yield donors


def importances(config: Config, dataset: Dataset, estimator: Any) -> pd.DataFrame:
    """The fall in R², by column and repeat."""
    model, rows = user_model(config, dataset, "predict", estimator, False).trained, dataset.test
    assert model is not None
    groups = [[column] for column in range(len(dataset.columns))]
    error = np.mean((model.predict(rows).expected - rows.y) ** 2)
    rises = [
        [
            0.0 if predicted is None else np.mean((predicted.expected - rows.y) ** 2) - error
            for predicted in model.shuffled(rows, groups, donors)
        ]
        for donors in shuffles()
    ]
    return pd.DataFrame(rises, columns=[each.name for each in dataset.columns]).T / rows.y.var()


def measure(name: str, columns: int) -> bool:
    x, y = table(columns)
    estimator = MODELS[name]().fit(x[:TRAIN], y[:TRAIN])
    config = from_keys({"target": "y", "split": {"method": "column", "column": "part"}})
    dataset = load(
        config,
        sources.of(config, x.assign(y=y, part=["train"] * TRAIN + ["test"] * TEST)),
        Runner(),
        stored=True,
    )
    importances(config, dataset, estimator)  # loads the compiled kernel

    start = time.process_time()
    ours = importances(config, dataset, estimator)
    middle = time.process_time()
    theirs = permutation_importance(
        estimator, x[TRAIN:], y[TRAIN:], n_repeats=REPEATS, random_state=SEED
    )
    fast, slow = middle - start, time.process_time() - middle
    gap = np.abs(ours.loc[x.columns].to_numpy() - theirs.importances).max()
    print(
        f"{name}, {columns} columns: featlint {fast:.2f} s, scikit-learn {slow:.1f} s, "
        f"{slow / fast:.0f}x (goal {GOALS[columns]}x); values differ by {gap:.0e}"
    )
    return gap < 1e-9 and slow / fast >= GOALS[columns]


if __name__ == "__main__":
    sys.exit(not all([measure(name, columns) for name in MODELS for columns in GOALS]))  # noqa: C419
