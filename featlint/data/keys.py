"""Matches the rows of two tables, however each stores its key."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from featlint.core.errors import InputError
from featlint.core.findings import Location
from featlint.core.text import listed
from featlint.data.others import Untyped
from featlint.stats import Array

EXACT = 2.0**53  # longer numbers lose digits as floats, so they are matched as text


class Keys:
    def __init__(
        self, cells: Untyped, names: Sequence[str], table: str, where: Location | None
    ) -> None:
        if unusable := [name for name in names if name not in cells.names]:
            raise InputError(f"{listed(unusable)} cannot be a key of {table}.", where)
        self._coders = {name: cells.lenient_coder(name) for name in names}
        for name, coder in self._coders.items():
            if (np.abs(cells.values(name, coder)) >= EXACT).any():
                self._coders[name] = cells.labels(name)
        self._index = self._of(cells)
        if not self._index.is_unique:
            repeats = int(self._index.duplicated().sum())
            message = f"{listed(names)} must identify a row of {table}, but {repeats:,} repeat."
            raise InputError(f"The key {message} Add columns to it, such as the time.", where)

    def find(self, cells: Untyped) -> Array:
        """For each of these rows, the place of the row with its key, or -1."""
        return self._index.get_indexer(self._of(cells))

    def _of(self, cells: Untyped) -> pd.MultiIndex:
        # A date's fraction of a day is rounded to about a millisecond.
        columns = (cells.like(name, coder).round(8) for name, coder in self._coders.items())
        return pd.MultiIndex.from_arrays(list(columns))
