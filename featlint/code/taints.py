"""What a value has been exposed to. A taint follows the data, and counts once it meets a model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import Struct, structs

from featlint.code.rows import Rows
from featlint.core.findings import Location

Cause = Literal[
    "selection",  # columns were chosen or encoded with the help of the target
    "preprocessing",  # a statistic of some rows went into it
    "label",  # it is the target
    "target",  # it was computed from its own row's target
    "future",  # it was computed from later rows
    "backfill",  # its missing values were filled from the rows below
    "oversampling",
    "series",  # its rows were treated as a time series
    "descending",  # its latest rows may come first
]
OF_ROWS = ("oversampling", "series", "descending")  # whichever columns are kept
OWN_TARGET = ("label", "target")
SOME_COLUMN = "\0"  # a column's name, or a part of one, that is not known


class Place(Struct, frozen=True):
    location: Location
    ignored: frozenset[str] = frozenset()

    def after(self, earlier: Place) -> Place:
        """This place, which also obeys the comment on a statement that led to it."""
        return Place(self.location, self.ignored | earlier.ignored)


class Taint(Struct, frozen=True):
    cause: Cause
    what: str
    rows: Rows  # those that the step saw; for the target, they tell one version from another
    place: Place
    column: str | None = None  # None if it is in every column
    ranks_by: Literal["correlation", "impurity", None] = None
    maker: Place | None = None  # where its selector was made

    def but(self, **changes: Any) -> Taint:
        return structs.replace(self, **changes)

    @property
    def needs_column(self) -> bool:
        """It is an error, so it is reported only if its column is known to reach the model."""
        return self.column is not None and self.cause != "preprocessing"


Taints = frozenset[Taint]
CLEAN: Taints = frozenset()


def caused(taints: Iterable[Taint], *causes: str) -> Taints:
    return frozenset(taint for taint in taints if taint.cause in causes)
