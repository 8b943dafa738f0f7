"""What DVC and Git LFS record about data that may not be on this machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

LFS_POINTER = re.compile(rb"version https://git-lfs(?:.*oid sha256:(\w+))?", re.DOTALL)
DVC_HASHES = ("md5", "etag", "checksum")


def lfs_object(path: Path) -> str | None:
    """If this is a pointer that Git LFS has not pulled, the SHA-256 that the file would have."""
    with path.open("rb") as file:
        found = LFS_POINTER.match(file.read(1024))
    return (found[1] or b"unknown").decode() if found else None


def dvc_entries(path: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each DVC file that tracks this path or a folder above it, with the hashes that it holds."""
    # Links are not followed: DVC may link the data to its cache, far from the pointer.
    path = Path(os.path.normpath(path.absolute()))
    places = [path, *path.parents[:-1]]
    for place in places:
        if (own := Path(f"{place}.dvc")).is_file():
            yield own, _hashes(_mappings(_parsed(own)))
        if (lock := place / "dvc.lock").is_file():
            entries = (each for each in _mappings(_parsed(lock)) if "path" in each)
            # Every stage that reads the file repeats its entry, so the first is enough.
            if entry := next((e for e in entries if place / str(e["path"]) in places), None):
                yield lock, _hashes(_mappings(entry))
        if (place / ".git").exists():
            break


def _parsed(path: Path) -> Any:
    try:
        return YAML(typ="base").load(path.read_bytes())
    except YAMLError:  # as in a merge conflict; the hashes then count as changed
        return {}


def _mappings(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _mappings(item)


def _hashes(mappings: Iterator[dict[str, Any]]) -> list[str]:
    return [str(each[key]) for each in mappings for key in DVC_HASHES if key in each]
