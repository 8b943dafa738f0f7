"""Builds the sample's matrix, with its columns in an order that their content decides."""

import hashlib
from collections.abc import Mapping, Sequence

import numpy as np

from featlint.data.dataset import Column
from featlint.data.guesses import Guesses
from featlint.data.scan import Fetched
from featlint.data.spellings import spellings
from featlint.data.values.arrays import whole
from featlint.data.values.cells import Coder
from featlint.data.values.decide import INFINITE
from featlint.data.values.levels import with_levels
from featlint.stats import Array


def build(
    batches: Sequence[Fetched], coders: Mapping[str, Coder], test_file: bool, guesses: Guesses
) -> tuple[dict[str, Coder], list[Column], list[Array]]:
    """In column order: the finished coders, the columns, and the training and test matrices."""
    sizes = [sum(len(batch.sides[side]) for batch in batches) for side in (0, 1)]
    matrices = [np.empty((len(coders), size)) for size in sizes]
    finished = []
    for name in coders.keys() & {name for batch in batches for name in batch.infinite}:
        guesses.about(name, INFINITE)
    for at, (name, coder) in enumerate(coders.items()):
        sides = [[whole(batch.sides[side][name]) for batch in batches] for side in (0, 1)]
        if coder.kind == "category":
            others = [batch.labels[name] for batch in batches if name in batch.labels]
            coder = with_levels(
                name, coder, [*sides[0], *sides[1]], others, guesses, sides * test_file
            )
        else:
            coder = coder.fitted(sides[0])
        for arrays, matrix in zip(sides, matrices, strict=True):
            np.concatenate([coder(array) for array in arrays], out=matrix[at])
        finished.append((_content(matrices[0][at]), coder.kind, name, at, coder))
    finished.sort()
    ordered = {name: coder for _, _, name, _, coder in finished}
    columns = [Column.of(name, coder) for name, coder in ordered.items()]
    return ordered, columns, [matrix[[at for *_, at, _ in finished]].T for matrix in matrices]


def hidden_spellings(
    batches: Sequence[Fetched], columns: Sequence[Column], x: Array, typed: bool
) -> dict[int, tuple[Column, Array]]:
    """By column, for the training rows."""
    found = (
        spellings([whole(b.sides[0][c.name]) for b in batches], values, c.kind == "category", typed)
        for c, values in zip(columns, x.T, strict=True)
    )
    return {j: each for j, each in enumerate(found) if each}


def _content(values: Array) -> bytes:
    """A key that ignores the last digits, which formats store differently.

    It starts with the first values, so that changing a few rows seldom moves a column.
    """
    with np.errstate(over="ignore"):
        coarse = (values + 0.0).astype(np.float32)
    coarse[np.isnan(coarse)] = np.inf  # NaN has many bit patterns
    return coarse[:64].astype(">f4").tobytes() + hashlib.sha256(coarse.data).digest()
