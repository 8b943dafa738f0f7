"""One file for each rule: its documentation, its options and its check.

A rule asks the audit for evidence, compares, and yields findings. It imports no numeric library,
so that it can also run from a lock.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from featlint.config.schema import Config, Waiver
from featlint.core.errors import NotApplicable, NotRun
from featlint.core.findings import Finding, Severity
from featlint.core.practices import Practice
from featlint.evidence.facts import Facts
from featlint.evidence.recorded import Recorded

if TYPE_CHECKING:
    from featlint.evidence.live import Evidence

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


class Audit:
    """All that a rule may look at. Asking for what this run lacks ends the rule as not run."""

    def __init__(self, config: Config, facts: Facts | None, stale: str | None = None) -> None:
        self.config, self.settings, self.stale = config, config.settings, stale
        self._facts, self.locked = facts, isinstance(facts, Recorded)
        self.findings: list[Finding] = []  # of the rules so far, before waivers
        self.finished: set[str] = set()  # the rules that ran to their end

    @property
    def facts(self) -> Facts:
        """What is known of the columns, from the data or from a lock."""
        if self._facts is None:
            raise NotRun("it needs the data")
        return self._facts

    @property
    def live(self) -> Evidence | None:
        return None if self.locked else self._facts  # type: ignore[return-value]

    @property
    def evidence(self) -> Evidence:
        """Measurements from the data itself."""
        if self.locked:
            raise NotRun("not rerun: it depends on the exact feature list")
        return self.facts  # type: ignore[return-value]

    @cached_property
    def practices(self) -> list[Practice]:
        if not self.settings.code:
            return []
        from featlint.code.scan import scan

        return scan(self.config)

    def seen(self, kind: str) -> list[Practice]:
        return [practice for practice in self.practices if practice.kind == kind]

    def require_test_rows(self) -> None:
        if not self.config.declared:
            raise NotApplicable("there is no config, so no split to judge")
        if self.settings.split.method in ("none", "cv"):
            raise NotApplicable("the split has no test rows")


def covering(finding: Finding, waivers: Sequence[Waiver]) -> list[Waiver]:
    """The waivers that together excuse every feature that the finding names; else none."""
    named = set(finding.features)
    own = [w for w in waivers if w.rule == finding.rule]
    whole = [w for w in own if not w.features]
    parts = [w for w in own if named.intersection(w.features)]
    return parts if parts and named <= {n for w in parts for n in w.features} else whole
