"""Facts about columns and the split that hold whichever features are in use. A lock stores them."""

from typing import Any, Literal

from msgspec import Struct, structs

from featlint.core.charts import Chart, Timeline

Measure = Literal["pearson", "spearman", "categorical"]
MEASURES: tuple[Measure, ...] = ("pearson", "spearman", "categorical")
TWINS = 0.9  # the association above which two columns stand in for each other
RECORDED_FROM = 0.8  # weaker pairs are left out of a lock


class Leak(Struct, kw_only=True, omit_defaults=True):
    """One or more columns that together give the target away."""

    features: list[str]
    mechanism: str
    summary: str  # names no data value
    certain: bool = True  # False if an honest column could look the same
    same_rows_as: str | None = None  # another leak that marks the same rows: one cause
    detail: str = ""  # the summary with its values
    evidence: dict[str, Any] = {}
    charts: list[Chart] = []

    def without_values(self) -> "Leak":
        return structs.replace(self, detail="", evidence={}, charts=[])


class Pair(Struct, frozen=True):
    features: tuple[str, str]
    measure: Measure
    value: float


class Quirk(Struct):
    feature: str
    kind: Literal["empty", "constant", "nearly-constant", "identifier"]
    share: float  # of rows that hold the commonest value; for an identifier, of distinct values


class Dominant(Struct):
    """Shares of the target's uncertainty that are explained."""

    features: list[str]
    alone: float
    others: float


class Holdout(Struct, kw_only=True, omit_defaults=True):
    train_rows: int
    test_rows: int
    scarcest: int | None = None  # test rows outside the commonest class
    shared_rows: int = 0  # distinct rows on both sides
    chance_rows: int = 0  # how many the columns' variety could explain
    shared_groups: int = 0
    test_groups: int = 0
    future_rows: int | None = None  # training rows after the first test row, if both have times
    timeline: Timeline | None = None


class Verdicts(Struct, kw_only=True):
    columns: list[str]  # every column that was measured
    unusable: list[str]
    used: list[str] | None = None  # set if a replayed filter or a fitted model chose the features
    leaks: list[Leak]
    dominant: list[Dominant]
    pairs: list[Pair]
    strength: dict[str, float]  # of each column in a pair
    quirks: list[Quirk]
    holdout: Holdout
