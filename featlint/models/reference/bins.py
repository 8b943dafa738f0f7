"""The training rows as LightGBM sees them: binned once, and shared by the fits on every fold."""

import threading
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from featlint.data.dataset import Dataset
from featlint.models.base import imported
from featlint.models.reference.shortlist import coarse
from featlint.stats import Array

RARE = 10  # levels seen in fewer training rows are pooled
SKETCH = 2000  # order statistics that place a column's bins
KEPT = 8  # column sets that stay binned
PARAMS = {
    "max_bin": 63,
    "min_data_in_bin": 1,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "is_enable_sparse": False,
    "num_threads": 1,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Inputs:
    """Some of the dataset's columns, with each category's rare levels pooled as level 0."""

    columns: tuple[int, ...]
    pools: dict[int, Array]  # by place in `columns`: the new code of each code

    def __call__(self, x: Array) -> Array:
        matrix = x.T[list(self.columns)]
        for place, pool in self.pools.items():
            codes = matrix[place]
            present = ~np.isnan(codes)
            codes[present] = pool.take(codes[present].astype(int), mode="clip")
        return matrix.T


class Bins:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.pools = {
            i: _pool(dataset.train.x[:, i])
            for i, column in enumerate(dataset.columns)
            if column.kind == "category"
        }
        self._lock = threading.Lock()
        self._coarse: dict[int, Array] = {}
        self._binned: OrderedDict[tuple[int, ...], Any] = OrderedDict()

    def __reduce__(self) -> tuple[type, tuple[Dataset]]:
        return Bins, (self.dataset,)

    def inputs(self, columns: tuple[int, ...]) -> Inputs:
        return Inputs(columns, {i: self.pools[c] for i, c in enumerate(columns) if c in self.pools})

    def coarse(self, columns: Sequence[int], rows: Array) -> Array:
        """Columns by rows, in the few bins that `shortlist` needs."""
        with self._lock:
            for column in set(columns) - set(self._coarse):
                values = self.inputs((column,))(self.dataset.train.x)[:, 0]
                self._coarse[column] = coarse(values, column in self.pools)
        return np.array([self._coarse[column] for column in columns]).take(rows, axis=1)

    def subset(self, inputs: Inputs, rows: Array) -> Any:
        """A LightGBM dataset of these sorted rows, with no labels yet."""
        with self._lock:
            whole = self._binned.pop(inputs.columns, None) or self._bin(inputs)
            self._binned[inputs.columns] = whole
            if len(self._binned) > KEPT:
                self._binned.popitem(last=False)
            part = whole.subset(rows.tolist(), PARAMS)
        return part.construct()

    def _bin(self, inputs: Inputs) -> Any:
        x = inputs(self.dataset.train.x)
        # Much quicker than LightGBM's own search, and unlike a sample it has the rarest flag.
        sketch = np.sort(x, axis=0)
        if len(x) > SKETCH:
            last = np.maximum((~np.isnan(sketch)).sum(axis=0) - 1, 0)
            largest = sketch[last, np.arange(x.shape[1])]
            sketch = np.vstack([sketch[np.linspace(0, len(x) - 1, SKETCH).astype(int)], largest])
        options = {"categorical_feature": list(inputs.pools), "params": PARAMS}
        edges = imported("lightgbm").Dataset(sketch, **options)
        return imported("lightgbm").Dataset(x, reference=edges, **options).construct()


def _pool(codes: Array) -> Array:
    counts = np.bincount(codes[~np.isnan(codes)].astype(int))
    common = np.append(counts >= RARE, False)  # the last stands for levels new in the test rows
    return np.cumsum(common) * common
