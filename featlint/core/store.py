"""A folder of saved answers. Losing it, or any part of it, costs time and nothing else."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from featlint.core import git
from featlint.core.errors import InputError
from featlint.core.files import write

MOST_BYTES = 128 * 2**20
OWN = re.compile(r"\.?[0-9a-f]{64}(\.\w+\.tmp)?")  # an entry, or the draft that a killed run left


class Store:
    """Threads and processes may share a folder, because entries are replaced whole."""

    def __init__(self, folder: Path, salt: bytes) -> None:
        """`salt` is part of every key."""
        self.folder, self.salt = folder, salt
        self._room = 0  # bytes to write before the folder is next trimmed

    def get(self, key: bytes) -> bytes | None:
        path = self._path(key)
        try:
            saved = path.read_bytes()
        except OSError:
            return None
        if saved[:32] != _seal(path, saved[32:]):
            return None
        with suppress(OSError):
            os.utime(path)  # the entries that have lain unused longest go first
        return saved[32:]

    def put(self, key: bytes, content: bytes) -> None:
        path = self._path(key)
        with suppress(OSError, InputError):
            if self._room < len(content):
                self._tidy()
            if self._room >= len(content):
                self._room -= len(content)
                write(path, _seal(path, content) + content)

    def recall(self, key: bytes, work: Callable[[], bytes]) -> bytes:
        if (content := self.get(key)) is None:
            self.put(key, content := work())
        return content

    def _path(self, key: bytes) -> Path:
        return self.folder / sha256(self.salt + key).hexdigest()

    def _tidy(self) -> None:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        if not (self.folder / ".gitignore").exists():
            write(self.folder / ".gitignore", b"*\n")
        entries = []
        for entry in os.scandir(self.folder):
            with suppress(FileNotFoundError):  # another run is trimming too
                if OWN.fullmatch(entry.name):
                    entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
        self._room = total = MOST_BYTES // 8
        for _, size, path in sorted(entries, reverse=True):
            total += size
            if total > MOST_BYTES:
                Path(path).unlink(missing_ok=True)


def _seal(path: Path, content: bytes) -> bytes:
    return sha256(path.name.encode() + content).digest()


def folder() -> Path | None:
    """Outside the project by default, since an entry in a pull request could forge a pass."""
    if chosen := os.environ.get("FEATLINT_CACHE_DIR"):
        path = Path(chosen).absolute() / "entries"
        return None if git.tracked(path) else path
    base = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    return base / "featlint" / "entries" if base.is_absolute() else None
