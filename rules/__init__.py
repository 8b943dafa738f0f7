"""One file for each rule: its documentation, its options and its check.

A rule asks the audit for evidence, compares, and yields findings. It loads numeric libraries only
once it has been given the data, so that it can also run from a lock.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from featlint.config.roles import matches
from featlint.config.schema import Config, Settings
from featlint.core.errors import NotApplicable, NotRun
from featlint.core.facts import Facts, Holdout
from featlint.core.findings import Finding, Severity
from featlint.core.practices import Practice
from featlint.core.proofs import Replay

if TYPE_CHECKING:
    from featlint.evidence import Evidence

Needs = Literal["config", "data", "model", "findings"]
Check = Callable[["Audit", Any], Iterable[Finding]]


class Thresholds(Struct, forbid_unknown_fields=True):
    """The base of a rule's options."""


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    needs: Needs  # the most that it needs; rules run in this order
    steps: tuple[int, ...]  # the steps of the workflow that it judges
    options: type[Thresholds]
    doc: str
    check: Check

    @property
    def summary(self) -> str:
        return self.doc.partition("\n")[0]

    @property
    def why(self) -> str:
        return " ".join(self.doc.partition("Why it matters:")[2].partition("\n\n")[0].split())


def rule(
    name: str,
    severity: Severity,
    needs: Needs,
    steps: tuple[int, ...] = (),
    options: type[Thresholds] = Thresholds,
) -> Callable[[Check], Rule]:
    """Make a rule of a function. Its module's docstring is the rule's documentation."""

    def make(check: Check) -> Rule:
        doc = (sys.modules[check.__module__].__doc__ or name).strip()
        return Rule(name, severity, needs, steps, options, doc, check)

    return make


@dataclass(frozen=True)
class Audit:
    """All that a rule may look at. Asking for what this run lacks ends the rule as not run."""

    config: Config
    live: Evidence | None = None
    locked: Facts | None = None
    stale: str | None = None  # why a lock does not cover the config; empty if one does
    inputs: Sequence[str] = ()  # the columns of a fitted model, as far as they are known
    signing: bool = False  # only then may the test rows' targets be read
    practices: Sequence[Practice] = ()  # what the code was seen to do
    findings: list[Finding] = field(default_factory=list)  # of the rules so far, before waivers
    finished: set[str] = field(default_factory=set)  # the rules that ran to their end

    @property
    def settings(self) -> Settings:
        return self.config.settings

    @property
    def facts(self) -> Facts:
        """What is known of the columns, from the data or from a lock."""
        return self.locked or self.evidence.facts

    @property
    def evidence(self) -> Evidence:
        """Measurements from the data itself."""
        if self.live is None:
            raise NotRun(
                "not rerun: it depends on the exact feature list"
                if self.locked
                else "it needs the data"
            )
        return self.live

    @property
    def holdout(self) -> Holdout:
        if self.facts.holdout is None:
            raise NotRun("the lock was made with other settings")
        return self.facts.holdout

    @property
    def replay(self) -> Replay:
        if found := (self.locked or self.evidence).replay:
            return found
        raise NotRun(
            "the lock holds no replay" if self.locked else "replaying `build` needs `--trust-code`"
        )

    def kept(self, names: Iterable[str]) -> list[str]:
        """Those that `keep` tells all advice to spare."""
        return [name for name in names if matches(name, self.settings.keep)]

    def seen(self, kind: str) -> list[Practice]:
        return [practice for practice in self.practices if practice.kind == kind]

    def require_test_rows(self) -> None:
        if not self.config.declared:
            raise NotApplicable("there is no config, so no split to judge")
        if self.settings.split.method in ("none", "cv"):
            raise NotApplicable("the split has no test rows")
