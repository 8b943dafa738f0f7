"""Whole results, kept under a key made of all that they depend on. It imports nothing numeric."""

import os
import platform
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

import featlint.rules
from featlint.config import paths
from featlint.config.schema import Config
from featlint.core import store
from featlint.core.errors import InputError
from featlint.core.result import Result
from featlint.core.store import Store
from featlint.data import source
from featlint.engine import provenance
from featlint.engine.options import RunOptions

# What packing raises for a value that a result or a config's `params` should not hold.
UNPACKABLE = (AttributeError, TypeError, ValueError, OverflowError, msgspec.MsgspecError)


def opened(options: RunOptions) -> Store | None:
    folder = store.folder() if options.cache else None
    return Store(folder, _software()) if folder else None


@dataclass(frozen=True)
class Entry:
    """The key has only the data's size, so that a first run need not wait for its hash.

    The hash is saved beside the result, and is compared before the result is used.
    """

    store: Store
    config: Config
    options: RunOptions
    key: bytes
    stamps: list[tuple[int, int]]  # tell whether the data changed during the run

    @classmethod
    def of(cls, config: Config, options: RunOptions) -> "Entry | None":
        """None if this run cannot be cached. If an input is at fault, the run itself says so."""
        if (kept := opened(options)) and not _runs_user_code(config, options):
            with suppress(InputError, OSError, *UNPACKABLE):
                return cls(kept, config, options, _key(config, options), _stamps(config))
        return None

    def read(self) -> Result | None:
        saved = self.store.get(self.key)
        if saved is None or saved[:64] != source.fingerprint(self.config).encode():
            return None
        result = msgspec.msgpack.decode(saved[64:], type=Result)
        if self.options.detail:
            provenance.refresh(result.provenance, self.config, self.options.command)
        return result

    def write(self, result: Result, fingerprint: Callable[[], str]) -> None:
        with suppress(InputError, OSError, *UNPACKABLE):
            packed = _packed(result)
            msgspec.msgpack.decode(packed, type=Result)
            content, now = fingerprint().encode() + packed, _key(self.config, self.options)
            if (now, _stamps(self.config)) == (self.key, self.stamps):
                self.store.put(self.key, content)


def plain(result: Result) -> Result:
    """The result in the types that it has when read back, so that the two are identical."""
    try:
        return msgspec.msgpack.decode(_packed(result), type=Result)
    except UNPACKABLE:
        return result


def _packed(value: Any) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=lambda array: array.tolist())


def _runs_user_code(config: Config, options: RunOptions) -> bool:
    if config.settings.model is None:
        return False
    from featlint.models import safety

    return safety.trusted(options.trust_code)


def _key(config: Config, options: RunOptions) -> bytes:
    settings = config.settings
    texts = filter(None, (settings.baseline, settings.model.path if settings.model else None))
    named = {text: paths.resolve(config, text) for text in texts}
    if settings.code:
        from featlint.code import scan

        named |= scan.files(config)
    data = (*source.data_files(config), *source.held_out_files(config))
    return _packed(
        [
            [settings, config.declared, config.feature_file, config.lines],
            [str(config.path), str(config.folder)],
            [options.select, options.ignore, options.fail_on, options.detail, options.charts],
            [(file.shown, file.path.name, file.path.stat().st_size) for file in data],
            [(name, path.suffix, provenance.digest(path)) for name, path in named.items()],
            date.today() if settings.waivers else None,
        ]
    )


def _stamps(config: Config) -> list[tuple[int, int]]:
    return [(each.st_mtime_ns, each.st_ctime_ns) for each in map(os.stat, source.files(config))]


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
