"""The reference model: a few well-regularised LightGBM trees, for any table."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featlint.data.dataset import Dataset, Rows
from featlint.models.base import (
    TREE_SHAP,
    Constant,
    Explanation,
    Fitted,
    Groups,
    Prediction,
    imported,
    table_digest,
)
from featlint.models.flatten.lightgbm import flatten
from featlint.models.forest import Forest, Link
from featlint.models.reference import bins
from featlint.models.reference.recipe import discount, settings, start_of
from featlint.models.reference.shortlist import shortlist
from featlint.stats import Array
from featlint.stats.arrays import digest

WIDEST = 200  # columns offered to the trees; a wider table is shortlisted inside each fit
FAVOUR = 4.0  # the factor on a split's gain
FLOOR = 1e-3  # of the mean of a target that is never negative; deviances need that
MANY = 2000  # rows, from which binning takes time
LINKS: dict[str, Link] = {"binary": "logistic", "multiclass": "softmax", "regression": "identity"}


class Reference:
    """A `Learner`. Threads may share it."""

    name, costly, predictions = "reference model", False, sys.maxsize

    def __init__(self, dataset: Dataset, favour: Sequence[int] = ()):
        """Splits on `favour` count for more, so that the trees find an interaction among them."""
        # A copy goes to each worker of a cluster, which needs only the training matrix.
        self.dataset = dataset.of(replace(dataset.train, stored=None))
        self.favour, self.bins = favour, bins.Bins(self.dataset)

    def identity(self, columns: Sequence[int]) -> bytes:
        return self._identity

    @cached_property
    def _identity(self) -> bytes:
        return digest(table_digest(self.dataset), list(self.favour))

    def notes(self) -> Iterator[str]:
        if len(self.dataset.columns) > WIDEST:
            yield (
                f"A fit of the reference model on more than {WIDEST} columns uses the "
                f"{WIDEST // 2} most promising in its own rows, and any known to interact."
            )

    def fit(self, columns: Sequence[int], rows: Array, cores: int = 1) -> Fitted:
        train, task, favour = self.dataset.train, self.dataset.task.kind, self.favour
        rows = np.sort(rows)
        y, weight = train.y[rows], train.shares(rows) * len(rows)
        constant = Constant(self.dataset.task.baseline(y, weight))
        if not len(columns) or (y == y[:1]).all():
            return constant
        label, base, unit = start_of(task, y, weight, constant.value)
        start = base * (task != "regression")
        chosen = np.unique(columns)
        if len(chosen) > WIDEST:
            codes = self.bins.coarse(chosen.tolist(), rows)
            best = chosen[
                shortlist(codes, self.dataset.task.indicators(label).T, weight, WIDEST // 2)
            ]
            chosen = np.union1d(best, np.intersect1d(chosen, favour)).astype(int)
        inputs = self.bins.inputs(self._offered(chosen))
        rounds, params = settings(task, label, len(start))
        worth = np.isin(inputs.columns, chosen) * np.where(
            np.isin(inputs.columns, favour), FAVOUR, 1.0
        )
        for place, pool in inputs.pools.items():
            worth[place] *= discount(pool.max() + 1)
        params["feature_contri"] = worth.tolist()
        data = self.bins.subset(inputs, rows)
        if not any(map(data.feature_num_bin, np.flatnonzero(worth).tolist())):
            return constant
        data.set_label(label).set_weight(weight)
        data.set_init_score(np.repeat(start, len(y)))
        booster = imported("lightgbm").Booster(bins.PARAMS | params, data)
        for _ in range(rounds):
            booster.update()
        text = booster.model_to_string()
        forest = flatten(text, LINKS[task])
        forest = replace(forest, base=base, values=forest.values * unit)
        positive = task == "regression" and y.min() >= 0
        return Boosted(inputs, forest, text, unit, FLOOR * y.mean() if positive else -np.inf)

    def _offered(self, chosen: Array) -> tuple[int, ...]:
        """Most fits lack only a few columns, and muting those is quicker than binning anew."""
        count = len(self.dataset.columns)
        nearly_all = len(self.dataset.train) >= MANY and 0.85 * count <= len(chosen)
        return tuple(range(count) if nearly_all and count <= WIDEST else chosen.tolist())


@dataclass(frozen=True)
class Boosted:
    """A `Fitted`."""

    inputs: bins.Inputs
    forest: Forest
    text: str
    unit: float
    floor: float

    def predict(self, rows: Rows) -> Prediction:
        return Prediction(self.forest.predict(self.inputs(rows.x)).clip(self.floor))

    def shuffled(self, rows: Rows, groups: Groups, donors: Array) -> Iterator[Prediction | None]:
        place = {column: i for i, column in enumerate(self.inputs.columns)}
        local = [[place[column] for column in group if column in place] for group in groups]
        outputs = self.forest.shuffled(self.inputs(rows.x), local, donors)
        return (None if each is None else Prediction(each.clip(self.floor)) for each in outputs)

    def explain(self, rows: Rows) -> Explanation | None:
        values = np.zeros((len(rows), rows.x.shape[1], len(self.forest.base)))
        if len(rows):
            booster = imported("lightgbm").Booster(model_str=self.text)
            parts = booster.predict(self.inputs(rows.x), pred_contrib=True, num_threads=1)
            parts = parts.reshape(len(rows), len(self.forest.base), -1)[:, :, :-1]
            values[:, self.inputs.columns] = parts.transpose(0, 2, 1) * self.unit
        return Explanation(values, TREE_SHAP)
