"""The one place that calls git."""

import os
import subprocess
from pathlib import Path

# In a CI container the checkout often has another owner, and git would then say nothing.
# Its settings are then a stranger's, so the one that runs a program on a listing is turned off.
ANY_OWNER = ("-c", "safe.directory=*", "-c", "core.fsmonitor=false")


def ask(folder: Path, *arguments: str) -> bytes | None:
    """git's output; None if it fails or is not installed."""
    # A hook is told where the repository is, in terms that hold only in its working folder.
    moved = folder.resolve() != Path.cwd()
    variables = {k: v for k, v in os.environ.items() if not (moved and k.startswith("GIT_"))}
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, env=variables, capture_output=True)
    except OSError:
        return None
    return None if done.returncode else done.stdout


def paths(listing: bytes | None) -> list[Path]:
    return [Path(os.fsdecode(name)) for name in (listing or b"").split(b"\0") if name]


def tracked(folder: Path, *patterns: str) -> list[Path]:
    """The tracked files that match, from this folder; none outside a repository."""
    return paths(ask(folder, *ANY_OWNER, "ls-files", "-z", "--", *patterns))


def staged() -> list[Path]:
    """What the next commit adds, changes or deletes, from the working folder."""
    options = ("--cached", "--name-only", "--no-renames", "--relative", "--ignore-submodules=none")
    return paths(ask(Path(), "diff", "-z", *options))


def commit(folder: Path) -> str | None:
    options = ("--always", "--abbrev=40", "--exclude=*", "--dirty=+changes")
    return (ask(folder, "describe", *options) or b"").decode().strip() or None


def user(folder: Path) -> str:
    return (ask(folder, "config", "user.name") or b"").decode(errors="replace").strip()
