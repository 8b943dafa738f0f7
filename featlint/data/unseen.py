"""Labels that the test rows have, and the training rows lack."""

from collections.abc import Sequence

import numpy as np

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.text import counted, listed
from featlint.data.dataset import Column, Rows
from featlint.data.guesses import Guesses
from featlint.data.task import Task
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
