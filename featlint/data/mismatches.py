"""Where test rows do not match the training rows: in labels, in classes, or in a column's type."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import add

import numpy as np

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.text import counted, listed
from featlint.data.dataset import Column, Rows
from featlint.data.guesses import Guesses
from featlint.data.task import Task
from featlint.data.values.survey import LEAST_VARIETY, Survey
from featlint.stats import Array

MOST_NAMED = 6


def count_unseen_labels(
    columns: Sequence[Column], train: Rows, test: Rows, config: Config, guesses: Guesses
) -> None:
    """An identifier is new in every row, so it is left to the rule on identifiers."""
    found, features = [], config.settings.features
    for j, column in enumerate(columns):
        if 0 < len(column.levels) <= len(train) / 2 and column.name in (features or [column.name]):
            values = test.x[:, j]
            rows = int((~np.isin(values, train.x[:, j]) & ~np.isnan(values)).sum())
            found += [(-rows, column.name)] if rows else []
    if found:
        shown = [f"`{name}` in {counted(-rows, 'row')}" for rows, name in sorted(found)]
        if more := len(shown[MOST_NAMED:]):
            shown[MOST_NAMED:] = [f"and {counted(more, 'more column')}"]
        guesses.say(
            f"Of {counted(len(test), 'test row')}, some have labels that are not seen in the "
            f"{counted(len(train), 'training row')}: {', '.join(shown)}."
        )


def check_test_types(
    train: Sequence[Mapping[str, Survey]], test: Sequence[Mapping[str, Survey]], config: Config
) -> None:
    """Numbers or dates must not turn into categories because a test file writes them otherwise."""
    settings = config.settings
    labels = {*settings.categorical, *settings.read.numbers, settings.group, settings.split.column}

    def is_spoilt(name: str) -> bool:
        ours, theirs = (reduce(add, (batch[name] for batch in side)) for side in (train, test))
        typed = ours.fitting() and not ours.zeros and not (ours + theirs).fitting()
        # A few numbers are codes as often as not, and the test file may add a word to them.
        return bool(typed and (theirs.fitting() or ours.variety >= LEAST_VARIETY))

    if names := [name for name in train[0] if name not in labels and is_spoilt(name)]:
        raise InputError(
            f"The training file has numbers or dates in {listed(names)}, and "
            f"`{settings.split.test}` writes them in another way. Save both files with the same "
            "decimal mark and date format. A column of labels goes under `categorical`.",
            config.where("split", "test"),
        )


def check_test_classes(
    task: Task, train: Array, test: Array, config: Config, guesses: Guesses
) -> None:
    """Of a test file, whose classes may be coded in another way. The arrays hold class codes."""
    known = np.unique(train).tolist()
    unseen = test[~np.isin(test, known)]
    if not len(unseen):
        return
    new, old = (listed([task.classes[k] for k in ks]) for ks in (np.unique(unseen).tolist(), known))
    message = (
        f"In {counted(len(unseen), 'row')} of the test file, `{task.target}` is {new}, which no "
        f"training row has. The training rows have {old}."
    )
    # New classes would turn a binary task into another one, without anyone asking for that.
    if config.settings.task is None and (len(known) == 2 or len(unseen) > len(test) / 2):
        advice = "Spell the classes alike in both files, or set `task` if they do differ."
        raise InputError(f"{message} {advice}", config.where("split", "test"))
    guesses.say(message)
