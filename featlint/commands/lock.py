"""Makes a lock, and tells how much of a config it still covers."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

import msgspec

from featlint.commands import fingerprints, lockfile
from featlint.commands.lockfile import NAME, Data, Lock, Unreadable
from featlint.config.schema import Config, Settings
from featlint.core import VERSION
from featlint.core.errors import DataAbsent, InputError, TooLittleData, suggestion
from featlint.core.text import listed
from featlint.core.verdicts import Verdicts
from featlint.data.roles import candidates, matches
from featlint.engine.options import RunOptions
from featlint.engine.run import measure
from featlint.evidence.recorded import Recorded

# The verdicts depend on these keys. Features, models, rules and waivers may change freely.
KEYS = ("target",)
# A change to these outdates the lock too, but a leak stays a leak, so verdicts on columns are kept.
MINOR_KEYS = ("split", "time", "group", "task", "positive", "weight", "categorical", "read")


class Cover(NamedTuple):
    """What a lock says that still holds, and a sentence on what it misses. No lock has neither."""

    verdicts: Verdicts | None = None
    gap: str | None = None
    same_split: bool = True


def lock(config: Config, options: RunOptions) -> Verdicts:
    settings, evidence = config.settings, measure(config, options)
    try:
        with closing(evidence.runner):
            verdicts = evidence.verdicts()
    except TooLittleData as error:
        raise InputError(f"No lock was written, since {error}.") from None
    data = Data(
        path=settings.data,
        sha256=evidence.fingerprint(),
        sample=fingerprints.sample(config),
        files=fingerprints.file_hashes(config) if settings.split.test else [],
        dvc=fingerprints.pointer(config),
    )
    header = evidence.dataset.header
    seen = {*verdicts.columns, *verdicts.unusable, *candidates(header, settings)}
    unseen = [name for name in header if name not in seen]
    made = Lock(
        featlint=VERSION,
        data=data,
        settings={key: _hash(getattr(settings, key)) for key in (*KEYS, *MINOR_KEYS)},
        unavailable=[name for name in unseen if matches(name, settings.unavailable)],
        left_out=[name for name in unseen if not matches(name, settings.unavailable)],
        choice=_choice(settings),
        verdicts=verdicts,
    )
    others = {}
    with suppress(Unreadable):  # locking again is how a damaged lock is mended
        others = lockfile.sections(lockfile.path_of(config))
    lockfile.write(config, made, others)
    return verdicts


def cover(config: Config, sha256: str | None = None) -> Cover:
    """With `sha256`, the data's full hash is compared, and not just a sample of its bytes."""
    try:
        found = lockfile.read(config)
    except Unreadable as error:
        return Cover(gap=str(error))
    if found is None:
        return Cover()
    if gap := _changed_settings(config.settings, found):
        return Cover(gap=f"{NAME} is out of date: {gap}.")
    if gap := _changed_data(config, found, sha256):
        return Cover(gap=f"{NAME} is out of date: {gap}.{_former_leaks(config, found)}")
    split = _changed(MINOR_KEYS, config.settings, found)
    gaps = [f"{NAME} is out of date in part: {split}."] if split else []
    gaps += _unknown_columns(config.settings, found)
    return Cover(found.verdicts, " ".join(gaps) or None, same_split=not split)


def _former_leaks(config: Config, lock: Lock) -> str:
    facts = Recorded(config, lock.verdicts)
    names = sorted(facts.aside.intersection(facts.used))
    return f" In the earlier data, {listed(names, 20)} leaked." if names else ""


def _changed(keys: Sequence[str], settings: Settings, lock: Lock) -> str | None:
    changed = [key for key in keys if lock.settings.get(key) != _hash(getattr(settings, key))]
    return f"{listed(changed)} changed" if changed else None


def _changed_settings(settings: Settings, lock: Lock) -> str | None:
    if gap := _changed(KEYS, settings, lock):
        return gap
    chosen = lock.verdicts.used or settings.selection or (settings.model and settings.model.path)
    if settings.features is None and chosen and lock.choice != _choice(settings):
        return "the keys that choose the features changed"
    return None


def _changed_data(config: Config, lock: Lock, sha256: str | None) -> str | None:
    data = lock.data
    if data.dvc and data.dvc != fingerprints.pointer(config):
        return "the data's DVC pointer changed"
    try:
        same = data.sha256 == sha256 if sha256 else data.sample == fingerprints.sample(config)
    except DataAbsent:
        if data.path != config.settings.data:
            return "`data` changed"
        if not data.dvc and fingerprints.pointer(config):
            return "the data has a new DVC pointer"
        if not set(fingerprints.lfs_objects(config)) <= {data.sha256, *data.files}:
            return "the data's Git LFS pointer changed"
        return None
    return None if same else "the data changed"


def _unknown_columns(settings: Settings, lock: Lock) -> Iterator[str]:
    unseen = {"declared `unavailable`": lock.unavailable, "left out": lock.left_out}
    real = [*lock.verdicts.columns, *lock.verdicts.unusable, *lock.unavailable, *lock.left_out]
    wanted = settings.features or candidates(real, settings)
    for why, columns in unseen.items():
        if names := sorted(set(columns).intersection(wanted)):
            were = "was" if len(names) == 1 else "were"
            yield f"{listed(names, 20)} {were} {why} when {NAME} was made, so it has no verdict."
    if new := sorted(set(wanted).difference(real)):
        yield f"{NAME} has no verdict on {listed(new, 20)}.{suggestion(new[0], real)}"


def _choice(settings: Settings) -> str | None:
    keys = (settings.selection, settings.model, sorted({*settings.exclude, *settings.unavailable}))
    return _hash(keys) if settings.features is None else None


def _hash(value: object) -> str:
    return fingerprints.short(msgspec.json.encode(value, order="sorted"))
