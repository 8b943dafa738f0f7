"""Where independent pieces of work run."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from threading import Lock, Thread
from typing import Generic, TypeVar

from featlint.core.store import Store

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Runner:
    """Runs work on threads, which suffices because numpy, numba and the boosters release the GIL.

    Each piece of work must use one core, so that the machine is never oversubscribed.
    """

    def __init__(self, jobs: int | None = None, store: Store | None = None) -> None:
        """`store` is where work may keep its answers for a later run."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs, self.store = jobs or cores or 1, store

    def each(
        self, work: Callable[[Item], Answer], items: Iterable[Item], at_once: int | None = None
    ) -> list[Answer]:
        """Always in this process, and answered in order. `at_once` bounds the memory in use."""
        with ThreadPoolExecutor(min(self.jobs, at_once or self.jobs)) as pool:
            return list(pool.map(work, items))

    def spread(
        self,
        work: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Iterable[Item],
        at_once: int | None = None,
    ) -> list[Answer]:
        """Like `each`, but a cluster may take it, so all that goes in or out must pickle."""
        return self.each(lambda item: work(shared, item), items, at_once)

    def alone(self) -> AbstractContextManager[object]:
        """Keeps BLAS from starting threads of its own. Sums also keep one order."""
        from threadpoolctl import threadpool_limits

        return threadpool_limits(1, "blas")

    def close(self) -> None:
        """Let go of whatever other machines hold for this run."""


class Later(Generic[Answer]):
    """An answer that is worked out once: when it is first called for, or ahead of that."""

    def __init__(self, work: Callable[[], Answer]) -> None:
        self._work, self._lock = work, Lock()
        self._answer: list[Answer] = []

    def __call__(self) -> Answer:
        with self._lock:
            if not self._answer:
                self._answer.append(self._work())
        return self._answer[0]

    def start(self) -> None:
        def quietly() -> None:
            with suppress(Exception):  # the caller tries again, and meets the error then
                self()

        Thread(target=quietly, daemon=True).start()
