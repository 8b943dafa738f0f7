"""What a training script was seen to do."""

from typing import Literal

from msgspec import Struct

from featlint.core.findings import Location

PracticeKind = Literal[
    "correlation-filter",
    "fit-before-split",
    "importance-on-train",
    "no-holdout",
    "unread",
    "oversampling",
    "overlap",
    "shuffled-series",
    "preprocessing",
    "tuning",
    "look-ahead",
    "target-in-feature",
]


class Practice(Struct, frozen=True):
    kind: PracticeKind
    what: str  # a clause, such as "`SelectKBest` is fitted on all rows, before the split on line 9"
    location: Location
    ignored: frozenset[str] = frozenset()  # the rules in its `# featlint: ignore[...]` comment
