"""Where independent pieces of work run."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count, islice
from typing import Self, TypeVar

from featlint.core.store import Store

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Runner:
    """Runs work on threads, which suffices because numpy, numba and the boosters release the GIL.

    A piece of work uses one core. Only the last fits take more, up to `cores_of_a_task`.
    """

    # Told of a model's name, its fits that are done, all of them, and the seconds left.
    fitting: Callable[[str, int, int, float | None], None] | None = None

    def __init__(self, jobs: int | None = None, store: Store | None = None) -> None:
        """`store` is where work may keep its answers for a later run."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = self.cores_of_a_task = jobs or cores or 1
        self.store = store
        self._begun: list[Future] = []

    def each(
        self, work: Callable[[Item], Answer], items: Iterable[Item], at_once: int | None = None
    ) -> list[Answer]:
        """Always in this process, and answered in order. `at_once` bounds the memory in use."""
        free = max(self.jobs - sum(future.running() for future in self._begun), 1)
        return _mapped(work, items, min(free, at_once or free))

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
        return self.each(_counted(work, shared, done), items, at_once)

    def begin(
        self,
        work: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        done: Callable[[int], None],
    ) -> Callable[[], list[Answer]]:
        """Like `spread`, but it leaves the caller one core. Its answer finishes the work."""
        if self.jobs == 1:
            return lambda: self.spread(work, shared, items, done=done)
        one, pool = _counted(work, shared, done), ThreadPoolExecutor(self.jobs - 1)
        futures = [pool.submit(one, item) for item in items]
        pool.shutdown(wait=False)
        self._begun += futures

        def finish() -> list[Answer]:
            taken = [future.cancel() for future in futures]
            return _mapped(
                lambda at: one(items[at]) if taken[at] else futures[at].result(),
                range(len(items)),
                self.jobs,
            )

        return finish

    @contextmanager
    def running(self) -> Iterator[Self]:
        """Keeps BLAS from starting threads of its own, so that sums also keep one order."""
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1, "blas"):
            try:
                yield self
            finally:
                for future in self._begun:
                    future.cancel()


def _mapped(work: Callable[[Item], Answer], items: Iterable[Item], threads: int) -> list[Answer]:
    pool, interrupted = ThreadPoolExecutor(threads), False
    try:
        return list(pool.map(work, items))
    except KeyboardInterrupt:  # a fit cannot be stopped, so it is not waited for
        interrupted = True
        raise
    finally:
        pool.shutdown(wait=not interrupted, cancel_futures=True)


def _counted(
    work: Callable[[Shared, Item], Answer], shared: Shared, done: Callable[[int], None]
) -> Callable[[Item], Answer]:
    finished = count(1)

    def one(item: Item) -> Answer:
        answer = work(shared, item)
        done(next(finished))
        return answer

    return one
