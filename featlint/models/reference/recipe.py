"""How the reference model's settings and label follow from the rows it is given."""

from typing import Any

import numpy as np

from featlint.stats import Array

SMALL = 400  # rows


def settings(task: str, label: Array, outputs: int) -> tuple[int, dict[str, Any]]:
    """Boosting rounds and LightGBM's parameters. No rows are set aside to choose them."""
    rows = len(label)
    # A rare target has only as much to teach as it has cases.
    cases = rows if task == "regression" else rows - np.bincount(label).max()
    rounds = int(np.clip(250 // outputs, 8, 40))  # a round grows one tree for each output
    leaf = int(np.clip(rows // 12, 2, 20))
    return rounds, {
        "objective": task,
        "num_class": outputs,
        "num_leaves": int(np.clip(np.sqrt(cases / max(1, outputs / 4)) / 2, 4, 16)),
        "learning_rate": min(0.5, (7 if rows < SMALL else 8) / rounds),
        "extra_trees": rows < SMALL,  # the best cut among few rows hugs them too closely
        "lambda_l2": min(12, rows / 100),
        "max_delta_step": 0 if task == "regression" else 4,
        "min_data_in_leaf": leaf,
        "min_data_per_group": leaf,
        "cat_smooth": min(10, leaf),
        "deterministic": True,
        "force_row_wise": True,
        "seed": 0,
    }


def discount(levels: int) -> float:
    """The share of a category's gain that counts, since chance gain grows with its levels."""
    return min(1.0, (5 / levels) ** 0.8)


def winsorised(y: Array) -> Array:
    """Pull in the few wildest values, which would otherwise get all of the trees' attention."""
    low, high = np.quantile(np.unique(y), [0.01, 0.99])
    return np.clip(y, 2 * low - high, 2 * high - low)


def start_of(task: str, y: Array, weight: Array, mean: Array) -> tuple[Array, Array, float]:
    """The label to fit, the score before the first tree, and the label's unit.

    A number is standardised, so that the settings do not depend on its units.
    """
    if task != "regression":
        return y, np.log([mean / (1 - mean)] if task == "binary" else mean), 1.0
    y = winsorised(y)
    base = np.average(y, weights=weight, keepdims=True)
    return (y - base) / y.std(), base, float(y.std())
