"""The open questions of a config, one at a time, with each answer written into it at once."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from msgspec import Struct
from msgspec.structs import replace

from featlint.config import edit
from featlint.config.declared import when
from featlint.config.load import load
from featlint.config.schema import Config
from featlint.core.findings import Finding
from featlint.core.text import score
from featlint.detectors.timing import differs
from featlint.engine.options import RunOptions
from featlint.engine.run import judge, measuring
from featlint.evidence import Evidence
from featlint.measurements.fits import Gain

TIMING = ("likely-leak", "dominant-feature", "unconfirmed-timing")  # the most suspicious first
# These would refit the user's model, and ask nothing.
NO_QUESTIONS = ("split-credit", "no-signal", "lost-signal", "correlation-cut", "redundancy-cut")
SHOWN = 0.0005  # less would print as zero
WAIVER_DAYS = 365
WHY = {
    "doubted": "It is named like a column that may be a leak.",
    "neighbour": "It stands beside a column that is known too late.",
    "important": "It is the most important of those that nobody has confirmed.",
}


class Question(Struct, frozen=True):
    rule: str
    features: list[str]
    why: str
    worth: str
    advice: str = ""  # of a question that is not about timing
    subject: str = ""

    @property
    def identity(self) -> set[tuple[str, ...]]:
        if self.rule in TIMING:
            return {(name,) for name in self.features}
        return {(self.rule, self.subject, *self.features)}


@dataclass
class Review:
    config: Config
    options: RunOptions
    by: str
    asked: set[tuple[str, ...]] = field(default_factory=set)
    skipped: int = 0
    dropped: set[str] = field(default_factory=set)
    evidence: Evidence | None = None

    def questions(self) -> Iterator[Question]:
        """A late column hides others, so the table is searched again once all are answered."""
        while True:
            with measuring(self.config, self.options) as self.evidence:
                late = self.config.settings.unavailable
                while (yield from self._round(TIMING)):
                    pass
                if late == self.config.settings.unavailable and self.evidence.model.refit:
                    while (yield from self._round(TIMING[-1:], thorough=True)):  # as sign-off will
                        pass
                if late == self.config.settings.unavailable:
                    # Dropping a stand-in changes what the other questions are.
                    while (yield from self._round(())) and self.dropped:
                        pass
                    return

    def _round(
        self, rules: tuple[str, ...], *, thorough: bool = False
    ) -> Generator[Question, None, bool]:
        assert self.evidence
        self.evidence.thorough = thorough
        options = replace(self.options, select=rules, ignore=NO_QUESTIONS, scored=False)
        findings = judge(self.config, options, self.evidence).findings
        self.evidence.thorough = False
        findings.sort(key=lambda each: TIMING.index(each.rule) if each.rule in TIMING else 9)
        before = len(self.asked)
        for question in (q for finding in findings for q in self._of(finding)):
            if self.dropped.intersection(question.features):
                continue
            if question.why == WHY["important"] and len(self.asked) > before and self._settled():
                break
            if new := question.identity - self.asked:
                self.asked |= new
                names = [n for n in question.features if (n,) in new] or question.features
                yield replace(question, features=names)
        return len(self.asked) > before

    def _settled(self) -> bool:
        """Whether the answers so far have closed the gap. The next round makes sure."""
        assert self.evidence
        return not differs(self._gap(), self.evidence.study.metric)

    def _gap(self) -> Gain:
        assert self.evidence
        evidence, names = self.evidence, self.evidence.facts.unaccused
        return evidence.gain([name for name in names if name in evidence.confirmed], names)

    def _of(self, finding: Finding) -> Iterator[Question]:
        assert self.evidence
        if finding.rule == "unconfirmed-timing":
            for block in finding.evidence["blocks"]:
                worth = f"Shuffling lowers {self.evidence.label} by {score(block.worth)}."
                yield Question(
                    finding.rule, block.features, WHY[block.why], worth * (block.worth >= SHOWN)
                )
        elif finding.rule in TIMING or finding.question:
            words = finding.message, finding.cost, finding.advice, finding.subject
            yield Question(finding.rule, finding.features, *words)

    def known(self, names: Sequence[str], reason: str) -> None:
        reason = reason or f"known {when(self.config.settings)}"
        entry = {"features": list(names), "reason": reason, "by": self.by}
        edit.append(self.config, "available", [entry])
        self._reload()

    def late(self, names: Sequence[str]) -> None:
        self._stop_using(names, "unavailable")

    def can_drop(self, question: Question) -> bool:
        """A fitted model keeps its inputs, whatever the config says."""
        assert self.evidence
        return (
            question.rule == "proxy-feature"
            and not self.evidence.model.inputs
            and set(question.features) < set(self.evidence.used)
            and set(question.features).isdisjoint(self.evidence.study.pinned)
        )

    def drop(self, names: Sequence[str]) -> None:
        self.dropped.update(names)
        self._stop_using(names, "exclude")

    def _stop_using(self, names: Sequence[str], key: str) -> None:
        listed = self.config.settings.features or ()
        if set(names).intersection(listed):
            edit.write_features(self.config, [name for name in listed if name not in names])
        edit.append(self.config, key, names)
        self._reload()

    def accept(self, question: Question, reason: str) -> None:
        expires = (date.today() + timedelta(WAIVER_DAYS)).isoformat()
        named = {"features": question.features} if question.features else {}
        entry = {"rule": question.rule, **named, "reason": reason, "by": self.by}
        edit.append(self.config, "waivers", [entry | {"expires": expires}])
        self._reload()

    def standing(self) -> str:
        """The score of the confirmed features, beside that of all."""
        assert self.evidence
        evidence, names, gain = self.evidence, self.evidence.facts.unaccused, self._gap()
        return (
            f"{evidence.label}: {score(gain.before.mean)} on the confirmed features, and "
            f"{score(gain.after.mean)} on all {len(names):,} that remain ({gain.after.model})."
        )

    def _reload(self) -> None:
        assert self.config.path and self.evidence
        self.config = load(self.config.path)
        self.evidence = self.evidence.under(self.config)
