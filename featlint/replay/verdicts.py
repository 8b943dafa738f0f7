"""From what the probes did to a feature, to a proof."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featlint.core.proofs import Proof, Whose
from featlint.core.text import duration
from featlint.replay.observations import Change, Observation
from featlint.replay.probes import Changer, Probe

BY_POSITION = "It changes with the rows' positions, as seeded noise or a row number does."
Seen = tuple[Probe, Change]


@dataclass(frozen=True)
class Judge:
    runs: Sequence[tuple[Probe, Observation]]
    changer: Changer
    time_is_date: bool

    def verdict(self, name: str, line: str) -> Proof | str | None:
        """A proof, or why it cannot be judged, or None if it is sound. `line` makes it."""
        seen = [(probe, each.changes[name]) for probe, each in self.runs if name in each.changes]
        if proof := self._target(name, [each for each in seen if each[0].kind == "targets"]):
            return proof
        if not (seen := _sure([each for each in seen if each[0].kind != "targets"])):
            return None
        shapes = {change.shape for _, change in seen}
        if (
            all(probe.kind == "delete" for probe, _ in seen)
            and shapes <= {"reshuffled", "unclear"}
            and "reshuffled" in shapes
        ):
            return BY_POSITION
        source, columns = self._blamed(seen, line)
        timed = seen[0][0].whom == "later"
        if not timed or ("fitted" in shapes and shapes <= {"fitted", "unclear"}):
            share = max(change.rows / change.of for _, change in seen)
            return Proof(
                feature=name,
                rule="preprocessing-before-split",
                source=source,
                columns=columns,
                share=share,
                whose=None if timed else "test",
            )
        return Proof(
            feature=name,
            rule="look-ahead",
            source=source,
            columns=columns,
            reach=self._reach(seen, source),
            share=self._share(name, seen),
            profile=max((change for _, change in seen), key=lambda each: each.of).profile,
        )

    def _target(self, name: str, seen: list[Seen]) -> Proof | None:
        by = {
            whom: [e for e in seen if e[0].whom == whom]
            for whom in ("later", "test", "some", "one")
        }
        shapes, horizon = {change.shape for _, change in by["some"]}, self.changer.horizon
        whose: Whose
        if found := _sure(by["later"]):
            later = any(change.earliest < probe.cutoff - horizon for probe, change in found)
            whose = "later" if later else "horizon" if horizon else "own"
            share = self._share(name, found)
        elif found := _sure(by["test"]):
            whose, share = "test", found[0][1].rows / found[0][1].of
        elif "own" in shapes or (shapes == {"by group"} and len(by["one"]) >= 2):
            whose, share, found = "own", by["some"][0][1].rows / by["some"][0][1].of, by["some"]
        else:
            return None
        target = self.changer.targets[0]
        return Proof(
            feature=name,
            rule="target-in-feature",
            source=target.source,
            columns=[target.column],
            whose=whose,
            share=share,
            profile=found[0][1].profile if found[0][0].whom == "later" else [],
        )

    def _share(self, name: str, seen: list[Seen]) -> float:
        """Of the rows at the cut-offs, since there all that they may not know was hidden."""
        own, start = [probe for probe, _ in seen], np.nanmin([p.cutoff for p, _ in self.runs])
        runs = [
            (each.changes[name].at_cutoff if name in each.changes else 0, each.at_cutoff)
            for probe, each in self.runs
            if any(probe is e for e in own)
            or (probe.cutoff > start and probe.source is None and probe.kind == own[0].kind)
        ]
        changed, rows = np.sum(runs, axis=0)
        return float(changed / rows) if changed else max(c.rows / c.of for _, c in seen)

    def _blamed(self, seen: list[Seen], line: str) -> tuple[str | None, list[str]]:
        """The probes that changed least say most. Among several columns, the code decides."""
        named = [probe for probe, _ in seen if probe.source]
        touched = [e.name for e in self.changer.inputs if e.time is not None or e.known_at]
        touched = touched or [name for name, row in self.changer.rows.items() if row is not None]
        source = min(named, key=lambda each: not each.columns).source if named else None
        if not (source := source or (touched[0] if len(touched) == 1 else None)):
            return None, []
        groups = [probe.columns for probe in named if probe.source == source and probe.columns]
        if not groups and any(probe.kind == "scramble" for probe, _ in seen):
            return source, [n for n in self.changer.free[source] if _mentions(line, n)]
        return source, [n for group in groups for n in group if not group[1:] or _mentions(line, n)]

    def _reach(self, seen: list[Seen], source: str | None) -> str:
        if any(change.to_the_end for _, change in seen):
            return "to the end of the data"
        inputs = [each for each in self.changer.inputs if source in (None, each.name)]
        clocks = [clock for each in inputs for clock in (each.time, *each.known_at.values())]
        moments = np.concatenate([clock for clock in clocks if clock is not None])
        ahead = max(
            np.min(moments, where=moments > probe.cutoff + 1e-9, initial=np.inf) - change.earliest
            for probe, change in seen
        )
        return (
            f"at least {duration(ahead, self.time_is_date)} ahead"
            if np.isfinite(ahead)
            else "ahead"
        )


def _sure(seen: list[Seen]) -> list[Seen]:
    return seen if any(change.sure for _, change in seen) else []


def _mentions(line: str, column: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(column)}(?!\w)", line))
