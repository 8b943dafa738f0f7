"""What is known of the columns and the split: measured from the data, or loaded from a lock."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal

from msgspec import Struct, field

from featlint.core.charts import Span
from featlint.core.proofs import Replay

Measure = Literal["pearson", "spearman", "categorical"]
MEASURES: tuple[Measure, ...] = ("pearson", "spearman", "categorical")
Likeness = Literal["jitter", "refreshed", "interpolated", "windows"]
TWINS = 0.9  # the association above which two columns stand in for each other
RECORDED_FROM = 0.8  # weaker pairs are left out, to keep a lock short


class Leak(Struct, kw_only=True, omit_defaults=True):
    """One or more columns that together give the target away."""

    features: list[str]
    mechanism: str
    certain: bool = True  # False if an honest column could look the same
    same_rows_as: str | None = None  # another leak that marks the same rows: one cause
    partners: list[str] = []  # the other columns of its formula or comparison, which may be honest
    relative_of: str | None = None  # the late column that draws the question
    proof: Any = None  # the detector's record. It holds data values, so a lock leaves it out
    summary: str = ""  # what a lock holds instead: a sentence that names no value

    @property
    def is_late(self) -> bool:
        """Whether it shows that the table was filled in after the outcome."""
        return self.certain and self.mechanism not in ("identifier", "encoding", "window")


class Pair(Struct, frozen=True):
    features: tuple[str, str]
    measure: Measure
    value: float


class ColumnIssue(Struct):
    feature: str
    kind: Literal["empty", "constant", "nearly-constant", "identifier"]
    share: float  # of rows that hold the commonest value; for an identifier, of distinct values


class Dominant(Struct):
    """Shares of the target's uncertainty that are explained."""

    features: list[str]
    alone: float
    others: float


class Overlap(Struct):
    rows: int  # test rows that are copies of training rows
    distinct: int
    share: float  # of the test rows, or of the class that has most


class NearCopies(Struct):
    kind: Likeness
    share: float  # of the test rows, estimated from a sample


class Holdout(Struct, kw_only=True, omit_defaults=True):
    train_rows: int
    test_rows: int
    scarcest: int | None = None  # test rows outside the commonest class
    overlap: Overlap | None = None  # on the features that were in use
    near: NearCopies | None = None
    shared_moments: int = 0  # pairs of group and time that occur on both sides
    reaching_rows: int = 0  # training rows whose target is known only after the first test row
    shared_groups: int = 0
    test_groups: int = 0
    future_rows: int | None = None  # training rows after the first test row, if both have times
    spans: list[Span] = []  # of each side's times; not in a lock


class Family(Struct, dict=True):
    """Features joined by twin pairs."""

    members: list[str]  # the best predictor first
    pairs: list[Pair]  # the closest first
    pinned: Sequence[str] = ()  # the config's `keep`

    @cached_property
    def keep(self) -> list[str]:
        """Association is not transitive: a member stays unless a better one stands in for it."""
        keep = [name for name in self.members if name in self.pinned]
        links = {frozenset(pair.features) for pair in self.pairs}
        for name in self.members:
            if name not in keep and not any(frozenset((name, other)) in links for other in keep):
                keep.append(name)
        return keep

    @property
    def drop(self) -> list[str]:
        return [name for name in self.members if name not in self.keep]


class Facts(Struct, kw_only=True, omit_defaults=True, dict=True):
    """The fields up to `replay` hold for any feature list, and are what a lock stores."""

    columns: list[str]  # every column that was measured
    unusable: list[str]
    # The list that a replayed filter or a fitted model chose, if the config has none.
    chosen: list[str] | None = field(default=None, name="used")
    leaks: list[Leak]
    dominant: list[Dominant]
    pairs: list[Pair]
    strength: dict[str, float]  # how well each member of a pair predicts alone
    issues: list[ColumnIssue] = field(name="quirks")
    holdout: Holdout | None  # None if a lock was made for other rows
    replay: Replay | None = None  # if there is a `build`, and it was run
    used: list[str] = field(default=[], name="in_use")
    # Leaking or unavailable: no advice restores them.
    excluded: frozenset[str] = frozenset()
    doubted: frozenset[str] = frozenset()  # in an open question; importance is judged without them

    def uses(self, names: Iterable[str]) -> bool:
        return self._used.issuperset(names)

    @cached_property
    def _used(self) -> set[str]:
        return set(self.used)

    @cached_property
    def unaccused(self) -> list[str]:
        """The features in use that are not excluded."""
        return [name for name in self.used if name not in self.excluded]

    @cached_property
    def clean(self) -> list[str]:
        """Those of them that are not in question either."""
        return [name for name in self.unaccused if name not in self.doubted]

    @cached_property
    def questions(self) -> list[Leak]:
        """A relative is asked about only while the column that drew the question counts as late."""
        return [
            leak
            for leak in self.leaks
            if not leak.certain
            and (leak.relative_of in self.excluded or leak.relative_of not in self.columns)
        ]

    def families(
        self, threshold: float = TWINS, measures: Sequence[Measure] = MEASURES
    ) -> list[Family]:
        pairs = (p for p in self.pairs if abs(p.value) > threshold and p.measure in measures)
        return families_among(self.clean, pairs, self.strength)


def families_among(
    names: Sequence[str], pairs: Iterable[Pair], strength: Mapping[str, float]
) -> list[Family]:
    """The connected sets of these pairs. Of two equally strong names, the earlier ranks first."""
    place = {name: at for at, name in enumerate(names)}
    among = (pair for pair in pairs if all(name in place for name in pair.features))
    strongest = {pair.features: pair for pair in sorted(among, key=lambda p: abs(p.value))}
    family_of: dict[str, Family] = {}
    for pair in strongest.values():
        small, large = sorted(
            (family_of.setdefault(name, Family([name], [])) for name in pair.features),
            key=lambda family: len(family.members),
        )
        if small is not large:
            large.members += small.members
            large.pairs += small.pairs
            family_of |= dict.fromkeys(small.members, large)
        large.pairs.append(pair)

    def rank(name: str) -> tuple[float, int]:
        return -strength[name], place[name]

    distinct = {id(family_of[name]): family_of[name] for name in sorted(family_of, key=rank)}
    return [
        Family(sorted(each.members, key=rank), sorted(each.pairs, key=lambda p: -abs(p.value)))
        for each in distinct.values()
    ]
