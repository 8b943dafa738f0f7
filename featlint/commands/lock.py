"""Makes a lock, and tells how much of a config it still covers."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from featlint import sources
from featlint.commands import lockfile
from featlint.commands.lockfile import NAME, Data, Lock, Unreadable
from featlint.config.declared import applied
from featlint.config.roles import candidates, matches, roles
from featlint.config.schema import Config, Settings
from featlint.core import VERSION, files
from featlint.core.errors import DataAbsent, InputError, TooLittleData, suggestion
from featlint.core.facts import Facts
from featlint.core.proofs import Replay
from featlint.core.text import listed
from featlint.engine.options import RunOptions
from featlint.models import safety
from featlint.sources import memo, pointers
from featlint.sources.remote import Remote

# The facts depend on these keys. Features, models, rules and waivers may change freely.
KEYS = ("target",)
# A change to these outdates the lock too, but a leak stays a leak, so facts on columns are kept.
MINOR_KEYS = (
    "split",
    "time",
    "group",
    "task",
    "positive",
    "weight",
    "categorical",
    "read",
    "horizon",
)


class Cover(NamedTuple):
    """What a lock says that still holds, and a sentence on what it misses. No lock has neither."""

    facts: Facts | None = None
    gap: str | None = None
    # What the lock says of the build holds for any data, and only `lock` runs that again.
    replay: Replay | None = None
    build_gap: str | None = None


def lock(config: Config, options: RunOptions) -> Facts:
    from featlint.engine.recorded import recorded
    from featlint.engine.run import measuring, validate

    settings = config.settings
    if settings.build and not safety.trusted(options.trust_code):
        raise safety.refusal(config, ("build",), "The lock records a replay, which runs `build`.")
    build = _build(config)  # before it runs, in case the code is edited meanwhile
    validate(config, options)  # before a query is run for nothing
    fingerprint, remote = memo.fingerprint(sources.of(config), options.cache), _remote(config)
    with measuring(config, options, fingerprint=fingerprint) as evidence:
        try:
            facts = recorded(evidence)
        except TooLittleData as error:
            raise InputError(f"No lock was written, since {error}.") from None
    located = [file.path for source in sources.files(config) for file in source.locate()]
    own = [files.sha256(files.blocks(path)) for path in located if len(located) > 1 or remote]
    header = evidence.dataset.header
    seen = {*facts.columns, *facts.unusable, *candidates(header, settings)}
    unseen = [name for name in header if name not in seen]
    made = Lock(
        featlint=VERSION,
        data=Data(
            path=str(settings.data),
            sha256=evidence.fingerprint,
            files=own,
            remote=remote,
            local=remote and memo.fingerprint(sources.files(config), options.cache),
            dvc=_dvc(config),
            links=_links(config),
        ),
        settings={key: _hash(getattr(settings, key)) for key in (*KEYS, *MINOR_KEYS)},
        unavailable=[name for name in unseen if matches(name, settings.unavailable)],
        left_out=[name for name in unseen if not matches(name, settings.unavailable)],
        choice=_choice(settings),
        build=build,
        facts=facts,
    )
    others = {}
    with suppress(Unreadable):  # locking again is how a damaged lock is mended
        others = lockfile.sections(lockfile.path_of(config))
    lockfile.write(config, made, others)
    return facts


def cover(config: Config, options: RunOptions, sha256: str | None = None) -> Cover:
    found = lockfile.read(config)
    if found is None:
        return Cover()
    gap = f"{NAME} is out of date in part: the feature code or `build` changed."
    changed = config.settings.build and found.build != _build(config)
    return Cover(
        *_cover(config, found, options, sha256)[:2], found.facts.replay, gap if changed else None
    )


def _build(config: Config) -> str | None:
    if config.settings.build is None:
        return None
    from featlint.replay.code_files import fingerprint

    return fingerprint(config)


def _cover(config: Config, found: Lock, options: RunOptions, sha256: str | None) -> Cover:
    facts = applied(found.facts, config.settings)
    if gap := _changed_settings(config.settings, found):
        return Cover(gap=f"{NAME} is out of date: {gap}.")
    if gap := _changed_data(config, found.data, options, sha256):
        names = sorted(facts.excluded.intersection(facts.used))
        former = f" In the earlier data, {listed(names, 20)} leaked." if names else ""
        return Cover(gap=f"{NAME} is out of date: {gap}.{former}")
    minor = _changed(MINOR_KEYS, config.settings, found)
    gaps = [f"{NAME} is out of date in part: {minor}."] if minor else []
    gaps += _unknown_columns(config.settings, found)
    return Cover(replace(facts, holdout=None) if minor else facts, " ".join(gaps) or None)


def data_paths(config: Config) -> Iterator[Path]:
    for source in sources.files(config):
        with suppress(DataAbsent):  # its variable is not set
            yield source.path


def _remote(config: Config) -> str | None:
    found = [each.identity() for each in sources.of(config) if isinstance(each, Remote)]
    return _hash(found) if found else None


def _links(config: Config) -> str | None:
    found = [link for path in data_paths(config) for link in pointers.links(path)]
    return _hash(found) if found else None


def _lfs_objects(config: Config) -> list[str]:
    """Each data file's SHA-256, if some are pointers that Git LFS has not pulled."""
    with suppress(DataAbsent):
        paths = [file.path for source in sources.files(config) for file in source.listed()]
        if any(objects := list(map(pointers.lfs_object, paths))):
            pairs = zip(objects, paths, strict=True)
            return [known or files.sha256(files.blocks(path)) for known, path in pairs]
    return []


def _dvc(config: Config) -> str | None:
    entries = (entry for path in data_paths(config) for entry in pointers.dvc_entries(path))
    hashes = [each for _, found in entries for each in found]
    return _short(" ".join(hashes).encode()) if hashes else None


def _changed(keys: Sequence[str], settings: Settings, lock: Lock) -> str | None:
    changed = [
        key for key in keys if lock.settings.get(key, _hash(None)) != _hash(getattr(settings, key))
    ]
    return f"{listed(changed)} changed" if changed else None


def _changed_settings(settings: Settings, lock: Lock) -> str | None:
    if gap := _changed(KEYS, settings, lock):
        return gap
    chosen = lock.facts.chosen or settings.selection or (settings.model and settings.model.path)
    if settings.features is None and chosen and lock.choice != _choice(settings):
        return "the keys that choose the features changed"
    return None


def _changed_data(
    config: Config, data: Data, options: RunOptions, sha256: str | None
) -> str | None:
    if data.dvc and data.dvc != _dvc(config):
        return "the data's DVC pointer changed"
    if sha256:
        return None if sha256 == data.sha256 else "the data changed"
    if (remote := _remote(config)) and remote != data.remote:
        return "the query or the address of the data changed"
    try:
        now = memo.fingerprint(sources.files(config), options.cache)
    except DataAbsent:
        if os.path.normpath(data.path) != os.path.normpath(str(config.settings.data)):
            return "`data` changed"
        if not data.dvc and _dvc(config):
            return "the data has a new DVC pointer"
        if data.links and data.links != _links(config):
            return "a link or a submodule that leads to the data changed"
        if (objects := _lfs_objects(config)) and sorted(objects) != sorted(
            data.files or [data.sha256]
        ):
            return "the data's Git LFS pointer changed"
        return None
    return None if now == (data.local if remote else data.sha256) else "the data changed"


def _unknown_columns(settings: Settings, lock: Lock) -> Iterator[str]:
    unseen = {"declared `unavailable`": lock.unavailable, "left out": lock.left_out}
    real = [*lock.facts.columns, *lock.facts.unusable, *lock.unavailable, *lock.left_out]
    wanted = settings.features or candidates(real, settings)
    for why, columns in unseen.items():
        if names := sorted(set(columns).intersection(wanted)):
            were = "was" if len(names) == 1 else "were"
            yield f"{listed(names, 20)} {were} {why} when {NAME} was made, so it has no verdict."
    # A column that is no longer a candidate may have hidden a leak in another.
    still = {*candidates(real, settings), *wanted, *roles(settings).values()}
    if gone := [name for name in lock.facts.columns if name not in still]:
        yield f"{NAME} was made with {listed(gone, 20)} among the candidates."
    if late := [name for name in lock.left_out if matches(name, settings.unavailable)]:
        yield f"{NAME} was made before {listed(late, 20)} came under `unavailable`."
    if new := sorted(set(wanted).difference(real)):
        yield f"{NAME} has no verdict on {listed(new, 20)}.{suggestion(new[0], real)}"


def _choice(settings: Settings) -> str | None:
    keys = (settings.selection, settings.model, sorted({*settings.exclude, *settings.unavailable}))
    return _hash(keys) if settings.features is None else None


def _hash(value: object) -> str:
    return _short(msgspec.json.encode(value, order="sorted"))


def _short(content: bytes) -> str:
    return files.sha256([content])[:16]
