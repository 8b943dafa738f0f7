"""Sentences and charts that several rules use."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from featlint.core.charts import Bar, Bars
from featlint.core.findings import Finding
from featlint.core.practices import Practice
from featlint.core.text import listed, score

if TYPE_CHECKING:
    from featlint.evidence.groundwork.fits import Gain
    from featlint.evidence.live import Evidence
    from featlint.evidence.omissions.reasons import Lost

CHARTS = 4


def in_code(practice: Practice, advice: str, **more: Any) -> Finding:
    return Finding(
        message=f"{practice.what[0].upper()}{practice.what[1:]}.",
        advice=advice,
        location=practice.location,
        subject=practice.location.path,
        **more,
    )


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


def shuffled(evidence: Evidence, bars: list[Bar], title: str) -> Bars:
    note = f"Held-out folds; {evidence.fits.name}."
    return Bars(f"Fall in {evidence.label} when shuffled", bars, title=title, note=note)


def restoring(evidence: Evidence, lost: list[Lost], message: str, **more: Any) -> Finding:
    """The finding for columns that should be put back."""
    names = [each.name for each in lost]
    gain, label = evidence.restoring(names), evidence.label
    pictures = list({each.chart.title: each.chart for each in lost}.values())[: CHARTS - 1]
    reasons = {e.name: {"reason": e.reason, "pearson": e.pearson, "with": e.partner} for e in lost}
    change = gain.change
    return Finding(
        features=names,
        restore=names,
        message=message,
        cost=(
            f"Restoring {it(names)} takes {label} from {score(gain.before.mean)} to "
            f"{score(gain.after.mean)}: a gain of {score(change.mean)} ± "
            f"{score(change.high - change.mean)} ({gain.after.model})."
        ),
        evidence={"lost": reasons, **scores(gain)},
        charts=[*pictures, ablation(gain, label, "As cut", "Restored", "What the cut costs")],
        advice=more.pop("advice", f"Restore {listed(names)}."),
        **more,
    )
