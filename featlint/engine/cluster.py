"""A runner that hands partition scans and model fits to a Dask cluster."""

import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib import metadata
from typing import Any, Self

from featlint.core.errors import InputError
from featlint.core.runner import Answer, Item, Runner, Shared

PATIENCE = 15  # seconds to wait for the scheduler, and for a worker when there is none
# Other versions would give other figures, or fail to read each other's objects.
ALIKE = ("featlint", "numpy", "pyarrow", "lightgbm", "scikit-learn")


class Cluster(Runner):
    def __init__(self, address: str, jobs: int | None = None) -> None:
        super().__init__(jobs)
        self.cores_of_a_task = 1
        try:
            import distributed
        except ImportError:
            message = "`--scheduler` needs Dask. Run `pip install 'dask[distributed]'`."
            raise InputError(message) from None
        self.address, self._dask = address, distributed
        self._sent: dict[int, tuple[object, Any]] = {}
        try:
            self._client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at `{address}`. Give the address that "
                "`dask scheduler` printed, such as tcp://127.0.0.1:8786."
            ) from error
        try:
            self._require_workers()
            self._require_same_versions()
        except InputError:
            self._client.close()
            raise

    def spread(
        self,
        work: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Iterable[Item],
        at_once: int | None = None,
        done: Callable[[int], None] = lambda _: None,
    ) -> list[Answer]:
        return self.begin(work, shared, list(items), done)()

    def begin(
        self,
        work: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        done: Callable[[int], None],
    ) -> Callable[[], list[Answer]]:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            if id(shared) not in self._sent:
                # As a task and not scattered, so that the scheduler can make good a lost worker.
                self._sent[id(shared)] = shared, self._submit(pickle.loads, pickle.dumps(shared))
            there = self._sent[id(shared)][1]
            futures = [self._submit(_do, there, pickle.dumps((work, item))) for item in items]
        return lambda: self._gathered(futures, done)

    def _gathered(self, futures: list[Any], done: Callable[[int], None]) -> list[Any]:
        dask = self._dask
        try:
            answers = []
            for future in futures:
                answers.append(pickle.loads(self._answer(future)))
                done(len(answers))
            return answers
        except dask.KilledWorker as error:
            message = "Workers died again and again on one task. Give each more memory."
            raise InputError(message) from error
        except (dask.CancelledError, OSError) as error:
            raise InputError(f"The cluster at `{self.address}` was lost during the run.") from error

    @contextmanager
    def running(self) -> Iterator[Self]:
        with super().running(), closing(self._client):
            yield self

    def _submit(self, work: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(work, *arguments, pure=False)

    def _answer(self, future: Any) -> bytes:
        while True:
            try:
                return future.result(timeout=2)
            except TimeoutError:
                if future.status == "error":
                    raise
                self._require_workers()  # or the wait would never end

    def _require_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError:
            raise InputError(
                f"The scheduler at `{self.address}` has no workers. "
                f"Start one with `dask worker {self.address}`."
            ) from None

    def _require_same_versions(self) -> None:
        for name in ALIKE:
            own = metadata.version(name)
            answers = self._client.run(metadata.version, name, on_error="return")
            for worker, version in answers.items():
                # A worker that has just died is the scheduler's business.
                if version != own and not isinstance(version, OSError):
                    raise InputError(f"The worker {worker} needs {name} {own}, as is used here.")


def _do(shared: Any, task: bytes) -> bytes:
    """Bytes go both ways, because Dask would look inside tuples and lists for tasks of its own."""
    work, item = pickle.loads(task)
    return pickle.dumps(work(shared, item))
