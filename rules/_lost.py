"""The finding for columns that should be put back. It loads numeric libraries."""

from collections.abc import Sequence
from typing import Any

from featlint.core.charts import Bar, Bars, Chart
from featlint.core.findings import Finding
from featlint.core.text import listed, score
from featlint.detectors.cuts import Cuts, attribute
from featlint.detectors.lost_signal import Lost
from featlint.detectors.reasons import why_missed
from featlint.evidence import Evidence
from featlint.rules import Audit
from featlint.rules import _charts as charts
from featlint.rules._shared import ablation, it, scores

PICTURES = 3
# For each reason: a clause that follows the column's name, and the title of its chart.
WORDS = {
    "interaction": ("matters through its interaction with `{partner}`", ""),
    "category": ("is a category, which has no r", "the levels differ"),
    "gaps": ("predicts by whether it is missing, which r leaves out", "missing values predict"),
    "outliers": (
        "has a few wild values that flatten r; on ranks it is {trend:.2f}",
        "a trend that outliers hide",
    ),
    "cycle": ("acts along a cycle, which a straight line misses", "the cycle that r missed"),
    "curve": ("acts along a curve, which a straight line misses", "the curve that r missed"),
    "suppressor": ("is a suppressor: it cancels noise in `{partner}`", "a suppressor"),
    "crowded": (
        "was crowded out by twins that took two places for one fact",
        "a weak but real effect",
    ),
    "weak": ("is weak alone, but adds what no kept feature has", "a weak but real effect"),
}


def cuts_of(audit: Audit) -> Cuts:
    evidence, clean = audit.evidence, audit.facts.unaccused
    kept, cut = (
        evidence.study.varied(clean),
        evidence.study.varied(set(evidence.eligible) - set(clean)),
    )
    in_code = bool(audit.seen("correlation-filter"))
    return attribute(evidence.study, evidence.lost, kept, cut, audit.settings.selection, in_code)


def explained(evidence: Evidence, lost: Lost, crowded: bool) -> tuple[str, Chart, dict[str, Any]]:
    """Why r missed it: in words, as a picture, and for programs."""
    study, column = evidence.study, evidence.study.columns[lost.column]
    y, axis = charts.target(study, column)
    reason = why_missed(study, lost, study.varied(evidence.facts.unaccused), y)
    kind = "crowded" if crowded and reason.kind == "weak" else reason.kind
    partner = None if reason.partner is None else study.names[reason.partner]
    words, title = WORDS[kind]
    if lost.partner is not None:
        a, b = (study.columns[j] for j in sorted((lost.column, lost.partner)))
        picture: Chart = charts.grid((a, b), y, axis, f"{a.name} and {b.name} together")
    elif kind == "suppressor":
        bars = [Bar("Alone", reason.trend), Bar(f"Beside {partner}", reason.partial, marked=True)]
        picture = Bars("Rank correlation with the target", bars, title=f"{column.name}: {title}")
    else:
        picture = charts.response(
            column, y, axis, f"{column.name}: {title}", line=True, levels=kind == "gaps"
        )
    found = {"reason": kind, "pearson": study.relevance[lost.column].pearson, "with": partner}
    return words.format(partner=partner, trend=reason.trend), picture, found


def restoring(
    evidence: Evidence, lost: Sequence[Lost], crowded: bool, message: str, **more: Any
) -> Finding:
    study, clean, label = evidence.study, evidence.facts.unaccused, evidence.label
    names = study.named(each.column for each in lost)
    _, pictures, reasons = zip(*(explained(evidence, each, crowded) for each in lost), strict=True)
    gain = evidence.gain(clean, [*clean, *names], own=True)
    if not gain.real:  # as with a linear model, which cannot show what a curve is worth
        gain = study.reference.gain(study.varied(clean), study.varied([*clean, *names]))
    drawn, change = list({each.title: each for each in pictures}.values())[:PICTURES], gain.change
    advice = more.pop("advice", f"Restore {listed(names)}.")
    if unconfirmed := [name for name in names if name not in evidence.confirmed]:
        who = it(names) if unconfirmed == names else listed(unconfirmed)
        advice += (
            f" First confirm {who} under `available`: a column that comes late shows the same "
            "gain. List any that is barred under `unavailable` or `exclude`."
        )
    return Finding(
        features=names,
        restore=names,
        message=message,
        cost=(
            f"Restoring {it(names)} takes {label} from {score(gain.before.mean)} to "
            f"{score(gain.after.mean)}: a gain of {score(change.mean)} ± "
            f"{score(change.high - change.mean)} ({gain.after.model})."
        ),
        evidence={"lost": dict(zip(names, reasons, strict=True)), **scores(gain)},
        charts=[*drawn, ablation(gain, label, "As cut", "Restored", "What the cut costs")],
        advice=advice,
        **more,
    )
