"""Files in S3, Google Cloud Storage or Azure, through fsspec."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from featlint.config import addresses, paths
from featlint.sources import session
from featlint.sources.files import (
    DELTA_LOG,
    PARQUET,
    File,
    is_hidden,
    partition_keys,
    refuse_table_formats,
)
from featlint.sources.remote import Remote, extra

if TYPE_CHECKING:
    from featlint.sources.table import Table

# Each scheme's library, and the extra that installs it.
STORES = {
    **dict.fromkeys(("s3", "s3a"), ("s3fs", "s3")),
    **dict.fromkeys(("gs", "gcs"), ("gcsfs", "gcs")),
    **dict.fromkeys(("az", "abfs", "abfss"), ("adlfs", "azure")),
}
VERSIONS = ("ETag", "etag", "generation")  # what the three libraries' listings call it
PART = re.compile(r"(\.c\d+)?")  # Hive, Athena and Spark write no suffix, or one such as .c000


@dataclass(frozen=True)
class Listing:
    root: str
    versions: dict[str, tuple[int, str]]  # each object's size and ETag, by its name below `root`
    is_delta: bool = False


@dataclass(frozen=True)
class Objects(Remote):
    """A `Source`: one object, a folder or a glob."""

    def fingerprint(self) -> Iterator[bytes]:
        with self.connecting(self.shown):
            yield ascii(self._listing().versions).encode()

    def tables(self) -> list[Table]:
        from featlint.sources.formats import delta, read_file

        with self.connecting(self.shown):
            listing = self._listing()
            folder = session.current().once(("copy", self._url), self._download)
        if listing.is_delta:
            return [delta.read(folder, self.shown)]
        tables = []
        for name in map(PurePosixPath, listing.versions):
            named = "$" in self.shown or self.shown.endswith(f"/{name}")
            shown = self.shown if named else f"{self.shown} ({name.name})"
            file = File(folder / name, shown, partition_keys(name.parts))
            tables.append(read_file(file, self.config.settings))
        return tables

    @property
    def _url(self) -> str:
        return paths.expanded(self.config, self.shown)

    def _listing(self) -> Listing:
        return session.current().once(("listing", self._url), lambda: self._list(*self._open()))

    def _open(self) -> tuple[Any, str]:
        if addresses.redacted(self._url) != self._url:
            raise ValueError(addresses.NO_SECRETS)
        extra(*STORES[addresses.scheme(self._url)])
        from fsspec.core import url_to_fs

        # fsspec would keep the client, with its credentials and listings, for the whole process.
        store, path = url_to_fs(self._url, skip_instance_cache=True, use_listings_cache=False)
        return store, path.rstrip("/")

    def _list(self, store: Any, path: str) -> Listing:
        """`find` and `glob` ask for page after page. `exists` would hide a refusal."""
        root, is_delta = re.split(r"/[^/]*[*?\[]", path)[0], False
        if root != path:
            found = store.glob(path, detail=True)
        elif (about := _info(store, path))["type"] == "file":
            root, _, last = path.rpartition("/")
            return Listing(root, {last: _version(about)})
        else:
            is_delta = bool(found := store.find(f"{path}/{DELTA_LOG}", detail=True))
            found = found or store.find(path, detail=True)
        versions = {}
        for key, about in sorted(found.items()):
            name = PurePosixPath(key).relative_to(root)
            if is_delta:
                wanted = len(name.parts) == 2 and name.suffix in (".json", ".parquet")
            else:
                is_part = name.suffix.lower() in PARQUET or PART.fullmatch(name.suffix)
                wanted = not is_hidden(name.parts) and bool(is_part or root != path)
            # A console marks a folder with an empty object.
            if wanted and about["type"] == "file" and (about["size"] or name.suffix):
                versions[str(name)] = _version(about)
        if not versions:
            raise ValueError("it holds no Parquet files" if root == path else "nothing matches it")
        if not is_delta:
            above = {each for name in versions for each in PurePosixPath(root, name).parents[:-1]}
            folders = (each for each in above if "=" not in each.name)
            refuse_table_formats(folders, self.shown, lambda at, name: _has(store, f"{at}/{name}"))
        return Listing(root, versions, is_delta)

    def _download(self) -> Path:
        from featlint.sources.formats import delta

        (store, path), listing, folder = self._open(), self._listing(), session.current().folder()

        def get(names: list[str]) -> None:
            for name in names:
                if not (copy := folder / name).resolve().is_relative_to(folder.resolve()):
                    raise ValueError(f"`{name}` lies outside its folder")
                copy.parent.mkdir(parents=True, exist_ok=True)
                store.get_file(f"{listing.root}/{name}", str(copy))

        get(list(listing.versions))
        if listing.is_delta:  # a file that its log names is never rewritten
            get(delta.current_files(folder, self.shown))
        elif self._list(store, path) != listing:
            raise ValueError("it changed while it was being read")
        if any((folder / n).stat().st_size != size for n, (size, _) in listing.versions.items()):
            raise ValueError("a download was cut short")
        return folder


def _info(store: Any, path: str) -> dict[str, Any]:
    try:
        return store.info(path)
    except FileNotFoundError:  # its message is a bare path
        raise ValueError("it does not exist") from None


def _version(about: dict[str, Any]) -> tuple[int, str]:
    if not (found := [about[name] for name in VERSIONS if about.get(name)]):
        raise ValueError("the store gives no ETag or version, so a change could not be noticed")
    return int(about["size"]), str(found[0]).strip('"')


def _has(store: Any, pattern: str) -> bool:
    try:
        return bool(store.glob(pattern))
    except PermissionError:  # a role may be confined to the table's own prefix
        return False
