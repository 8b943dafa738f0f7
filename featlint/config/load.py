"""From a file, or from keywords, to a checked Config."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from featlint.config import consistency, document, extends, lists, paths
from featlint.config.convert import Converter, is_null
from featlint.config.document import Document, Key, Scalar
from featlint.config.schema import Config, FeatureFile, Settings
from featlint.core.errors import InputError
from featlint.core.findings import Location

DEFAULT = Path("featlint.yaml")
Reader = Callable[[Path], bytes]
Section = TypeVar("Section")


class Incomplete(InputError):
    """A file that lacks `data` or `target`, as a base may."""


def load(path: Path, read: Reader = document.read) -> Config:
    """Read a config. `read` supplies the files, so that they can come from a git revision."""
    chain = [path]
    layer = _layer(chain, read)
    config = Config(
        settings=Settings(target=""),
        path=path,
        bases=chain[1:],
        folder=path.parent,
        lines=layer.lines,
    )
    try:
        _fill(config, layer.keys, read)
        if not config.settings.data:
            raise InputError("The config needs a value for `data`.", config.where("data"))
    except InputError as error:
        raise error if {"data", "target"} <= layer.keys.keys() else Incomplete(str(error)) from None
    return config


def _layer(chain: list[Path], read: Reader, named_at: Location | None = None) -> extends.Layer:
    """The keys of the last file in the chain, over those of its bases, which join the chain."""
    path, name = chain[-1], chain[-1].as_posix()
    try:
        text = text_of(path, name, read)
    except InputError as error:
        raise InputError(str(error), named_at) from None
    parsed = Document(text, name)
    parsed.lines[()] = Location(name, 1)
    if not isinstance(parsed.content, dict):
        message = "A config is a mapping with at least the keys `data` and `target`."
        raise InputError(f"{message} To lint a table itself, give `--target`.", parsed.lines[()])
    own = extends.Layer(parsed.content, parsed.lines)
    _expand_short_forms(own.keys, own.lines)
    if is_null(named := own.keys.pop("extends", None)):
        return own
    here = Config(settings=Settings(target=""), folder=path.parent, lines=own.lines)
    base = Path(os.path.normpath(paths.resolve(here, section(here, ("extends",), named, str))))
    if paths.VARIABLE.search(named):  # a finding names its file, and must not show the value
        raise InputError("`extends` takes a path with no variable.", here.where("extends"))
    if base.resolve() in map(Path.resolve, chain):
        raise InputError(f"`extends` leads back to {base.as_posix()}.", here.where("extends"))
    chain.append(base)
    inherited = _layer(chain, read, here.where("extends"))
    extends.move(inherited, base.parent, path.parent)
    return extends.merged(inherited, own)


def from_keys(keys: dict[str, Any], *, declared: bool = True) -> Config:
    """The same from Python values. Relative paths start at the working folder."""
    config = Config(settings=Settings(target=""), declared=declared)
    keys = _without_objects(dict(keys), config.given)
    _expand_short_forms(keys, config.lines)
    _fill(config, keys, document.read)
    return config


def _without_objects(keys: dict[str, Any], given: dict[tuple[str, ...], Any]) -> dict[str, Any]:
    """Moves frames and a function into `given`, and leaves text in their place."""

    def table(section: Any, *key: str) -> Any:
        bare = not isinstance(section, Mapping) or "sql" in section
        section = {"data": section} if bare else section
        if not hasattr(section.get("data"), "columns") and not hasattr(
            section.get("data"), "collect"
        ):
            return section
        given[key] = section["data"]
        return {**section, "data": f"the frame for {key[-1]}"}

    if keys.get("serving") is not None:
        keys["serving"] = table(keys["serving"], "serving")
    if isinstance(keys.get("build"), Mapping):
        build = keys["build"] = dict(keys["build"])
        if callable(function := build.get("function")):
            given["build", "function"] = function
            build["function"] = f"python:{getattr(function, '__name__', 'function')}"
        if isinstance(found := build.get("sources"), Mapping):
            build["sources"] = {n: table(each, "build", "sources", n) for n, each in found.items()}
    return keys


def section(config: Config, key: Key, values: Any, type: type[Section]) -> Section:
    """Check the values found under `key` against a struct, such as a rule's options."""
    return Converter(config.where).convert(values, type, key)


def text_of(path: Path, name: str, read: Reader = document.read) -> str:
    try:
        return document.decode(read(path), name)
    except OSError as error:
        hint = " `featlint init DATA --target COLUMN` writes one." * (path == DEFAULT)
        raise InputError(f"Cannot read {name}: {error.strerror}.{hint}") from None


def _fill(config: Config, keys: dict[str, Any], read: Reader) -> None:
    if isinstance(keys.get("features"), Mapping):
        config.feature_file = section(config, ("features",), keys["features"], FeatureFile)
        keys["features"] = _read_features(config, config.feature_file, read)
    config.settings = section(config, (), keys, Settings)
    _index_names(config)
    consistency.check(config)


def _expand_short_forms(keys: dict[str, Any], lines: dict[Key, Location]) -> None:
    """One selection step stands for a list of one, and a rule's lone value for its severity."""
    if isinstance(keys.get("selection"), Mapping):
        keys["selection"] = [keys["selection"]]
        for key in [key for key in lines if key[:1] == ("selection",)]:
            lines["selection", 0, *key[1:]] = lines[key]
    if isinstance(keys.get("rules"), Mapping):
        keys["rules"] = {name: _rule(value) for name, value in keys["rules"].items()}


def _rule(value: Any) -> Any:
    plain = value.value if isinstance(value, Scalar) else value
    if plain is None or plain is True:
        return {}
    if plain is False or isinstance(plain, str):
        return {"severity": plain or "off"}
    return value


def _read_features(config: Config, source: FeatureFile, read: Reader) -> list[Scalar]:
    name = paths.shown(config, source.from_)
    try:
        text = text_of(paths.resolve(config, source.from_), name, read)
        names = lists.find(text, name, source.key)
    except InputError as error:
        raise InputError(str(error), config.where("features")) from None
    for at, place in enumerate(lists.places(text, name, names)):
        config.lines["features", at] = place
    return names


def _index_names(config: Config) -> None:
    """Let a column's line be found by its name, and refuse a feature that is listed twice."""
    settings = config.settings
    if settings.features == []:
        message = "The feature list is empty. To use every candidate, leave `features` out."
        raise InputError(message, config.where("features"))
    for key in ("features", "exclude", "unavailable", "categorical", "code"):
        seen = set()
        for at, name in enumerate(getattr(settings, key) or ()):
            place = config.where(key, at)
            if key == "features" and name in seen:
                raise InputError(f"`{name}` is in the feature list twice. Keep one.", place)
            seen.add(name)
            if place:
                config.lines[key, name] = place
