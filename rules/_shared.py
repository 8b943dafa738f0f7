"""Sentences and charts that several rules use."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from featlint.config.declared import when
from featlint.core.charts import Bar, Bars, Timeline
from featlint.core.errors import TooLittleData
from featlint.core.facts import Leak
from featlint.core.findings import Finding
from featlint.core.practices import Practice, PracticeKind
from featlint.core.text import score
from featlint.rules import Audit

if TYPE_CHECKING:
    from featlint.evidence import Evidence
    from featlint.measurements.fits import Gain


COMPUTED = ("encoding", "window")  # leaks that lie in how a column is computed, and not in when


def in_code(practice: Practice, advice: str, **more: Any) -> Finding:
    return Finding(
        message=f"{practice.what[0].upper()}{practice.what[1:]}.",
        advice=advice,
        location=practice.location,
        subject=practice.location.path,
        **more,
    )


def from_code(audit: Audit, kind: PracticeKind, advice: str, **more: Any) -> Iterator[Finding]:
    for practice in audit.seen(kind):
        yield in_code(practice, advice, **more)
    require_read(audit)


def require_read(audit: Audit) -> None:
    """With no config the code is all there is to check, so none of it may go unread."""
    if not audit.config.declared and (unread := audit.seen("unread")):
        raise TooLittleData(f"see the note on {unread[0].location}")


def it(names: list[str]) -> str:
    return "it" if len(names) == 1 else "them"


def scores(gain: Gain) -> dict[str, Any]:
    """For a finding's evidence."""
    return {"with": gain.after, "without": gain.before, "change": gain.change}


def without(what: str, gain: Gain, label: str) -> str:
    change = f"{score(gain.after.mean)} to {score(gain.before.mean)}"
    return f"Without {what}, {label} goes from {change} ({gain.after.model})."


def ablation(gain: Gain, label: str, lacking: str, having: str, title: str) -> Bars:
    sides = ((lacking, gain.before, False), (having, gain.after, True))
    bars = [Bar(name, s.mean, s.low, s.high, marked) for name, s, marked in sides]
    return Bars(label, bars, title=title, note=f"Held-out folds; {gain.after.model}.")


def shuffled(evidence: Evidence, model: str, bars: list[Bar], title: str) -> Bars:
    note = f"Held-out folds; {model}."
    return Bars(f"Fall in {evidence.label} when shuffled", bars, title=title, note=note)


def timeline(audit: Audit) -> list[Timeline]:
    spans, title = audit.holdout.spans, "When the training and test rows lie"
    return [Timeline(spans, audit.evidence.dataset.time_is_date, title=title)] if spans else []


def of_leak(audit: Audit, leak: Leak, **fields: Any) -> Finding:
    """In full from the data, or with the sentence that a lock holds."""
    finding = Finding(features=leak.features, message=leak.summary, **fields)
    finding.evidence["mechanism"] = leak.mechanism
    if audit.live:
        from featlint.rules._leaks import describe

        found = describe(leak, audit.live.study)
        finding.message, finding.charts = found.detail or found.summary, found.charts
        finding.evidence |= found.evidence
    return finding


def timing_question(audit: Audit, names: list[str]) -> str:
    return f"{'Is it' if len(names) == 1 else 'Are they'} known {when(audit.settings)}?"
