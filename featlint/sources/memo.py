"""Files' hashes, remembered by size and times as git remembers its own."""

import time
from collections.abc import Sequence

from featlint import sources
from featlint.core import store
from featlint.sources.files import Files

SETTLED = 2  # seconds: some file systems keep no finer times, so a newer file could change unseen


def fingerprint(found: Sequence[sources.Source], remember: bool) -> str:
    """As `sources.fingerprint`, without reading local files that have not changed."""
    local = [source for source in found if isinstance(source, Files)]
    if len(local) < len(found) or not local:
        return sources.fingerprint(found)
    files = [file for source in local for file in source.locate()]
    states = [file.path.stat() for file in files]
    folder = store.folder() if remember else None
    if folder is None or max(each.st_ctime for each in states) > time.time() - SETTLED:
        return sources.fingerprint(found)
    # An edit can put the modification time back, but not the change time.
    stamps = [(each.st_size, each.st_mtime_ns, each.st_ctime_ns, each.st_ino) for each in states]
    key = ascii([[(str(file.path), file.keys) for file in files], stamps]).encode()
    return (
        store.Store(folder, b"hash")
        .recall(key, lambda: sources.fingerprint(found).encode())
        .decode()
    )
