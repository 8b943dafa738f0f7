"""What replaying the feature code showed. It holds no value from the data, so a lock stores it."""

from typing import Literal

from msgspec import Struct

from featlint.core.findings import Location

Fault = Literal["look-ahead", "target-in-feature", "preprocessing-before-split"]
# Whose targets a feature reads.
Whose = Literal["own", "horizon", "later", "test"]


class Proof(Struct, kw_only=True, omit_defaults=True):
    feature: str
    rule: Fault
    source: str | None = None
    columns: list[str] = []  # of that source; none if it is the rows themselves that count
    whose: Whose | None = None
    reach: str | None = None  # how far ahead, in words
    share: float  # of the rows checked
    # Labels of stretches before the cut-off, with the share of their rows that changed.
    profile: list[tuple[str, float]] = []
    location: Location | None = None


class Replay(Struct, kw_only=True, omit_defaults=True):
    builds: int = 0
    probed: list[str] = []  # a sentence each
    proofs: list[Proof] = []
    unjudged: dict[str, str] = {}  # column: why
    # By rule: why it has nothing to judge; and what kept it from seeing all that it should.
    inapplicable: dict[str, str] = {}
    partial: dict[str, str] = {}
    problem: str | None = None  # why silence proves nothing

    @property
    def leaks(self) -> list[Proof]:
        return [each for each in self.proofs if each.rule != "preprocessing-before-split"]
