"""The model that knows nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featlint.data.dataset import Array, Rows, Target


def average(target: Target, y: Array, weight: Array | None) -> Array:
    """The best constant prediction. A class that these rows lack keeps a small chance."""
    weight = np.ones(len(y)) if weight is None or not weight.any() else weight / weight.mean()
    if target.task == "regression":
        return np.asarray(np.average(y, weights=weight))
    counts = np.bincount(y, weight, len(target.classes))
    counts[counts == 0] = 0.1
    shares = counts / counts.sum()
    return shares[1] if target.task == "binary" else shares


@dataclass(frozen=True)
class Constant:
    """A `Fitted`."""

    value: Array

    def predict(self, rows: Rows) -> Array:
        return np.full((len(rows), *self.value.shape), self.value)

    def shuffled(
        self, rows: Rows, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        return (None for _ in groups)

    def explain(self, rows: Rows) -> Array | None:
        return np.zeros((*rows.x.shape, self.value.size))
