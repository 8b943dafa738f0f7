"""Where independent pieces of work run."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from typing import Self, TypeVar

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
        pool = ThreadPoolExecutor(min(self.jobs, at_once or self.jobs))
        interrupted = False
        try:
            return list(pool.map(work, items))
        except KeyboardInterrupt:  # a fit cannot be stopped, so it is not waited for
            interrupted = True
            raise
        finally:
            pool.shutdown(wait=not interrupted, cancel_futures=True)

    def stream(self, work: Callable[[Item], Answer], items: Iterator[Item]) -> Iterator[Answer]:
        """Like `each`, but it takes no more items at a time than there are cores."""
        while window := list(islice(items, self.jobs)):
            yield from self.each(work, window)

    def spread(
        self,
        work: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Iterable[Item],
        at_once: int | None = None,
        done: Callable[[int], None] = lambda _: None,
    ) -> list[Answer]:
        """Like `each`, but a cluster may take it, so all that goes in or out must pickle.
        `done` is told how many items are."""
        finished = count(1)

        def one(item: Item) -> Answer:
            answer = work(shared, item)
            done(next(finished))
            return answer

        return self.each(one, items, at_once)

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Keeps BLAS from starting threads of its own, so that sums also keep one order."""
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            yield self
