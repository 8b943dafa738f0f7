"""A copy of the user's project in a temporary folder, so that no build changes the original."""

import os
import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from featlint.config import paths
from featlint.core import git

LARGEST, MOST_BYTES, MOST_FILES = 50 * 2**20, 200 * 2**20, 5000
SKIPPED = ("__pycache__", "node_modules", "site-packages")


def project_files(folder: Path, code: Sequence[Path], left_out: Sequence[Path]) -> list[Path]:
    """The code, then the folder's files from the top down, then the rest of the repository."""
    top = (git.ask(folder, "rev-parse", "--show-toplevel") or b"").decode().strip()
    tracked = [Path(top, each) for each in git.tracked(Path(top))] if top else []
    found, size = dict[Path, None](), 0
    for each in (each for part in (code, _walk(folder), tracked) for each in part):
        path = absolute(each)
        if path in found or not path.is_file() or any(paths.covers(e, str(path)) for e in left_out):
            continue
        if (own := path.stat().st_size) <= LARGEST and size + own <= MOST_BYTES:
            found[path], size = None, size + own
        if len(found) == MOST_FILES:
            break
    return list(found)


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - `resolve` would follow links


def _walk(top: Path) -> Iterator[Path]:
    folders, seen = deque([top]), 0
    while folders and seen < MOST_FILES:
        folder, seen = folders.popleft(), seen + 1
        if os.access(folder, os.R_OK | os.X_OK) and not (folder / "pyvenv.cfg").exists():
            for path in sorted(folder.iterdir()):
                if not path.is_dir():
                    yield from [path] * os.access(path, os.R_OK)
                elif path.name[0] != "." and path.name not in SKIPPED and not path.is_symlink():
                    folders.append(path)


class Copy:
    """Each file keeps its whole path below `root`, so that any relative path leads to a copy."""

    def __init__(self, root: Path, files: Iterable[Path]) -> None:
        self.root = root
        self._files = {self.of(each): each for each in files}
        self._stamps: dict[Path, tuple[int, int]] = {}

    def of(self, path: Path) -> Path:
        return self.root.joinpath(*absolute(path).parts[1:])

    def restore(self) -> None:
        """Undo what the last build wrote, such as a cache of its own."""
        for path in [Path(top, name) for top, _, names in os.walk(self.root) for name in names]:
            if self._stamps.get(path) != stamp(path):
                path.unlink()
        for copy, original in self._files.items():
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                self._stamps[copy] = stamp(Path(shutil.copy2(original, copy)))


def stamp(path: Path) -> tuple[int, int]:
    state = path.lstat()
    return state.st_size, state.st_mtime_ns
