"""Puts each row in training, in test, or in neither."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featlint.config.schema import Config, Split
from featlint.core.errors import InputError
from featlint.core.text import counted, listed, percent
from featlint.data.arrays import to_numpy
from featlint.data.dataset import Array
from featlint.data.guesses import Guesses

DROPPED, TRAIN, TEST = 0, 1, 2
TRAIN_WORDS = {"train", "training", "trn"}
TEST_WORDS = {"test", "testing", "tst", "holdout", "hold-out", "hold_out"}
VALIDATION_WORDS = {"valid", "validation", "validate", "val", "dev", "eval"}


@dataclass(frozen=True)
class Cells:
    """One column over all rows: its values, or its codes into `levels`. A gap is NaN."""

    values: Array
    levels: pa.Array | None = None

    def ranks(self) -> Array:
        """Values that sort as scikit-learn would sort this column's."""
        if self.levels is None:
            return self.values
        sortable = self.levels
        for numeric in (pa.float64(), pa.int64()):
            with suppress(pa.ArrowInvalid):
                self.levels[:32].cast(numeric)  # a cast that fails is slow, so fail on a few
                sortable = self.levels.cast(numeric)
        ranks = to_numpy(pc.rank(sortable))
        return np.append(ranks, np.nan)[np.nan_to_num(self.values, nan=-1).astype(np.int32)]


def describe(config: Config) -> str:
    settings = config.settings
    split, share = settings.split, percent(settings.split.test_size)
    stratified = ", stratified" if split.stratify else ""
    return {
        "random": f"a random {share} of rows held out (seed {split.seed}{stratified})",
        "group": f"{share} of the groups in `{settings.group}` held out (seed {split.seed})",
        "time": f"the latest {share} of rows by `{settings.time}` held out",
        "column": f"as the column `{split.column}` says",
        "files": f"test rows from `{split.test}`",
        "cv": f"{split.folds}-fold cross-validation, with no rows held out",
        "none": "no rows held out",
    }[split.method]


def random_test(rows: int, split: Split) -> Array:
    """The test rows of `train_test_split`, without the second that importing it takes."""
    order = np.arange(rows, dtype=np.min_scalar_type(rows))
    np.random.RandomState(split.seed).shuffle(order)
    test = np.zeros(rows, bool)
    test[order[: min(math.ceil(split.test_size * rows), rows - 1)]] = True
    return test


def stratified_test(ranks: Array, config: Config) -> Array:
    """The test rows of `train_test_split(stratify=...)`, drawn in the same order as it does."""
    split = config.settings.split
    classes, counts = np.unique(ranks, return_counts=True)
    held_out = math.ceil(split.test_size * len(ranks))
    if counts.min() < 2 or min(held_out, len(ranks) - held_out) < len(classes):
        raise InputError(
            "`stratify` needs a target with classes, two rows of each, and room for each class "
            "on both sides. Remove `stratify`, or change `test_size`.",
            config.where("split", "stratify"),
        )
    random = np.random.RandomState(split.seed)
    trained = _shares(counts, len(ranks) - held_out, random)
    _shares(counts - trained, held_out, random)
    test = np.zeros(len(ranks), bool)
    for value, count, kept in zip(classes, counts, trained, strict=True):
        test[np.flatnonzero(ranks == value)[random.permutation(count)[kept:]]] = True
    return test


def _shares(counts: Array, total: int, random: np.random.RandomState) -> Array:
    """Whole shares of `total`: the largest remainders round up, with ties drawn by lot."""
    exact = counts / counts.sum() * total
    shares = np.floor(exact).astype(np.int64)
    remainders = exact - shares
    for remainder in np.unique(remainders)[::-1]:
        if short := total - shares.sum():
            tied = np.flatnonzero(remainders == remainder)
            shares[random.choice(tied, min(len(tied), short), replace=False)] += 1
    return shares


def group_test(ranks: Array, split: Split) -> Array:
    """The test rows of `GroupShuffleSplit`. A row with no group is a group of its own."""
    ranks, alone = ranks.copy(), np.isnan(ranks)
    ranks[alone] = np.nanmax(ranks, initial=0) + 1 + np.arange(alone.sum())
    codes = ranks.astype(np.int32)
    present = np.flatnonzero(np.bincount(codes))
    test = np.zeros(present[-1] + 1, bool)
    test[present] = random_test(len(present), split)
    return test[codes]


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
    if gaps := int(np.isnan(cells.values).sum()):
        guesses.say(f"Left out {counted(gaps, 'row')} with no value in `{name}`.")
    sides = np.array([*(TEST if word in held_out else TRAIN for word in words), DROPPED], np.int8)
    return sides[np.nan_to_num(cells.values, nan=-1).astype(np.int32)]


def sides(
    config: Config, cells: Mapping[str, Cells], kept: Array | slice, second: Array, guesses: Guesses
) -> Array:
    """The side of each `kept` row. `second` marks the rows of a test file."""

    def column(role: str) -> Cells:
        return Cells(cells[role].values[kept], cells[role].levels)

    split, test = config.settings.split, second[kept]
    if split.method == "column":
        return column_sides(column("split"), config, guesses)
    if split.method == "random" and split.stratify:
        test = stratified_test(column("target").ranks(), config)
    elif split.method == "random":
        test = random_test(len(test), split)
    elif split.method == "group":
        test = group_test(column("group").ranks(), split)
    elif split.method == "time":
        test = time_test(column("time").values, split)
    return test.astype(np.int8) + TRAIN
