"""What one command has fetched. Each query runs once, and its copy goes when the command ends."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

Answer = TypeVar("Answer")


@dataclass
class Session:
    trusted: bool = False  # a config file may connect
    shared: set[Path] = field(default_factory=set)  # local tables that several configs name
    answers: dict[Hashable, Any] = field(default_factory=dict)
    cleanup: ExitStack = field(default_factory=ExitStack)

    def once(self, key: Hashable, work: Callable[[], Answer]) -> Answer:
        """A failure is remembered too, so that a wrong password is not tried again."""
        if key not in self.answers:
            try:
                self.answers[key] = work()
            except Exception as error:
                self.answers[key] = error
        if isinstance(answer := self.answers[key], Exception):
            raise answer
        return answer

    def folder(self) -> Path:
        """A new one, which only this user can read."""
        from tempfile import TemporaryDirectory

        made = TemporaryDirectory(prefix="featlint-", ignore_cleanup_errors=True)
        return Path(self.cleanup.enter_context(made))


# This one serves code that opens none, such as the hook, and trusts no config.
_UNTRUSTING = Session()
_current = ContextVar("session", default=_UNTRUSTING)  # each caller's thread has its own


def current() -> Session:
    return _current.get()


@contextmanager
def opened(trusted: bool) -> Iterator[None]:
    session = Session(trusted)
    token = _current.set(session)
    try:
        with session.cleanup:
            yield
    finally:
        _current.reset(token)
