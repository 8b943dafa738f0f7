"""Whole results, kept under a key made of all that they depend on. It imports nothing numeric."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

import featlint.rules
from featlint import sources
from featlint.config import paths
from featlint.config.schema import Config
from featlint.core import store
from featlint.core.errors import InputError
from featlint.core.result import Result
from featlint.core.store import Store
from featlint.engine import provenance
from featlint.engine.options import RunOptions
from featlint.models import safety
from featlint.sources import memo

# What packing raises for a value that a result or a config's `params` should not hold.
UNPACKABLE = (AttributeError, TypeError, ValueError, OverflowError, msgspec.MsgspecError)


def opened(options: RunOptions) -> Store | None:
    folder = store.folder() if options.cache else None
    return Store(folder, _software()) if folder else None


@dataclass(frozen=True)
class Entry:
    store: Store
    config: Config
    options: RunOptions
    fingerprint: str
    key: bytes

    @classmethod
    def of(cls, config: Config, options: RunOptions) -> "Entry | None":
        """None if this run cannot be cached. If an input is at fault, the run itself says so."""
        has_code = config.settings.model or (config.settings.build and options.replay is True)
        runs_user_code = config.given or (has_code and safety.trusted(options.trust_code))
        if (kept := opened(options)) and not runs_user_code:
            with suppress(InputError, OSError, *UNPACKABLE):
                key = _key(config, options)
                return cls(kept, config, options, memo.fingerprint(sources.of(config), True), key)
        return None

    def read(self) -> Result | None:
        if (saved := self.store.get(self.key + self.fingerprint.encode())) is None:
            return None
        result = msgspec.msgpack.decode(saved, type=Result)
        if self.options.detail:
            provenance.refresh(result.provenance, self.config, self.options.command)
        return result

    def write(self, result: Result) -> None:
        with suppress(*UNPACKABLE):
            msgspec.msgpack.decode(packed := _packed(result), type=Result)
            now = Entry.of(self.config, self.options)  # an input may have changed during the run
            if now and (now.key, now.fingerprint) == (self.key, self.fingerprint):
                self.store.put(self.key + self.fingerprint.encode(), packed)


def plain(result: Result) -> Result:
    """The result in the types that it has when read back, so that the two are identical."""
    try:
        return msgspec.msgpack.decode(_packed(result), type=Result)
    except UNPACKABLE:
        return result


def _packed(value: Any) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=lambda array: array.tolist())


def _key(config: Config, options: RunOptions) -> bytes:
    settings = config.settings
    texts = filter(None, (settings.baseline, settings.model.path if settings.model else None))
    named = {text: paths.resolve(config, text) for text in texts}
    if settings.code:
        from featlint.code import scan

        named |= scan.files(config)
    data = [file for source in sources.files(config) for file in source.locate()]
    served = sources.serving(config)
    return _packed(
        [
            served and memo.fingerprint([served], True),
            options.replay,
            [settings, config.declared, config.feature_file, config.lines],
            [str(config.path), str(config.folder)],
            [options.select, options.ignore, options.fail_on, options.detail, options.charts],
            [(file.shown, file.path.name, file.path.stat().st_size) for file in data],
            [(name, path.suffix, provenance.digest(path)) for name, path in named.items()],
            date.today() if settings.waivers else None,
        ]
    )


@cache
def _software() -> bytes:
    """A hash of featlint's source, and of the name and version of every installed package."""
    digest = sha256(ascii([sys.version, platform.machine(), list(_installed())]).encode())
    for root in (Path(__file__).parents[1], Path(featlint.rules.__file__).parent):
        for folder, inner, names in os.walk(root):
            inner[:] = sorted(set(inner) - {"__pycache__"})
            for name in sorted(name for name in names if name.endswith(".py")):
                with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 - quicker
                    digest.update(file.read())
    return digest.digest()


def _installed() -> Iterator[str]:
    """Read off folder names, which takes a small part of the time of `importlib.metadata`."""
    for place in sys.path:
        with suppress(OSError):
            names = os.listdir(place or ".")  # noqa: PTH208
            yield from sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))
