"""What one command has fetched. Each query runs once, and its copy goes when the command ends."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

Answer = TypeVar("Answer")


@dataclass
class Session:
    trusted: bool = False  # a config file may connect
    shared: set[Path] = field(default_factory=set)  # local tables that several configs name
    answers: dict[Hashable, Any] = field(default_factory=dict)
    _cleanup: ExitStack = field(default_factory=ExitStack)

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
        return Path(self._cleanup.enter_context(made))

    def close(self) -> None:
        self._cleanup.close()


# The first serves code that opens none, such as the hook, and trusts no config.
_open = [Session()]


def current() -> Session:
    return _open[-1]


@contextmanager
def opened(trusted: bool) -> Iterator[Session]:
    _open.append(session := Session(trusted))
    try:
        yield session
    finally:
        _open[:] = [each for each in _open if each is not session]
        session.close()
