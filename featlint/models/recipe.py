"""How the reference model's target and settings follow from the rows it is given."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featlint.data.dataset import Array
from featlint.models.forest import Forest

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


@dataclass(frozen=True)
class Goal:
    """The target in a form that does not depend on its units or on how its classes are coded."""

    label: Array
    start: Array  # the score before the first tree, by LightGBM's output
    base: Array  # the same in the dataset's terms
    mix: Array  # LightGBM's outputs by the dataset's: a scale, a sign or a reordering

    @staticmethod
    def of(task: str, y: Array, weight: Array, mean: Array) -> "Goal":
        if task == "regression":
            y = _tamed(y)
            base, scale = np.average(y, weights=weight, keepdims=True), y.std()
            return Goal((y - base) / scale, np.zeros(1), base, np.array([[scale]]))
        prior = np.log([1 - mean, mean] if task == "binary" else mean)
        order = np.array(list(dict.fromkeys([*y.tolist(), *range(len(prior))])))
        label = np.argsort(order)[y]
        if task == "binary":
            sign = 1.0 if order[1] else -1.0
            return Goal(label, np.diff(prior[order]), np.diff(prior), np.array([[sign]]))
        return Goal(label, prior[order], prior, np.eye(len(order))[order])

    def targets(self) -> Array:
        """Outputs by rows."""
        if len(self.start) == 1:
            return self.label[None].astype(float)
        commonest = np.argsort(-np.bincount(self.label), kind="stable")
        return (self.label == commonest[:, None]).astype(float)

    def restore(self, forest: Forest) -> Forest:
        return replace(
            forest,
            base=self.base,
            values=forest.values * self.mix[0].sum(),
            outputs=np.abs(self.mix).argmax(axis=1)[forest.outputs],
        )


def _tamed(y: Array) -> Array:
    """Pull in the few wildest values, which would otherwise get all of the trees' attention."""
    low, high = np.quantile(np.unique(y), [0.01, 0.99])
    return np.clip(y, 2 * low - high, 2 * high - low)
