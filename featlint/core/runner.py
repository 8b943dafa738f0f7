"""Where independent pieces of work run."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Answer = TypeVar("Answer")


class Runner:
    """Runs work on threads, which suffices because numpy, numba and the boosters release the GIL.

    Each piece of work must use one core, so that the machine is never oversubscribed.
    """

    def __init__(self, jobs: int | None = None) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.jobs = jobs or cores or 1

    def each(self, work: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Always in this process. Answers come in the order of the items."""
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(work, items))

    def spread(
        self, work: Callable[[Shared, Item], Answer], shared: Shared, items: Iterable[Item]
    ) -> list[Answer]:
        """Like `each`, but a cluster may take it, so all that goes in or out must pickle."""
        return self.each(lambda item: work(shared, item), items)
