"""The reference model: a few well-regularised LightGBM trees, for any table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featlint.data.dataset import Array, Dataset, Rows
from featlint.models.flatten.lightgbm import flatten
from featlint.models.forest import Forest, Link
from featlint.models.lean import lightgbm

RARE = 10
LINKS: dict[str, Link] = {"binary": "logistic", "multiclass": "softmax", "regression": "identity"}


@dataclass(frozen=True)
class Boosted:
    columns: list[int]
    pools: dict[int, Array]
    forest: Forest
    text: str
    mix: Array

    def matrix(self, rows: Rows) -> Array:
        return encode(rows.x, self.columns, self.pools)

    def predict(self, rows: Rows) -> Array:
        return self.forest.predict(self.matrix(rows))

    def shuffled(
        self, rows: Rows, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        place = {column: i for i, column in enumerate(self.columns)}
        local = [[place[c] for c in group if c in place] for group in groups]
        return self.forest.shuffled(self.matrix(rows), local, donors)

    def explain(self, rows: Rows) -> Array | None:
        values = np.zeros((len(rows), rows.x.shape[1], len(self.forest.base)))
        if self.columns and len(rows):
            booster = lightgbm().Booster(model_str=self.text)
            parts = booster.predict(self.matrix(rows), pred_contrib=True, num_threads=1)
            parts = parts.reshape(len(rows), len(self.mix), -1)[:, :, :-1]
            values[:, self.columns] = parts.transpose(0, 2, 1) @ self.mix
        return values


def encode(x: Array, columns: list[int], pools: dict[int, Array]) -> Array:
    matrix = x.T[columns]
    for values, column in zip(matrix, columns, strict=True):
        if column in pools:
            present = ~np.isnan(values)
            values[present] = pools[column].take(values[present].astype(int), mode="clip")
    return matrix.T


def pool(codes: Array) -> Array:
    counts = np.bincount(codes[~np.isnan(codes)].astype(int))
    common = np.append(counts >= RARE, False)
    return np.cumsum(common) * common


class Reference:
    name = "reference model"
    trained = None
    inputs = None

    def __init__(self, dataset: Dataset) -> None:
        self.notes: list[str] = []
        self.train = dataset.train
        self.target = dataset.target
        self.pools = {
            i: pool(self.train.x[:, i])
            for i, column in enumerate(dataset.columns)
            if column.kind == "category"
        }

    def fit(self, columns: Sequence[int], rows: Array, favour: Sequence[int] = ()) -> Boosted:
        columns = sorted(columns)
        task, y = self.target.task, self.train.y[rows]
        weight = np.ones(len(y)) if self.train.weight is None else self.train.weight[rows]
        weight = weight / weight.mean()
        params: dict[str, Any] = {"objective": task}
        if task == "regression":
            base = np.array([np.average(y, weights=weight)])
            scale = y.std() or 1.0
            label, start, mix = (y - base) / scale, np.zeros(1), np.array([[scale]])
        else:
            k = len(self.target.classes)
            order = np.array(list(dict.fromkeys([*y.tolist(), *range(k)])))
            label = np.argsort(order)[y]
            prior = np.log(np.bincount(y, weight, k) + 0.5 / k)
            if task == "binary":
                base, mix = np.diff(prior), np.array([[1.0 if order[1] else -1.0]])
                start = base * mix[0]
            else:
                base, start, mix = prior, prior[order], np.eye(k)[order]
                params["num_class"] = k
        x = encode(np.take(self.train.x.T, rows, axis=1).T, columns, self.pools)
        params |= dict(
            num_leaves=16,
            learning_rate=0.15,
            max_bin=63,
            lambda_l2=1,
            max_delta_step=4,
            min_data_in_leaf=int(np.clip(len(y) // 25, 2, 20)),
            min_data_in_bin=1,
            min_data_per_group=int(np.clip(len(y) // 25, 5, 100)),
            feature_contri=[4.0 if c in favour else 1.0 for c in columns],
            num_threads=1,
            deterministic=True,
            force_col_wise=True,
            seed=0,
            verbosity=-1,
            feature_pre_filter=False,
        )
        text = f"\nnum_tree_per_iteration={len(mix)}"
        columns = columns if (x != x[:1]).any() else []
        if columns:
            lgb = lightgbm()
            cats = [i for i, c in enumerate(columns) if c in self.pools]
            data = lgb.Dataset(
                x,
                label,
                weight=weight,
                init_score=np.repeat(start, len(y)),
                categorical_feature=cats,
                params=params,
            )
            booster = lgb.Booster(params, data)
            for _ in range(50):
                booster.update()
            text = booster.model_to_string()
        forest = flatten(text, LINKS[task])
        forest = replace(
            forest,
            base=base,
            values=forest.values * mix[0].sum(),
            outputs=np.abs(mix).argmax(axis=1)[forest.outputs],
        )
        return Boosted(
            columns, {c: self.pools[c] for c in columns if c in self.pools}, forest, text, mix
        )
