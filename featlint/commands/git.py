"""The few questions that featlint asks of git."""

import errno
import os
import subprocess
from pathlib import Path

from featlint.config.paths import covers
from featlint.core.errors import InputError


def tracked(pattern: str) -> list[Path]:
    """The tracked files under the working folder that match; none outside a repository."""
    return _paths(_ask(Path(), "ls-files", "-z", "--", pattern))


class Revision:
    """The files of one commit in the repository that holds `folder`."""

    def __init__(self, name: str, folder: Path) -> None:
        found = _ask(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if not found:
            inside = _ask(folder, "rev-parse", "--git-dir")
            raise InputError(
                f"git has no commit `{name}`. In a shallow clone, fetch it first."
                if inside
                else "The config is not in a git repository, or git is not installed."
            )
        self.name, self._commit, self._folder = name, found.decode().strip(), folder

    def find(self, path: Path) -> bytes | None:
        relative = Path(os.path.relpath(path, self._folder)).as_posix()
        return _ask(self._folder, "cat-file", "blob", f"{self._commit}:./{relative}")

    def matching(self, pattern: Path) -> list[Path]:
        """The files that this path or glob named then."""
        listing = _ask(self._folder, "ls-tree", "-rz", "--name-only", self._commit, "--", ":/")
        every = (self._folder / name for name in _paths(listing))
        wanted = pattern.resolve()
        return [path for path in every if covers(wanted, os.path.realpath(path))]

    def read(self, path: Path) -> bytes:
        if (content := self.find(path)) is None:
            raise FileNotFoundError(errno.ENOENT, "git did not track it then")
        return content


def _paths(listing: bytes | None) -> list[Path]:
    return [Path(os.fsdecode(name)) for name in (listing or b"").split(b"\0") if name]


def _ask(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout
