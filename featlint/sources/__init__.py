"""Where rows come from. The hook asks here too, so numeric libraries load only to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from featlint.config import addresses, paths
from featlint.config.schema import Config, Query
from featlint.core.errors import InputError
from featlint.core.files import sha256
from featlint.sources import session
from featlint.sources.files import Files as Files
from featlint.sources.objects import STORES, Objects
from featlint.sources.queries import Queried

if TYPE_CHECKING:
    from featlint.sources.table import Table


class Source(Protocol):
    @property
    def shown(self) -> str:
        """For messages: as the config wrote it, with variables unexpanded."""

    def require(self) -> None:
        """Raise `DataAbsent` unless the rows are here, in plain files or in memory."""

    def fingerprint(self) -> Iterator[bytes]:
        """Bytes that change whenever the rows do."""

    def tables(self) -> list[Table]:
        """Each has a schema, and parts that yield batches of rows."""


def of(config: Config, frame: Any = None) -> list[Source]:
    """The source of the data, which is `frame` if there is one, and then that of the test rows."""
    settings = config.settings
    found = [_named(config, settings.data, ("data",))]
    if frame is not None:
        from featlint.sources.frames import Frame

        found[0] = Frame(frame, settings)
    if settings.split.test:
        found.append(_named(config, settings.split.test, ("split", "test")))
    return found


def files(config: Config) -> list[Files]:
    """Those of these that are local files."""
    return [source for source in of(config) if isinstance(source, Files)]


def serving(config: Config) -> Source | None:
    section = config.settings.serving
    return _named(config, section.table, ("serving",)) if section else None


def of_build(config: Config) -> dict[str, Source]:
    named = config.settings.build.sources.items() if config.settings.build else ()
    return {name: _named(config, each.data, ("build", "sources", name)) for name, each in named}


def share(configs: Sequence[Config]) -> None:
    """Have this session parse a text table once, if several of these configs name it."""
    named = Counter[Path]()
    for config in configs:
        with suppress(InputError):  # the config's own run says so
            named.update({source.path.resolve() for source in files(config)})
    session.current().shared.update(path for path, count in named.items() if count > 1)


def _named(config: Config, table: str | Query, key: tuple[str, ...]) -> Source:
    if key in config.given:
        from featlint.sources.frames import Frame

        return Frame(config.given[key], config.settings, str(table), whole=key[0] == "build")
    if isinstance(table, Query):
        return Queried(config, str(table), key, table.sql, table.address)
    text = paths.as_known(table)
    if not addresses.is_remote(text) or (config.folder / text).is_dir():
        return Files(config, table, key)
    if addresses.scheme(text) in STORES:
        return Objects(config, table, key)
    if addresses.is_file(table):
        return Queried(config, table, key, table, "")
    return Queried(config, table, key, None, table)


def fingerprint(sources: Sequence[Source]) -> str:
    """A SHA-256. For one file, it is what `sha256sum` prints."""
    return sha256(block for source in sources for block in source.fingerprint())
