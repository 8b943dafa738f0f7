"""One learner's models on each fold, fitted only when no earlier run has kept the answer."""

import io
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import cycle, product
from typing import Any, TypeVar

import msgspec
import numpy as np

from featlint.core.runner import Runner
from featlint.measurements.folds import Folds
from featlint.measurements.metric import Metric
from featlint.models.base import Fitted, Learner, Prediction
from featlint.stats import Array
from featlint.stats.arrays import digest

Columns = tuple[int, ...]
HeldOut = tuple[Array, Array]  # by row: what is expected, and what the scorer reads
Answer = TypeVar("Answer")


class Refits:
    """What is kept between runs is plain arrays and numbers, never a model."""

    def __init__(self, learner: Learner, folds: Folds, metric: Metric, runner: Runner) -> None:
        self.learner, self.folds, self.metric, self.runner = learner, folds, metric, runner
        self._models: dict[Columns, list[Fitted]] = {}
        self._begun: dict[Columns, Callable[[], list[Fitted]]] = {}
        self._held_out: dict[Columns, HeldOut] = {}
        self._others: dict[bytes, Refits] = {}

    def over(self, folds: Folds) -> "Refits":
        """The same learner on other folds. Asking again fits nothing again."""
        other = Refits(self.learner, folds, self.metric, self.runner)
        return self._others.setdefault(other._folds, other)

    def begin(self, columns: Columns) -> None:
        """Start on the fits, so that they run beside other work."""
        if not self._has_predicted(columns) and columns not in self._begun:
            tasks, tell = self._tasks([columns])
            self._begun[columns] = self.runner.begin(_fit, self.learner, tasks, tell)

    def models(self, columns: Columns) -> list[Fitted]:
        self._fit([columns])
        return self._models[columns]

    def held_out(self, sets: Sequence[Columns]) -> list[HeldOut]:
        """By held-out row. Asking for them together keeps more cores busy than there are folds."""
        fresh = [key for key in dict.fromkeys(sets) if not self._has_predicted(key)]
        self._fit(fresh)
        pairs = zip((m for key in fresh for m in self._models[key]), cycle(self.folds.held))
        parts = iter(self.runner.each(lambda pair: pair[0].predict(pair[1]), pairs))
        for key in fresh:
            self._held_out[key] = self.joined([next(parts) for _ in self.folds.held])
            self._put((key, "held out"), self._held_out[key])
        return [self._held_out[key] for key in sets]

    def joined(self, parts: Sequence[Prediction]) -> HeldOut:
        expected = np.concatenate([part.expected for part in parts])
        return (expected, np.concatenate(list(map(self.metric.response_of, parts))))

    def recall(self, question: tuple, kind: Any, work: Callable[[], Answer]) -> Answer:
        """`question` has the model's columns, and then all else that the answer depends on."""
        if (saved := self._get(question, kind)) is not None:
            return saved[0]
        self._put(question, answer := work())
        return answer

    def _has_predicted(self, columns: Columns) -> bool:
        if columns not in self._held_out and (saved := self._get((columns, "held out"), HeldOut)):
            self._held_out[columns] = saved[0]
        return columns in self._held_out

    def _fit(self, sets: Sequence[Columns]) -> None:
        self._models |= {key: self._begun.pop(key)() for key in sets if key in self._begun}
        if fresh := [key for key in sets if key not in self._models]:
            tasks, tell = self._tasks(fresh)
            models = iter(self.runner.spread(_fit, self.learner, tasks, done=tell))
            self._models |= {key: [next(models) for _ in self.folds.held] for key in fresh}

    def _tasks(self, sets: Sequence[Columns]) -> tuple[list[tuple], Callable[[int], None]]:
        """The last fits may use the cores that the others leave. Also gives a progress report."""
        pairs, start = list(product(sets, self.folds.fitted)), time.monotonic()
        cores = [-(-self.runner.cores_of_a_task // left) for left in range(len(pairs), 0, -1)]

        def tell(done: int) -> None:
            if self.runner.fitting and self.learner.costly and any(sets):
                left = (time.monotonic() - start) / done * (len(pairs) - done) if done else None
                self.runner.fitting(self.learner.name, done, len(pairs), left)

        tell(0)
        return [(*pair, count) for pair, count in zip(pairs, cores, strict=True)], tell

    @cached_property
    def _folds(self) -> bytes:
        return digest(self.metric.response, self.folds.scored, *self.folds.fitted)

    def _key(self, question: tuple) -> bytes | None:
        own = self.learner.identity(question[0]) if self.runner.store else None
        return own and own + self._folds + digest(*question)

    def _get(self, question: tuple, kind: Any) -> tuple[Any] | None:
        store, key = self.runner.store, self._key(question)
        if store and key and (saved := store.get(key)):
            return (msgspec.msgpack.decode(saved, type=kind, dec_hook=_unpacked),)
        return None

    def _put(self, question: tuple, answer: Any) -> None:
        if self.runner.store and (key := self._key(question)):
            self.runner.store.put(key, msgspec.msgpack.encode(answer, enc_hook=_packed))


def _fit(learner: Learner, task: tuple[Columns, Array, int]) -> Fitted:
    return learner.fit(*task)


def _packed(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    np.save(file := io.BytesIO(), array, allow_pickle=False)
    return file.getvalue()


def _unpacked(_kind: Any, saved: bytes) -> Array:
    return np.load(io.BytesIO(saved), allow_pickle=False)
