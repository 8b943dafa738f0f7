"""Checks that need more than one key."""

import codecs
from collections.abc import Iterator

from featlint.config.document import Key
from featlint.config.roles import is_glob, matches
from featlint.config.schema import Config, Settings, Split
from featlint.core.errors import InputError

Problems = Iterator[tuple[Key, str]]


def check(config: Config) -> None:
    for find in (_roles, _timing, _read, _split, _selection, _model):
        for key, message in find(config.settings):
            raise InputError(message, config.where(*key))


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
