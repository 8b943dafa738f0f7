"""What DVC, Git LFS and git record about data that may not be on this machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from featlint.config.paths import covers
from featlint.core import git

LFS_POINTER = re.compile(rb"version https://git-lfs(?:.*oid sha256:(\w+))?", re.DOTALL)
DVC_HASHES = ("md5", "etag", "checksum")
GITLINK = b"160000 "  # the mode of a submodule in git's index


def lfs_object(path: Path) -> str | None:
    """If this is a pointer that Git LFS has not pulled, the SHA-256 that the file would have."""
    with path.open("rb") as file:
        found = LFS_POINTER.match(file.read(1024))
    return (found[1] or b"unknown").decode() if found else None


def dvc_entries(path: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each DVC file that tracks all or a part of this file, folder or glob, with its hashes."""
    places = _up_to_the_root(path)

    def overlaps(tracked: Path) -> bool:
        tracked = Path(os.path.normpath(tracked))
        return tracked in places or covers(places[0], str(tracked))

    files = {file for place in places for file in (Path(f"{place}.dvc"), place / "dvc.lock")}
    if (places[-1] / ".dvc").is_dir():  # a pipeline elsewhere in the project may write it too
        files.update(places[-1] / name for name in git.tracked(places[-1], "*dvc.lock"))
    if not path.is_file():  # a folder or a glob may hold a pointer for each file
        start = next(place for place in places if place.is_dir() or place is places[-1])
        inside = start == places[0] or re.search(r"[*?\[]", path.name + str(path.parent))
        files.update(start.rglob("*.dvc") if inside else ())
    for file in sorted(
        filter(Path.is_file, files),
        key=lambda each: (-len(each.parts), each.name == "dvc.lock", each),
    ):
        if file.suffix == ".dvc":
            if overlaps(file.with_suffix("")):
                yield file, _hashes(_parsed(file))
        elif entries := {name: entry for name, entry in _outputs(file) if overlaps(name)}:
            yield file, _hashes(list(entries.values()))


def links(path: Path) -> list[str]:
    """Where each symbolic link on the way to this path leads, and each submodule's commit."""
    places = _up_to_the_root(path)
    inside = (places[-1] / ".git").exists()
    found = [str(place.readlink()) for place in places[: -1 if inside else 1] if place.is_symlink()]
    if (places[-1] / ".gitmodules").is_file():
        listing = git.ask(places[-1], *git.ANY_OWNER, "ls-files", "-z", "--stage") or b""
        for entry in (each for each in listing.split(b"\0") if each.startswith(GITLINK)):
            about, _, name = os.fsdecode(entry).partition("\t")
            found += [about.split()[1]] * (places[-1] / name in places)
    return found


def _up_to_the_root(path: Path) -> list[Path]:
    """The path and the folders above it, as far as the repository's own."""
    # Links are not followed: DVC may link the data to its cache, far from the pointer.
    path = Path(os.path.normpath(path.absolute()))
    places = [path, *path.parents[:-1]]
    roots = [at for at, place in enumerate(places) if (place / ".git").exists()]
    # The data may lie in a submodule, whose `.git` is a file.
    own = (at for at in roots if (places[at] / ".git").is_dir() or at == roots[-1])
    return places[: next(own, len(places)) + 1]


def _outputs(lock: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Each entry of a pipeline's lock, with its path, which starts at its stage's `wdir`."""
    stages, declared = (_stages(_parsed(file)) for file in (lock, lock.with_suffix(".yaml")))
    for name, stage in stages.items():
        plan = _mappings(declared.get(name.partition("@")[0]))
        folder = lock.parent / next((str(each["wdir"]) for each in plan if "wdir" in each), "")
        entries = (each for each in _mappings(stage) if "path" in each)
        yield from ((Path(os.path.normpath(folder / str(e["path"]))), e) for e in entries)


def _stages(content: Any) -> dict[str, Any]:
    stages = content.get("stages", content) if isinstance(content, dict) else {}
    return stages if isinstance(stages, dict) else {}


def _parsed(path: Path) -> Any:
    try:
        return YAML(typ="base").load(path.read_bytes())
    except (YAMLError, OSError):  # as in a merge conflict; the hashes then count as changed
        return {}


def _mappings(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _mappings(item)


def _hashes(value: Any) -> list[str]:
    return [str(each[key]) for each in _mappings(value) for key in DVC_HASHES if key in each]
