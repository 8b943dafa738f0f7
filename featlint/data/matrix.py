"""Builds the sample's matrix, with its columns in an order that their content decides."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from featlint.data.arrays import whole
from featlint.data.dataset import Array, Column
from featlint.data.guesses import Guesses
from featlint.data.scan import Fetched
from featlint.data.values.cells import Coder
from featlint.data.values.dates import MICROSECONDS_A_DAY
from featlint.data.values.levels import with_levels

if TYPE_CHECKING:
    import pandas as pd


def build(
    blocks: Sequence[Fetched], coders: Mapping[str, Coder], sizes: Sequence[int], guesses: Guesses
) -> tuple[dict[str, Coder], Array, Array]:
    """The finished coders in column order, and the training and test matrices."""
    matrices = [np.empty((len(coders), size)) for size in sizes]
    finished = {}
    for at, (name, coder) in enumerate(coders.items()):
        sides = [[whole(block.rows[side][name]) for block in blocks] for side in (0, 1)]
        if coder.kind == "category":
            others = [block.labels[name] for block in blocks if name in block.labels]
            coder = with_levels(name, coder, [*sides[0], *sides[1]], others, guesses)
        else:
            coder = coder.fitted(sides[0])
        finished[name] = coder
        for arrays, matrix in zip(sides, matrices, strict=True):
            np.concatenate([coder(array) for array in arrays], out=matrix[at])
    names = list(coders)
    keys = [
        (_content(x), coders[name].kind, name) for name, x in zip(names, matrices[0], strict=True)
    ]
    order = sorted(range(len(names)), key=keys.__getitem__)
    train, test = (matrix[order].T for matrix in matrices)
    return {names[at]: finished[names[at]] for at in order}, train, test


def _content(values: Array) -> bytes:
    """A key that ignores the last digits, which formats store differently.

    It starts with the first values, so that changing a few rows seldom moves a column.
    """
    with np.errstate(over="ignore"):
        coarse = (values + 0.0).astype(np.float32)
    coarse[np.isnan(coarse)] = np.inf  # NaN has many bit patterns
    return coarse[:64].astype(">f4").tobytes() + hashlib.sha256(coarse.data).digest()


def as_frame(x: Array, columns: Sequence[Column], header: Sequence[str]) -> pd.DataFrame:
    """Numbers as floats, dates as timestamps and categories as text, in the file's order."""
    import pandas as pd

    typed = {}
    for column, values in zip(columns, x.T, strict=True):
        if column.kind == "category":
            codes = np.nan_to_num(values, nan=-1).astype(np.int64)
            typed[column.name] = np.array([*column.levels, np.nan], object)[codes]
        elif column.kind == "date":
            typed[column.name] = (values * MICROSECONDS_A_DAY).round().astype("datetime64[us]")
        else:
            typed[column.name] = values
    return pd.DataFrame({name: typed[name] for name in header if name in typed})
