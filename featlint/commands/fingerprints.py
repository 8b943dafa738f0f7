"""Cheap ways to tell that the data changed, also where only a pointer to it is at hand."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from featlint.config.paths import resolve
from featlint.config.schema import Config
from featlint.core.errors import DataAbsent
from featlint.data import source

BLOCK = 1 << 16
BLOCKS = 256  # so up to 16 MB is read whole
DVC_HASH = re.compile(r"^[\s-]*(?:md5|etag|checksum): *(\S+)", re.MULTILINE)


def short(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def sample(config: Config) -> str:
    """A hash of the files' sizes and of blocks spread evenly through them, ends included."""
    sizes = {path: path.stat().st_size for path in source.files(config)}
    total, digest = max(sum(sizes.values()), BLOCK * BLOCKS), hashlib.sha256()
    for path, size in sizes.items():
        digest.update(f"{size}:".encode())
        last, gaps = max(size - BLOCK, 0), max(-(-size * BLOCKS // total), 1)
        with path.open("rb") as file:
            for start in sorted({last * at // gaps for at in range(gaps + 1)}):
                file.seek(start)
                digest.update(file.read(BLOCK))
    return digest.hexdigest()[:16]


def pointer(config: Config) -> str | None:
    """A hash of what DVC has recorded about the data, if anything."""
    hashes = [found for _, entry in _dvc_entries(config) for found in DVC_HASH.findall(entry)]
    return short(" ".join(hashes).encode()) if hashes else None


def pointer_files(config: Config) -> list[Path]:
    return [path for path, _ in _dvc_entries(config)]


def lfs_objects(config: Config) -> list[str]:
    """For each data file that Git LFS has not pulled, the SHA-256 that it would have."""
    found = []
    for path in (path for path in _named(config) if path.is_file()):
        with path.open("rb") as file:
            head = file.read(1024)
        if head.startswith(source.LFS_POINTER):
            found += [oid.decode() for oid in re.findall(rb"oid sha256:(\w+)", head)]
    return found


def file_hashes(config: Config) -> list[str]:
    """What `lfs_objects` is compared with on a machine that lacks the data."""
    found = []
    for path in (path for path in _named(config) if path.is_file()):
        with path.open("rb") as file:
            found.append(hashlib.file_digest(file, "sha256").hexdigest())
    return found


def _named(config: Config) -> Iterator[Path]:
    for text in filter(None, (config.settings.data, config.settings.split.test)):
        with suppress(DataAbsent):
            # Links are not followed: DVC may link the data to its cache, far from the pointer.
            yield Path(os.path.normpath(resolve(config, text).absolute()))


def _dvc_entries(config: Config) -> Iterator[tuple[Path, str]]:
    """The `.dvc` files of the data or a folder above it, and its entries in a `dvc.lock`."""
    for path in _named(config):
        places = [path, *path.parents[:-1]]
        for at, place in enumerate(places):
            if (own := Path(f"{place}.dvc")).is_file():
                yield own, own.read_text("utf-8", "replace")
            if at and (pipeline := place / "dvc.lock").is_file():
                names = (re.escape(each.relative_to(place).as_posix()) for each in places[:at])
                entry = rf"(?m)^( *)- path: (?:{'|'.join(names)})\n(?:\1  .*\n?)*"
                # Every stage that reads the file repeats its entry, so the first is enough.
                if found := re.search(entry, pipeline.read_text("utf-8", "replace")):
                    yield pipeline, found[0]
            if (place / ".git").exists():
                break
