"""A user's fitted estimator, seen from the dataset's columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from featlint.data.dataset import Array, Rows, Target
from featlint.models.flatten import verified
from featlint.models.forest import MOST_CELLS, Forest
from featlint.models.user import estimators, explain
from featlint.models.user.feeds import Feed, Matrix
from featlint.models.user.guard import Blame, contained
from featlint.models.user.native import Native

CHECKED_ROWS = 200
BATCH_ROWS = 50_000
UNSEEN = 1e-6  # the chance of a class that the model never met


class Model:
    """A `Fitted`. A table of `columns` goes through the feed, any steps, and the last estimator.

    Its own output is the target, the chance of its second class, or the chance of each class.
    """

    def __init__(
        self,
        estimator: Any,
        feed: Feed,
        columns: Sequence[int],
        codes: Sequence[int],  # the dataset's code of each of the estimator's classes
        target: Target,
        blame: Blame,
        x: Array,  # training rows, to learn how the estimator treats them; they are not kept
        y: Array,
    ) -> None:
        self.feed, self.columns, self.codes = feed, list(columns), list(codes)
        self.target, self.blame, self.title = target, blame, estimators.name(estimator)
        self.steps = []
        while estimators.is_pipeline(estimator):
            # A sampler acts only while fitting, and has no `transform`.
            self.steps += [step for _, step in estimator.steps[:-1] if hasattr(step, "transform")]
            estimator = estimator.steps[-1][1]
        self.last = estimator
        self.curve: Any = None
        if codes and not hasattr(estimator, "predict_proba"):
            from sklearn.linear_model import LogisticRegression

            self.curve = LogisticRegression().fit(self._scores(self.encoded(x)), y)
        sample = self.encoded(x[:: max(1, len(x) // CHECKED_ROWS)])
        real, numbers = self.output(sample), dense(sample)
        if not np.isfinite(real).all():
            raise ValueError("its predictions are not all numbers")
        self.forest: Forest | None = None
        if numbers is not None:
            self.forest = verified(estimator, numbers, real)
        # By column that the last estimator sees: the input it comes from, or -1 if it is constant.
        self.owners: Array | None = None
        if isinstance(feed, Matrix) and not self.steps:
            self.owners = feed.owners
        elif explain.has_method(estimator):
            self.owners = self._trace(x)

    def predict(self, rows: Rows) -> Array:
        if not len(rows):
            return np.zeros(
                (0, len(self.target.classes)) if self.target.task == "multiclass" else 0
            )
        with self._running():
            return self._placed(self.output(self.encoded(self._table(rows))))

    def shuffled(
        self, rows: Rows, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        place = {column: i for i, column in enumerate(self.columns)}
        local = [[place[column] for column in group if column in place] for group in groups]
        x = self._table(rows)
        outputs = self._by_paths(x, local, donors) or self._by_batches(x, local, donors)
        return (None if output is None else self._placed(output) for output in outputs)

    def explain(self, rows: Rows) -> Array | None:
        x = self._table(rows)
        with self._running():
            own = explain.explain(self, x, dense(self.encoded(x))) if len(x) > 1 else None
        if own is None:
            return None
        outputs = len(self.target.classes) if self.target.task == "multiclass" else 1
        values = np.zeros((len(own), rows.x.shape[1], outputs))
        if self.target.task == "multiclass":
            both = np.concatenate([-own, own], axis=2) if own.shape[2] == 1 else own
            values[:, np.c_[self.columns], self.codes] = both
        else:
            values[:, self.columns] = -own if self.codes == [1, 0] else own
        return values

    def encoded(self, x: Array) -> Any:
        table = self.feed(x)
        for step in self.steps:
            table = step.transform(table)
        return table

    def output(self, encoded: Any) -> Array:
        single = estimators.library(self.last) == "catboost" and not isinstance(self.last, Native)
        options = {"thread_count": 1} if single else {}
        if not self.codes:
            values = np.asarray(self.last.predict(encoded, **options))
            return values.reshape(len(values))
        if self.curve is not None:
            chances = self.curve.predict_proba(self._scores(encoded))
        else:
            chances = np.asarray(self.last.predict_proba(encoded, **options))
        return chances[:, 1] if len(self.codes) == 2 else chances

    def _scores(self, encoded: Any) -> Array:
        if not hasattr(self.last, "decision_function"):
            return (self.last.predict(encoded)[:, None] == self.last.classes_).astype(float)
        scores = self.last.decision_function(encoded)
        return scores.reshape(len(scores), -1)

    def _placed(self, output: Array) -> Array:
        """The model's own output as a prediction of the dataset's target."""
        output = output.astype(float, copy=False)
        if not self.codes:
            return output
        output = output.clip(0, 1)
        if self.target.task == "binary":
            return output if self.codes[1] else 1 - output
        chances = np.full((len(output), len(self.target.classes)), UNSEEN)
        chances[:, self.codes] = np.c_[1 - output, output] if output.ndim == 1 else output
        return chances / chances.sum(axis=1, keepdims=True)

    def _table(self, rows: Rows) -> Array:
        return rows.x.T[self.columns].T

    @contextmanager
    def _running(self) -> Iterator[None]:
        with contained(), self.blame.catching(f"{self.title} could not predict"):
            yield

    def _by_paths(
        self, x: Array, groups: list[list[int]], donors: Array
    ) -> Iterator[Array | None] | None:
        if self.forest is None or self.owners is None:
            return None
        with self._running():
            numbers = dense(self.encoded(x))
        if numbers is None or not self.owns(numbers):
            return None
        owned: dict[int, list[int]] = {}
        for output, owner in enumerate(self.owners.tolist()):
            owned.setdefault(owner, []).append(output)
        outputs = [[each for column in group for each in owned.get(column, ())] for group in groups]
        return self.forest.shuffled(numbers, outputs, donors)

    def owns(self, numbers: Array) -> bool:
        """Whether each encoded column that varies in these rows has a known input."""
        assert self.owners is not None
        loose = numbers[:, self.owners < 0]
        return bool(_same(loose, loose[:1]).all())

    def _by_batches(
        self, x: Array, groups: list[list[int]], donors: Array
    ) -> Iterator[Array | None]:
        step = max(1, min(MOST_CELLS // max(1, x.size), BATCH_ROWS // max(1, len(x))))
        for start in range(0, len(groups), step):
            batch = groups[start : start + step]
            tables = [_donated(x, group, donors) for group in batch if group]
            if tables:
                with self._running():
                    outputs = np.split(self.output(self.encoded(np.vstack(tables))), len(tables))
            yield from (outputs.pop(0) if group else None for group in batch)

    def _trace(self, x: Array) -> Array | None:
        """Which input each encoded column comes from; None if some column mixes several.

        Shuffling the inputs whose position has a given bit set reveals that bit of every owner.
        """
        order = np.random.default_rng(0).permutation(len(x))
        donors = np.roll(order, 1)[np.argsort(order)]  # one cycle, so that every row moves
        still = dense(self.encoded(x))
        if still is None:
            return None
        moved = still[donors]
        owners = np.zeros(still.shape[1], int)
        for bit in range((x.shape[1] - 1).bit_length()):
            group = np.flatnonzero(np.arange(x.shape[1]) >> bit & 1).tolist()
            seen = dense(self.encoded(_donated(x, group, donors)))
            if seen is None or not ((follows := _same(seen, moved)) | _same(seen, still)).all():
                return None
            owners += follows << bit
        return np.where(_same(still, moved), -1, owners)


def dense(encoded: Any) -> Array | None:
    """What the last estimator sees, if that is a plain matrix of a size that can be held."""
    if hasattr(encoded, "toarray"):
        small = encoded.shape[0] * encoded.shape[1] <= 5 * MOST_CELLS
        return encoded.toarray().astype(float) if small else None
    if any(kind.name == "category" for kind in getattr(encoded, "dtypes", ())):
        return None
    try:
        return np.asarray(encoded, float)
    except (TypeError, ValueError):
        return None


def _donated(x: Array, group: list[int], donors: Array) -> Array:
    table = x.copy()
    table[:, group] = x[:, group][donors]
    return table


def _same(one: Array, other: Array) -> Array:
    return ((one == other) | (np.isnan(one) & np.isnan(other))).all(axis=0)
