"""The target: its task, its classes, and each row's value."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from featlint.config.schema import Config
from featlint.core.errors import InputError, suggestion
from featlint.core.result import TaskKind
from featlint.core.text import listed
from featlint.data.dataset import Rows
from featlint.data.guesses import Guesses
from featlint.data.task import Binary, Multiclass, Task
from featlint.stats import Array

MOST_CLASSES = 100
MOST_CODES = 12  # more distinct whole numbers than this are amounts
YES = ("1", "true", "yes", "y", "t", "positive", "pos")


def infer_task(
    values: Array, levels: pa.Array | None, config: Config, guesses: Guesses
) -> TaskKind:
    """`values` are numbers, or codes into `levels`; none is missing."""
    name, task = config.settings.target, config.settings.task
    seen = pd.unique(values[:100_000] + 0.0)
    if len(seen) <= MOST_CLASSES:
        seen = pd.unique(values + 0.0)
    if len(seen) == 1:
        message = (
            f"The target `{name}` has only one class or value, so there is nothing to predict."
        )
        raise InputError(message, config.where("target"))
    if task is None:
        few = levels is not None or _are_codes(values, seen)
        task = "binary" if len(seen) == 2 else "multiclass" if few else "regression"
        guesses.say(f"Took `{name}` as a {task} target; `task` overrides this.")
    where = config.where("task") if config.settings.task else config.where("target")
    if config.settings.positive is not None and len(seen) > 2 and task != "binary":
        message = f"`positive` is for a binary target, but `{name}` is {task}. Remove the key."
        raise InputError(message, config.where("positive"))
    if task == "regression" and levels is not None:
        raise InputError(f"`task` is regression, but `{name}` holds text or codes.", where)
    if task != "regression" and len(seen) > (2 if task == "binary" else MOST_CLASSES):
        most = "2 for a binary task" if task == "binary" else MOST_CLASSES
        raise InputError(
            f"The target `{name}` has {len(seen):,} classes, and the most is {most}. "
            "Set `task`, or list words that mean no value under `read.missing`.",
            where,
        )
    return "binary" if task == "multiclass" and len(seen) == 2 else task


def _are_codes(values: Array, seen: Array) -> bool:
    """Whether a few whole numbers label classes. Counts have a thinning tail, and skip values."""
    if len(seen) > MOST_CODES or (seen % 1).any():
        return False
    if len(seen) <= 4:
        return True
    counts = np.array([np.count_nonzero(values == value) for value in np.sort(seen)])
    thinning = counts[-1] * 10 < counts.max() and counts[-3] >= counts[-2] >= counts[-1] - 2
    return bool(np.ptp(seen) < MOST_CODES and counts.mean() >= 5 and not thinning)


def code_classes(
    values: Array,
    train: Array,
    levels: pa.Array | None,
    task: TaskKind,
    config: Config,
    guesses: Guesses,
) -> tuple[Task, Array]:
    """Classes and each row's code. Their order depends on the training rows alone."""
    order = pd.unique(np.concatenate([pd.unique(values[train] + 0.0), pd.unique(values + 0.0)]))
    order = order[~np.isnan(order)]
    if levels is None:
        classes = [f"{value:.15g}" for value in order]
    else:
        classes = [levels[int(code)].as_py() for code in order]
    if task == "binary":
        counts = [int((train & (values == value)).sum()) for value in order]
        if _positive(classes, counts, config, guesses) == 0:
            order, classes = order[::-1], classes[::-1]
    codes = np.zeros(len(values), np.int8)
    for code, value in enumerate(order):
        codes[values == value] = code
    kind = Binary if task == "binary" else Multiclass
    return kind(config.settings.target, tuple(classes)), codes


def with_labels(task: Task, rows: Rows) -> Task:
    """The task with each class as it is most often stored in these rows."""
    if rows.stored is None:
        return task
    stored = rows.stored[task.target].astype(object)
    spellings = (stored[rows.y == code].value_counts() for code in range(len(task.classes)))
    labels = [
        next(iter(each.index), name) for each, name in zip(spellings, task.classes, strict=True)
    ]
    return replace(task, labels=labels)


def _positive(classes: list[str], counts: list[int], config: Config, guesses: Guesses) -> int:
    given = config.settings.positive
    if given in classes:
        return classes.index(given)
    plain = [_plain(label) for label in classes]
    if given is not None:
        if _plain(given) not in plain:
            hint = suggestion(given, classes)
            message = f"`positive` is `{given}`, but the classes are {listed(classes)}.{hint}"
            raise InputError(message, config.where("positive"))
        return plain.index(_plain(given))
    yes = [at for at, label in enumerate(plain) if label in YES]
    at = yes[0] if len(yes) == 1 else int(counts[1] <= counts[0])
    guesses.say(f"Took `{classes[at]}` as the positive class; `positive` overrides this.")
    return at


def _plain(label: str) -> str:
    label = label.strip("'\" +").casefold().removesuffix(".0")
    return {"true": "1", "false": "0"}.get(label, label)
