"""The ways in which work stops short."""

from collections.abc import Iterable
from difflib import get_close_matches

from featlint.core.findings import Location


class InputError(Exception):
    """Something the user can fix. The command line prints it without a traceback and exits 2."""

    def __init__(self, message: str, location: Location | None = None) -> None:
        super().__init__(f"{location}: {message}" if location else message)


class DataAbsent(InputError):
    """The data is not on this machine: no such file, or a DVC or Git LFS pointer in its place."""


class NotApplicable(Exception):
    """A rule has nothing to judge, such as a split rule where there is no split."""


class NotRun(Exception):
    """A rule applies, but this run does not have its evidence: `--static`, or a lock."""


class TooLittleData(Exception):
    """A rule applies, but the rows cannot support it. The verdict is `incomplete`."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the closest choice, to append to an error; empty if none is close."""
    folded = {choice.casefold(): choice for choice in choices}
    close = get_close_matches(word.casefold(), folded, n=1)
    return f" Did you mean `{folded[close[0]]}`?" if close else ""
