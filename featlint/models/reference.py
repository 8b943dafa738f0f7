"""The reference model: a few well-regularised LightGBM trees, for any table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from featlint.core.store import Store
from featlint.data.dataset import Array, Dataset, Rows
from featlint.models import bins
from featlint.models.base import Fitted
from featlint.models.constant import Constant, average
from featlint.models.flatten.lightgbm import flatten
from featlint.models.forest import Forest, Link
from featlint.models.lean import lightgbm
from featlint.models.recipe import Goal, discount, settings
from featlint.models.shortlist import shortlist

WIDEST = 200  # columns offered to the trees; a wider table is shortlisted inside each fit
FAVOUR = 4.0
MANY = 2000  # rows, from which binning takes time
NONE = np.empty(0, int)
LINKS: dict[str, Link] = {"binary": "logistic", "multiclass": "softmax", "regression": "identity"}


class Reference:
    """A `Learner`. Threads may share it."""

    name = "reference model"
    trained: Fitted | None = None
    inputs: list[str] | None = None

    def __init__(self, dataset: Dataset, store: Store | None = None) -> None:
        """`store` keeps the trees, so that a later run need not grow the same ones again."""
        self.notes: list[str] = []
        # A copy goes to each worker of a cluster, which needs only the training rows.
        self.dataset = dataset = replace(dataset, test=dataset.test.take(NONE), partitions=())
        self.store = store
        self.bins = bins.Bins(dataset)
        if len(dataset.columns) > WIDEST:
            self.notes.append(
                f"A fit of the reference model on more than {WIDEST} columns uses the "
                f"{WIDEST // 2} most promising in its own rows, and any known to interact."
            )

    def fit(self, columns: Sequence[int], rows: Array, favour: Sequence[int] = ()) -> Fitted:
        """Splits on `favour` count for more, so that trees find an interaction among them."""
        train, task = self.dataset.train, self.dataset.target.task
        rows = np.sort(np.arange(len(train))[rows])
        y = train.y[rows]
        weight = np.ones(len(y)) if train.weight is None else train.weight[rows]
        weight = weight / weight.mean() if weight.any() else np.ones(len(y))
        constant = Constant(average(self.dataset.target, y, weight))
        if not len(columns) or (y == y[:1]).all():
            return constant
        goal = Goal.of(task, y, weight, constant.value)
        chosen = np.unique(columns)
        if len(chosen) > WIDEST:
            codes = self.bins.coarse(chosen.tolist(), rows)
            best = chosen[shortlist(codes, goal.targets(), weight, WIDEST // 2)]
            chosen = np.union1d(best, np.intersect1d(chosen, favour)).astype(int)
        inputs = self.bins.inputs(self._offered(chosen))
        rounds, params = settings(task, goal.label, len(goal.start))
        worth = np.isin(inputs.columns, chosen) * np.where(
            np.isin(inputs.columns, favour), FAVOUR, 1.0
        )
        for place, pool in inputs.pools.items():
            worth[place] *= discount(pool.max() + 1)
        params["feature_contri"] = worth.tolist()

        def grow() -> bytes:
            data = self.bins.subset(inputs, rows)
            if not any(map(data.feature_num_bin, np.flatnonzero(worth).tolist())):
                return b""
            data.set_label(goal.label).set_weight(weight)
            data.set_init_score(np.repeat(goal.start, len(y)))
            booster = lightgbm().Booster(bins.PARAMS | params, data)
            for _ in range(rounds):
                booster.update()
            return booster.model_to_string().encode()

        if self.store:
            arrays = (rows, goal.label, goal.start, weight)
            key = [
                self.bins.digest(inputs),
                repr(params).encode(),
                *map(np.ndarray.tobytes, arrays),
            ]
            text = self.store.recall(b"".join(key), grow).decode()
        else:
            text = grow().decode()
        if not text:
            return constant
        return Boosted(inputs, goal.restore(flatten(text, LINKS[task])), text, goal.mix)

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
    mix: Array

    def predict(self, rows: Rows) -> Array:
        return self.forest.predict(self.inputs(rows.x))

    def shuffled(
        self, rows: Rows, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        place = {column: i for i, column in enumerate(self.inputs.columns)}
        local = [[place[column] for column in group if column in place] for group in groups]
        return self.forest.shuffled(self.inputs(rows.x), local, donors)

    def explain(self, rows: Rows) -> Array | None:
        values = np.zeros((len(rows), rows.x.shape[1], len(self.mix)))
        if len(rows):
            booster = lightgbm().Booster(model_str=self.text)
            parts = booster.predict(self.inputs(rows.x), pred_contrib=True, num_threads=1)
            parts = parts.reshape(len(rows), len(self.mix), -1)[:, :, :-1]
            values[:, self.inputs.columns] = parts.transpose(0, 2, 1) @ self.mix
        return values
