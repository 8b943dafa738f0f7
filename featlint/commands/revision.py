"""Files as they were in a git commit."""

import errno
import os
from pathlib import Path

from featlint.config.paths import covers
from featlint.core import git
from featlint.core.errors import InputError


class Revision:
    """The files of one commit in the repository that holds `folder`."""

    def __init__(self, name: str, folder: Path) -> None:
        found = git.ask(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if not found:
            inside = git.ask(folder, "rev-parse", "--git-dir")
            raise InputError(
                f"git has no commit `{name}`. In a shallow clone, fetch it first."
                if inside
                else "The config is not in a git repository, or git is not installed."
            )
        self.name, self._commit, self._folder = name, found.decode().strip(), folder

    def find(self, path: Path) -> bytes | None:
        relative = Path(os.path.relpath(path, self._folder)).as_posix()
        return git.ask(self._folder, "cat-file", "blob", f"{self._commit}:./{relative}")

    def matching(self, pattern: Path) -> list[Path]:
        """The files that this path or glob named then."""
        listing = git.ask(self._folder, "ls-tree", "-rz", "--name-only", self._commit, "--", ":/")
        every = (self._folder / name for name in git.paths(listing))
        wanted = pattern.resolve()
        return [path for path in every if covers(wanted, os.path.realpath(path))]

    def read(self, path: Path) -> bytes:
        if (content := self.find(path)) is None:
            raise FileNotFoundError(errno.ENOENT, "git did not track it then")
        return content
