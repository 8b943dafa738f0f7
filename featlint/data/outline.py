"""Everything about each row but its features: side, target, weight, group and time."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from featlint.config.roles import roles
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.text import counted
from featlint.data import split
from featlint.data.dataset import Rows
from featlint.data.guesses import Guesses
from featlint.data.mismatches import check_test_classes
from featlint.data.split import DROPPED, TEST, TRAIN, Cells
from featlint.data.target import code_classes, infer_task
from featlint.data.task import Regression, Task
from featlint.data.values.arrays import from_texts
from featlint.data.values.cells import Coder, joined, storage
from featlint.data.values.decide import Decider
from featlint.data.values.levels import with_levels
from featlint.stats import Array


@dataclass(frozen=True)
class Outline:
    side: Array
    sampled: Array
    y: Array
    weight: Array | None
    group: Array | None
    time: Array | None

    def __getitem__(self, index: slice | Array) -> Outline:
        fields = (self.weight, self.group, self.time)
        optional = (None if values is None else values[index] for values in fields)
        return Outline(self.side[index], self.sampled[index], self.y[index], *optional)

    def rows(self, x: Array) -> Rows:
        y = self.y if self.y.dtype == np.float64 else self.y.astype(np.int64)
        group = None if self.group is None else self.group.astype(np.int64)
        return Rows(x, y, self.weight, group, self.time)


def role_cells(
    columns: Mapping[str, list[pa.Array]], decider: Decider, typed: bool, data_rows: int
) -> dict[str, Cells]:
    """Each role's column over all rows, and the target as `strata`, as scikit-learn sorts it."""
    settings, guesses, cells = decider.config.settings, decider.guesses, {}

    def coded(name: str, coder: Coder) -> Cells:
        arrays = columns[name]
        text = typed and storage(arrays[0].type) == "text"  # pandas reads a CSV's digits as numbers
        if coder.kind == "category":
            arrays = [every := joined(arrays)]
            files = ([every[:data_rows]], [every[data_rows:]]) if len(every) > data_rows else ()
            coder = with_levels(name, coder, arrays, [], guesses, files)
        else:
            coder = coder.fitted([array[:10_000] for array in arrays[:10]])
        return Cells(np.concatenate([coder(array) for array in arrays]), coder.levels, text)

    labels = Coder("category", missing=settings.read.missing)
    for role, name in roles(settings).items():
        # Groups are labels, as a long identifier loses digits as a float.
        cells[role] = coded(name, labels if role in ("group", "split") else decider.coder(name))
    relabel = settings.split.stratify and cells["target"].text
    return cells | {"strata": coded(settings.target, labels) if relabel else cells["target"]}


def outline(
    cells: Mapping[str, Cells], data_rows: int, config: Config, guesses: Guesses, gap: float
) -> tuple[Outline, Task, pa.Array]:
    """Every row's outline, the task, and the groups' labels. Test files follow `data_rows`."""
    settings = config.settings
    known = _known(cells, config, guesses)
    kept = slice(None) if known.all() else known
    labelled = cells["target"]
    kind = infer_task(labelled.values[kept], labelled.levels, config, guesses)

    side = np.zeros(len(known), np.int8)
    side[kept] = split.sides(config, cells, kept, data_rows, guesses)
    if gap and (side == TEST).any():
        moments = cells["time"].values
        close = (side == TRAIN) & (moments + gap - 1e-9 > moments[side == TEST].min())
        side[close] = DROPPED
        guesses.say(f"Left out {counted(int(close.sum()), 'row')} in the gap before the test rows.")
    train = side == TRAIN
    if not train.any():
        raise InputError("The split leaves no training rows.", config.where("split"))

    task: Task = Regression(settings.target)
    y = labelled.values
    if kind != "regression":
        y = y if known.all() else np.where(known, y, np.nan)
        task, y = code_classes(y, train, labelled.levels, kind, config, guesses)
        if settings.split.method == "files":
            check_test_classes(task, y[train], y[side == TEST], config, guesses)
    weight = _weights(cells["weight"], side, config) if settings.weight else None
    group, groups = _groups(cells["group"]) if settings.group else (None, ())
    time = cells["time"].values if settings.time else None
    return Outline(side, np.zeros(len(y), bool), y, weight, group, time), task, groups


def _known(cells: Mapping[str, Cells], config: Config, guesses: Guesses) -> Array:
    """The rows that have a target, and a time if the split is by time."""
    settings = config.settings
    if settings.time and cells["time"].levels is not None:
        raise InputError(
            f"The time column `{settings.time}` must hold dates or numbers. "
            "If they are dates, give their format under `read.dates`.",
            config.where("time"),
        )
    known = np.ones(len(cells["target"].values), bool)
    by_time = settings.time if settings.split.method == "time" else None
    for key, name in (("target", settings.target), ("time", by_time)):
        if name is not None:
            missing = known & np.isnan(cells[key].values)
            known &= ~missing
            if not known.any():
                raise InputError(f"The {key} `{name}` has no values.", config.where(key))
            if missing.any():
                guesses.say(f"Left out {counted(int(missing.sum()), 'row')} with no `{name}`.")
    return known


def _weights(cells: Cells, side: Array, config: Config) -> Array:
    values, problem = cells.values, None
    if cells.levels is not None:
        problem = "holds text"
    elif bad := np.count_nonzero(~(values >= 0) & (side > 0)):
        problem = f"is missing or negative in {counted(int(bad), 'row')}"
    elif not values[side == TRAIN].any():
        problem = "is zero in every training row"
    if problem:
        message = f"The weight `{config.settings.weight}` {problem}. Weights are numbers from 0 up."
        raise InputError(message, config.where("weight"))
    return values


def _groups(cells: Cells) -> tuple[Array, pa.Array]:
    """Rows with no group have nothing in common, so each gets a code of its own."""
    assert cells.levels is not None
    alone = np.isnan(cells.values)
    codes = np.nan_to_num(cells.values).astype(np.int32)
    codes[alone] = len(cells.levels) + np.arange(alone.sum())
    blanks = pa.repeat(from_texts([""])[0], int(alone.sum()))
    return codes, pa.concat_arrays([cells.levels, blanks])
