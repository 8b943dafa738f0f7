"""What each column is for."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from featlint.config.schema import Config, Settings
from featlint.core.errors import InputError, suggestion
from featlint.core.text import listed


def is_glob(pattern: str) -> bool:
    return "*" in pattern or "?" in pattern


def matches(name: str, patterns: Iterable[str]) -> bool:
    """Brackets are common in names, as in `Torque [Nm]`, so they always match themselves."""
    return any(
        fnmatchcase(name, pattern) or fnmatchcase(name, pattern.replace("[", "[[]"))
        if is_glob(pattern)
        else name == pattern
        for pattern in patterns
    )


def roles(settings: Settings) -> dict[str, str]:
    """The columns that describe a row and are not features, by the key that names each."""
    named = {
        "target": settings.target,
        "time": settings.time,
        "group": settings.group,
        "weight": settings.weight,
        "split": settings.split.column,
    }
    return {role: name for role, name in named.items() if name is not None}


def keys(settings: Settings) -> list[str]:
    """The columns by which rows are matched with those of another table."""
    return [name for each in (settings.serving, settings.build) if each for name in each.key]


def candidates(header: Sequence[str], settings: Settings) -> list[str]:
    taken = set(roles(settings).values())
    barred = [*settings.exclude, *settings.unavailable, *settings.protected]
    return [name for name in header if name not in taken and not matches(name, barred)]


def check_names(header: Sequence[str], config: Config) -> None:
    """Refuse a config that names a column which the table lacks."""
    settings, known = config.settings, set(header)
    for key, name in named_columns(settings):
        if name not in known:
            hint = suggestion(name, header) or f" Its columns are {listed(header, 12)}."
            message = f"`{key[0]}` names `{name}`, which is not a column of the data.{hint}"
            raise InputError(message, config.where(*key))


def named_columns(settings: Settings) -> Iterator[tuple[tuple[str | int, ...], str]]:
    yield from (((role,), name) for role, name in roles(settings).items())
    yield from ((("features", name), name) for name in settings.features or ())
    yield from ((("read", "dates", name), name) for name in settings.read.dates)
    yield from ((("read", "numbers"), name) for name in settings.read.numbers)
    yield from ((("categorical", at), name) for at, name in enumerate(settings.categorical))
    yield from ((("descriptions", name), name) for name in settings.descriptions)
    for key in ("exclude", "unavailable", "protected", "keep"):
        # A pattern may guard against columns that do not exist yet.
        patterns = getattr(settings, key)
        yield from (((key, at), name) for at, name in enumerate(patterns) if not is_glob(name))
    for key, section in (("serving", settings.serving), ("build", settings.build)):
        yield from (((key, "key"), name) for name in (section.key if section else ()))
    for at, statement in enumerate(settings.available):
        yield from ((("available", at), name) for name in statement.features if not is_glob(name))
