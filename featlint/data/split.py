"""Puts each row in training, in test, or in neither."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.model_selection import ShuffleSplit, StratifiedShuffleSplit

from featlint.config.schema import Config, Split
from featlint.core.errors import InputError
from featlint.core.text import counted, listed, percent
from featlint.data.guesses import Guesses
from featlint.data.values.arrays import floats
from featlint.stats import Array

DROPPED, TRAIN, TEST = 0, 1, 2
TRAIN_WORDS = {"train", "training", "trn"}
TEST_WORDS = {"test", "testing", "tst", "holdout", "hold-out", "hold_out"}
VALIDATION_WORDS = {"valid", "validation", "validate", "val", "dev", "eval"}


@dataclass(frozen=True)
class Cells:
    """One column over all rows: its values, or its codes into `levels`. Missing is NaN."""

    values: Array
    levels: pa.Array | None = None
    text: bool = False  # the user's code sees text, even if it is all digits

    def ranks(self) -> Array:
        """Values that sort as scikit-learn would sort this column's."""
        if self.levels is None:
            return self.values
        sortable = self.levels
        for numeric in () if self.text else (pa.float64(), pa.int64()):
            with suppress(pa.ArrowInvalid):
                self.levels[:32].cast(numeric)  # a cast that fails is slow, so fail on a few
                sortable = self.levels.cast(numeric)
        ranks = floats(pc.rank(sortable))
        return np.append(ranks, np.nan)[np.nan_to_num(self.values, nan=-1).astype(np.int32)]


def describe(config: Config) -> str:
    settings = config.settings
    split, share = settings.split, percent(settings.split.test_size)
    stratified = ", stratified" if split.stratify else ""
    gap = f", after a gap of {split.gap}" if split.gap else ""
    return {
        "random": f"a random {share} of rows held out (seed {split.seed}{stratified})",
        "group": f"{share} of the groups in `{settings.group}` held out (seed {split.seed})",
        "time": f"the latest {share} of rows by `{settings.time}` held out{gap}",
        "column": f"as the column `{split.column}` says",
        "files": f"test rows from `{split.test}`",
        "cv": f"{split.folds}-fold cross-validation, with no rows held out",
        "none": "no rows held out",
    }[split.method]


def random_test(rows: int, ranks: Array | None, config: Config) -> Array:
    """The test rows of `train_test_split`, stratified by `ranks` if they are given."""
    split, test = config.settings.split, np.zeros(rows, bool)
    size = min(math.ceil(split.test_size * rows), rows - 1)
    kind = ShuffleSplit if ranks is None else StratifiedShuffleSplit
    try:
        test[next(kind(1, test_size=size, random_state=split.seed).split(test, ranks))[1]] = True
    except ValueError:
        if ranks is not None:
            raise InputError(
                "`stratify` needs a target with classes, two rows of each, and room for each class "
                "on both sides. Remove `stratify`, or change `test_size`.",
                config.where("split", "stratify"),
            ) from None
    return test


def group_test(ranks: Array, config: Config) -> Array:
    """As `GroupShuffleSplit`, which splits the sorted groups. A row with no group is its own."""
    ranks, alone = ranks.copy(), np.isnan(ranks)
    ranks[alone] = np.nanmax(ranks, initial=0) + 1 + np.arange(alone.sum())
    codes, groups = pd.factorize(ranks, sort=True)
    return random_test(len(groups), None, config)[codes]


def time_test(time: Array, split: Split) -> Array:
    """The latest rows, cut between two moments, as near to the asked share as that allows."""
    wanted = math.ceil(split.test_size * len(time))
    edge = np.partition(time, -wanted)[-wanted]
    cuts = [test for test in (time >= edge, time > edge) if test.any() and not test.all()]
    return min(cuts, key=lambda test: abs(test.sum() - wanted), default=np.zeros(len(time), bool))


def column_sides(cells: Cells, config: Config, guesses: Guesses) -> Array:
    """Validation rows are the test rows if there are no others, and else are training rows."""
    assert cells.levels is not None
    name = config.settings.split.column
    words = [label.casefold() for label in cells.levels.to_pylist()]
    if unknown := sorted(set(words) - TRAIN_WORDS - TEST_WORDS - VALIDATION_WORDS):
        message = (
            f"The split column `{name}` must hold `train` or `test`, not {listed(unknown, 3)}."
        )
        raise InputError(message, config.where("split", "column"))
    held_out = TEST_WORDS if TEST_WORDS & {*words} else VALIDATION_WORDS
    if VALIDATION_WORDS & {*words}:
        side = "training" if held_out is TEST_WORDS else "test"
        guesses.say(f"Took the validation rows of `{name}` as {side} rows.")
    if missing := int(np.isnan(cells.values).sum()):
        guesses.say(f"Left out {counted(missing, 'row')} with no value in `{name}`.")
    sides = np.array([*(TEST if word in held_out else TRAIN for word in words), DROPPED], np.int8)
    return sides[np.nan_to_num(cells.values, nan=-1).astype(np.int32)]


def sides(
    config: Config,
    cells: Mapping[str, Cells],
    kept: Array | slice,
    data_rows: int,
    guesses: Guesses,
) -> Array:
    """The side of each `kept` row. The rows of a test file follow `data_rows`."""

    def column(role: str) -> Cells:
        return replace(cells[role], values=cells[role].values[kept])

    split, test = config.settings.split, (np.arange(len(cells["target"].values)) >= data_rows)[kept]
    if split.method == "column":
        return column_sides(column("split"), config, guesses)
    if split.method == "random":
        test = random_test(len(test), column("strata").ranks() if split.stratify else None, config)
    elif split.method == "group":
        test = group_test(column("group").ranks(), config)
    elif split.method == "time":
        test = time_test(column("time").values, split)
    return test.astype(np.int8) + TRAIN
