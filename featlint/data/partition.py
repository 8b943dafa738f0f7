"""Slices of the whole table, coded as the sample is."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from featlint.data.dataset import Rows
from featlint.data.outline import Outline
from featlint.data.readers.table import Piece
from featlint.data.split import TEST, TRAIN
from featlint.data.values.cells import Coder


@dataclass(frozen=True)
class Whole:
    """The one partition of a table that was not sampled."""

    train: Rows
    test: Rows

    def __call__(self) -> tuple[Rows, Rows]:
        return self.train, self.test


@dataclass(frozen=True)
class Slice:
    piece: Piece
    outline: Outline
    coders: Mapping[str, Coder]

    def __call__(self) -> tuple[Rows, Rows]:
        block = self.piece.read(list(self.coders))
        sides = [np.flatnonzero(self.outline.side == side) for side in (TRAIN, TEST)]
        matrices = [np.empty((len(self.coders), len(rows))) for rows in sides]
        for at, (name, coder) in enumerate(self.coders.items()):
            values = coder(block[name])
            for rows, matrix in zip(sides, matrices, strict=True):
                np.take(values, rows, out=matrix[at], mode="clip")  # "raise" would copy twice
        train, test = (self.outline[r].rows(x.T) for r, x in zip(sides, matrices, strict=True))
        return train, test
