"""Tables and checks that the tests of the models share."""

from dataclasses import replace

import numpy as np
import pandas as pd
from tables import load

from featlint.config.load import from_keys
from featlint.models.reference import Reference
from featlint.models.user import user_model

TASKS = ["binary", "multiclass", "regression"]
NUMBERS = ["size", "age in years", "noise"]


def table(task, rows=400):
    """`size`, `age in years`, `plan` and the gaps of `score` predict y."""
    random = np.random.default_rng(0)
    size, age, noise, score = random.normal(size=(4, rows))
    plan = random.integers(6, size=rows)
    gap = random.random(rows) < 0.25
    signal = 2 * size + age + np.array([2, -2, 1, -1, 2, -2])[plan] + 2 * gap
    signal += random.normal(scale=0.3, size=rows)
    y = {
        "regression": signal,
        "binary": np.where(signal > 0.5, "churned", "stayed"),
        "multiclass": np.array(["low", "mid", "high"])[np.digitize(signal, [-1, 2])],
    }
    return pd.DataFrame(
        {
            "size": size,
            "plan": np.where(random.random(rows) < 0.05, None, np.array(list("fcadbe"))[plan]),
            "age in years": age,
            "score": np.where(gap, np.nan, score),
            "noise": noise,
            "y": y[task],
        }
    )


def prepared(frame, **keys):
    """The last quarter of the frame is the test set."""
    part = np.where(np.arange(len(frame)) < 0.75 * len(frame), "train", "test")
    config = from_keys({"target": "y", "split": {"method": "column", "column": "part"}, **keys})
    return config, load(config, frame.assign(part=part))


def user(frame, estimator=None, trust_code=False, **keys):
    config, dataset = prepared(frame, **keys)
    return user_model(config, dataset, "predict_proba", estimator, trust_code), dataset


def places(dataset, *names):
    return [[column.name for column in dataset.columns].index(name) for name in names]


def fit_all(source, dataset):
    learner = getattr(source, "refit", source) or Reference(dataset)
    return learner.fit(range(len(dataset.columns)), np.arange(len(dataset.train)))


def skill(model, rows):
    """R² for a number, and accuracy for classes."""
    predicted = model.predict(rows).expected
    if rows.y.dtype.kind == "f":
        return 1 - np.mean((predicted - rows.y) ** 2) / rows.y.var()
    return np.mean((predicted.argmax(axis=1) if predicted.ndim == 2 else predicted > 0.5) == rows.y)


def assert_shuffles_match(model, dataset, rows=None):
    """Against full prediction on really shuffled rows, for single columns and for groups."""
    rows = rows or dataset.test
    donors = np.random.default_rng(1).permutation(len(rows))
    width = rows.x.shape[1]
    for groups in ([[column] for column in range(width)], [[0, width - 1], [1]]):
        for group, got in zip(groups, model.shuffled(rows, groups, donors), strict=True):
            x, stored = rows.x.copy(), rows.stored.copy()
            x[:, group] = x[donors][:, group]
            for name in (dataset.columns[j].name for j in group):
                stored[name] = stored[name].iloc[donors].set_axis(stored.index)
            expected = model.predict(replace(rows, x=x, stored=stored)).expected
            np.testing.assert_allclose((got or model.predict(rows)).expected, expected, atol=2e-5)


def assert_adds_up(model, rows):
    """The values sum to the prediction or to its log-odds, up to a constant."""
    values = model.explain(rows).values
    total = values.sum(axis=1)
    predicted = model.predict(rows).expected[: len(values)].reshape(total.shape)
    errors = [np.ptp(total - predicted, axis=0).max()]
    if rows.y.dtype.kind != "f":
        sure = predicted.clip(1e-300, 1 - 1e-16)
        gap = total - np.log(sure)
        gap = gap - gap[:, :1] if gap.shape[1] > 1 else gap + np.log1p(-sure)
        gap = gap[(np.minimum(sure, 1 - sure) > 1e-4).all(axis=1)]
        errors.append(np.ptp(gap, axis=0).max() if len(gap) > 1 else np.inf)
    assert min(errors) < 5e-3
    return values
