"""Checks that need more than one key."""

import codecs
import re
from collections.abc import Iterator

from featlint.config import addresses, durations, paths
from featlint.config.document import Key
from featlint.config.roles import is_glob, matches
from featlint.config.schema import Config, Settings, Split
from featlint.core.errors import InputError

Problems = Iterator[tuple[Key, str]]


def check(config: Config) -> None:
    for find in (_secrets, _roles, _timing, _lengths, _build, _read, _split, _selection, _model):
        for key, message in find(config.settings):
            raise InputError(message, config.where(*key))


def _secrets(settings: Settings) -> Problems:
    """These texts go into results and locks as they are."""
    named = paths.tables(settings) | {("model", "path"): settings.model and settings.model.path}
    for key, text in named.items():
        if isinstance(text, str) and addresses.scheme(text) and addresses.redacted(text) != text:
            yield key, f"Cannot read `{addresses.redacted(text)}`: {addresses.NO_SECRETS}."


def _roles(settings: Settings) -> Problems:
    target = settings.target
    for role in ("time", "group", "weight"):
        if getattr(settings, role) == target:
            yield (role,), f"`{target}` is the target, so it cannot also be the `{role}` column."
    if target in (settings.features or ()):
        yield ("features", target), f"`{target}` is the target. Remove it from the features."
    if settings.positive is not None and settings.task in ("regression", "multiclass"):
        yield ("positive",), f"`positive` is for a binary task, but `task` is `{settings.task}`."


def _timing(settings: Settings) -> Problems:
    for at, statement in enumerate(settings.available):
        for name in statement.features:
            if not is_glob(name) and matches(name, settings.unavailable):
                yield ("available", at), f"`{name}` is under both `available` and `unavailable`."


def _lengths(settings: Settings) -> Problems:
    for key, text in ((("horizon",), settings.horizon), (("split", "gap"), settings.split.gap)):
        name = ".".join(key)
        if text is not None and durations.parsed(text) is None:
            yield key, f"`{name}` is `{text}`, which is no length of time. {durations.HINT}"
        if text is not None and settings.time is None:
            yield key, f"`{name}` needs the column that it is measured on. Add `time: COLUMN`."
    if settings.split.gap is not None and settings.split.method != "time":
        yield ("split", "gap"), "`split.gap` only works with `method: time`."


def _build(settings: Settings) -> Problems:
    if not (build := settings.build):
        return
    if sum(map(bool, (build.function, build.sql, build.command))) != 1:
        yield ("build",), "`build` needs exactly one of `function`, `sql` and `command`."
    if build.function and ":" not in build.function:
        yield ("build", "function"), "Write `build.function` as `features.py:build`."
    if not build.sources:
        yield ("build", "sources"), "`build` needs at least one source."
    for name, source in build.sources.items():
        if (source.time or source.known_at) and settings.time is None:
            yield (
                ("build", "sources", name),
                f"`{name}` has times, so the table needs `time: COLUMN`.",
            )
        if build.command and source.data == settings.data:
            yield (
                ("build", "sources", name),
                f"`{name}` cannot be the file that the command writes.",
            )
    files = (settings.data, settings.split.test, *(each.data for each in build.sources.values()))
    for text in filter(None, files if build.command else ()):
        if not isinstance(text, str) or addresses.is_remote(text):
            message = f"A command reads and writes plain files, and `{text}` is not one."
            yield ("build", "command"), f"{message} Use `function` or `sql`."
        elif re.match(r"[/~\\]|\w+:|.*\$\{", text):
            message = (
                f"A command runs in a copy of the project, so `{text}` must be a relative path."
            )
            yield ("build", "command"), message


def _read(settings: Settings) -> Problems:
    read = settings.read
    if read.decimal not in (None, ".", ","):
        yield ("read", "decimal"), "`read.decimal` must be `.` or `,`."
    if read.thousands not in {None, ".", ",", " ", "'", "’"} - {read.decimal or ""}:
        message = "`read.thousands` must be `.`, `,`, `'` or a space, and not the decimal mark."
        yield ("read", "thousands"), message
    try:
        codecs.lookup(read.encoding or "utf-8")
    except LookupError:
        yield (
            ("read", "encoding"),
            f"`read.encoding` is `{read.encoding}`, which is not an encoding.",
        )


def _split(settings: Settings) -> Problems:
    split = settings.split
    if split.method == "none" and split != Split():
        yield ("split",), "`split` holds out no rows as it is. Give a `method`, such as `random`."
    if split.method in ("time", "group") and getattr(settings, split.method) is None:
        role = split.method
        yield ("split", "method"), f"A {role} split needs its column. Add `{role}: COLUMN`."
    for method, key in (("column", "column"), ("files", "test")):
        given = getattr(split, key) is not None
        if split.method == method and not given:
            yield ("split", "method"), f"A split with `method: {method}` needs `split.{key}`."
        if split.method != method and given:
            yield ("split", key), f"`split.{key}` only works with `method: {method}`."
    if split.column == settings.target:
        yield ("split", "column"), f"`{split.column}` is the target, so it cannot mark the split."


def _selection(settings: Settings) -> Problems:
    for at, step in enumerate(settings.selection):
        if step.method in ("correlation", "pairwise_correlation") and (step.threshold or 0) > 1:
            yield ("selection", at, "threshold"), "A threshold on correlation is from 0 to 1."
        unbounded = step.threshold is None and step.top_k is None
        if step.method == "correlation" and unbounded and settings.features is None:
            yield ("selection", at), "To replay this cut, give its `threshold` or its `top_k`."


def _model(settings: Settings) -> Problems:
    if model := settings.model:
        if sum(map(bool, (model.class_, model.factory, model.path))) != 1:
            yield ("model",), "`model` needs exactly one of `class`, `factory` and `path`."
        if model.path and model.params:
            yield ("model", "params"), "A fitted model at `path` takes no `params`."
