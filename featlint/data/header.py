"""Which of a table's columns there are to measure."""

import re
from collections.abc import Sequence

from featlint.config.declared import answered
from featlint.config.roles import candidates, check_names, is_glob, keys, matches, roles
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.text import listed
from featlint.data.guesses import Guesses
from featlint.data.values.cells import storage
from featlint.sources.table import Table

MOST_BARRED = 50  # people also exclude columns so as not to wait for them


def read_header(first: Table, config: Config, guesses: Guesses) -> list[str]:
    """The table's names, less a saved index that the config does not name."""
    settings = config.settings
    if not first.schema:
        raise InputError(f"`{first.shown}` is empty.", config.where("data"))
    check_names(list(first.schema), config)
    for pattern in (*settings.exclude, *settings.unavailable, *settings.protected):
        if is_glob(pattern) and not any(matches(name, [pattern]) for name in first.schema):
            guesses.say(f"The pattern `{pattern}` matches no column.")
    # A table's writer adds these: a saved index, or what follows a last separator.
    index = (first.pandas or {}).get("index_columns", ())
    added = {n for n in first.schema if n in index or re.fullmatch(r"Unnamed: \d+(\.\d+)?", n)}
    left_out = added - {*roles(settings).values(), *(settings.features or ())}
    for name in left_out:
        guesses.about(name, "Left out {}, as an index or a column with no name.")
    return [name for name in first.schema if name not in left_out]


def usable_columns(
    tables: Sequence[Table], header: Sequence[str], config: Config
) -> tuple[list[str], dict[str, str]]:
    """The columns to measure, and those that cannot be, with the reason."""
    settings = config.settings
    protected = [name for name in header if matches(name, settings.protected)]
    # A fitted model may take one that a waiver allows, and cannot be scored without it.
    allowed = sorted(answered(settings, "unavailable-feature", protected) - {settings.target})
    wanted = dict.fromkeys([*candidates(header, settings), *(settings.features or ()), *allowed])
    needed, unusable = dict.fromkeys([*roles(settings).values(), *protected, *wanted]), {}
    for table in tables:
        if absent := [name for name in needed if name not in table.schema]:
            message = f"`{table.shown}` lacks {listed(absent)}, which `{tables[0].shown}` has."
            raise InputError(message, config.where("data"))
        for name in needed:
            if storage(table.schema[name]) == "other":
                unusable[name] = "It holds lists, records or bytes, not numbers, dates or text."
    for key, name in (*roles(settings).items(), *(("protected", name) for name in protected)):
        if name in unusable:
            message = f"`{key}` cannot name `{name}`. {unusable[name]}"
            raise InputError(message, config.where(key))
    names = [name for name in wanted if name not in unusable]
    if not names:
        raise InputError(
            "The data has no usable column that could be a feature.", config.where("data")
        )
    return names, unusable


def other_columns(
    tables: Sequence[Table], header: Sequence[str], measured: Sequence[str], config: Config
) -> list[str]:
    """The columns that are fetched and not measured: keys, protected ones, and some barred ones."""
    settings, taken = config.settings, {*measured, *roles(config.settings).values()}
    barred = sorted(
        (name for name in header if name not in taken),
        key=lambda name: not matches(name, settings.unavailable),
    )
    protected = [name for name in header if matches(name, settings.protected)]
    return [
        name
        for name in dict.fromkeys([*keys(settings), *protected, *barred[:MOST_BARRED]])
        if all(name in each.schema and storage(each.schema[name]) != "other" for each in tables)
    ]
