"""Runs a user's model quietly and on one core, and words its failures."""

import os
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from featlint.config.paths import VARIABLE
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.findings import Location

# The boosters' messages carry a time, a line of their own source and a stack trace.
NOISE = re.compile(r"\[[\d:]{8}\] |\S+\.(cc|cpp|h):\d+: |Stack trace.*", re.DOTALL)


@dataclass(frozen=True)
class Origin:
    """The line of the config that names the model, which its errors point at."""

    location: Location | None
    variables: tuple[str, ...] = ()  # their values must reach no output

    @staticmethod
    def of(config: Config, *key: str | int) -> "Origin":
        model = config.settings.model
        paths = f"{model.path} {model.factory}" if model else ""
        return Origin(config.where(*(key or ("model",))), tuple(VARIABLE.findall(paths)))

    def error(self, message: str) -> InputError:
        return InputError(message, self.location)

    @contextmanager
    def catching(self, what: str) -> Iterator[None]:
        """Libraries and users' code raise anything, and each is the user's to fix."""
        try:
            yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            cause = NOISE.sub("", str(error))
            for name in filter(os.environ.get, self.variables):
                cause = cause.replace(os.path.normpath(os.environ[name]), f"${{{name}}}")
            cause = " ".join(cause.split())[:400].rstrip(".") or type(error).__name__
            raise self.error(f"{what}: {cause}.") from None


class _Silence:
    """Warning filters belong to the process: the first thread in sets them, the last restores."""

    def __init__(self) -> None:
        self.lock, self.inside, self.undo = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            if not self.inside:
                self.undo.enter_context(warnings.catch_warnings(action="ignore"))
            self.inside += 1

    def __exit__(self, *_: object) -> None:
        with self.lock:
            self.inside -= 1
            if not self.inside:
                self.undo.close()


_silence = _Silence()


@cache
def _thread_pools() -> Any:
    import sklearn  # noqa: F401 - loads the OpenMP library that is to be limited
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="openmp")


@contextmanager
def contained() -> Iterator[None]:
    with _silence, _thread_pools().limit(limits=1):
        yield
