"""Cells that are typed only when asked for: of columns that are not measured, or of other rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.data.guesses import Guesses
from featlint.data.values.arrays import whole
from featlint.data.values.cells import Coder
from featlint.data.values.decide import Decider
from featlint.data.values.levels import with_levels
from featlint.data.values.survey import survey
from featlint.stats import Array


@dataclass(frozen=True)
class Untyped:
    """Some rows of a table, as they are stored. Its parts may store a column in different types."""

    batches: Sequence[pa.Table]
    config: Config
    separator: str | None

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    @property
    def names(self) -> list[str]:
        return self.batches[0].column_names if self.batches else []

    def arrays(self, name: str) -> list[pa.Array]:
        return [whole(batch[name]) for batch in self.batches]

    def values(self, name: str, coder: Coder) -> Array:
        return np.concatenate([coder(array) for array in self.arrays(name)])

    def coder(self, name: str) -> Coder:
        """Raises `InputError` if the column's spelling is ambiguous."""
        first, *rest = (survey(batch[name], name, self.config.settings) for batch in self.batches)
        found = Decider({name: sum(rest, first)}, self.config, self.separator, Guesses()).coder(
            name
        )
        return self.labels(name) if found.kind == "category" else found.fitted(self.arrays(name))

    def like(self, name: str, coder: Coder) -> Array:
        """In the codes of another table's column, though this one may spell numbers otherwise."""
        own = coder if coder.kind == "category" else self.lenient_coder(name)
        return self.values(name, own if own.kind == coder.kind else coder)

    def labels(self, name: str) -> Coder:
        coder = Coder("category", missing=self.config.settings.read.missing)
        return with_levels(name, coder, self.arrays(name), [], Guesses())

    def lenient_coder(self, name: str) -> Coder:
        """A column that is no candidate must not stop a run."""
        try:
            return self.coder(name)
        except InputError:
            return self.labels(name)
