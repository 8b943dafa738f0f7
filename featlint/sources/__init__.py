"""Where rows come from. The hook asks here too, so numeric libraries load only to read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from featlint.config.schema import Config
from featlint.core.files import sha256
from featlint.sources.files import Files as Files

if TYPE_CHECKING:
    from featlint.sources.table import Table


class Source(Protocol):
    @property
    def shown(self) -> str:
        """For messages: as the config wrote it, with variables unexpanded."""

    def require(self) -> None:
        """Raise `DataAbsent` unless the rows are here."""

    def fingerprint(self) -> Iterator[bytes]:
        """Bytes that change whenever the rows do."""

    def tables(self) -> list[Table]:
        """Each has a schema, and parts that yield batches of rows."""


def of(config: Config, frame: Any = None) -> list[Source]:
    """The source of the data, which is `frame` if there is one, and then that of a test file."""
    found: list[Source] = list(files(config))
    if frame is not None:
        from featlint.sources.frames import Frame

        found[0] = Frame(frame, config.settings)
    return found


def files(config: Config) -> list[Files]:
    settings = config.settings
    test = [Files(config, settings.split.test, ("split", "test"))] if settings.split.test else []
    return [Files(config, settings.data, ("data",)), *test]


def serving(config: Config) -> Source | None:
    section = config.settings.serving
    return _named(config, section.data, ("serving",)) if section else None


def of_build(config: Config) -> dict[str, Source]:
    named = config.settings.build.sources.items() if config.settings.build else ()
    return {name: _named(config, each.data, ("build", "sources", name)) for name, each in named}


def _named(config: Config, text: str, key: tuple[str, ...]) -> Source:
    if key not in config.given:
        return Files(config, text, key)
    from featlint.sources.frames import Frame

    return Frame(config.given[key], config.settings, text, whole=key[0] == "build")


def fingerprint(sources: Sequence[Source]) -> str:
    """A SHA-256. For one file, it is what `sha256sum` prints."""
    return sha256(block for source in sources for block in source.fingerprint())
