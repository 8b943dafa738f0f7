"""A random split flatters the model, because its rows are not independent.

Why it matters: With the same customers or neighbouring days on both sides, a model scores by
recognising them. On new customers, or next month, it does worse.

How it is measured: Where no `group` or `time` is declared, featlint looks for an entity's key (in
use, excluded, or given away by fixed traits), a date, and an order of the rows along which the
target clusters. It refits on folds that keep each entity or stretch together, and compares the two
scores row by row. In `code`, it is a shuffled split of rows that were treated as a time series.

When it is wrong: The same stores may well come back in use. That is why this is a question.

What to do: Declare the `group` or `time`, and split by it in your training code too. If the model
will only meet the same entities again, say so in a waiver.
"""

from collections.abc import Iterator

from featlint.config.entries import quoted
from featlint.core.errors import NotApplicable
from featlint.core.findings import Finding
from featlint.core.text import listed, score
from featlint.rules import Audit, Thresholds, rule
from featlint.rules._shared import ablation, from_code

OF_TIME = "Will the model predict a later time than it was trained on?"
OF_ENTITIES = "Will the model meet new ones?"


@rule("optimistic-split", "warning", needs="model", steps=(1,))
def check(audit: Audit, _: Thresholds) -> Iterator[Finding]:
    advice = (
        "If so, hold out the latest rows: `shuffle=False`, or `TimeSeriesSplit`. If not, waive it."
    )
    yield from from_code(audit, "shuffled-series", f"{OF_TIME} {advice}", question=OF_TIME)
    if audit.settings.time or audit.settings.group:
        if audit.settings.code:
            return
        raise NotApplicable("`group` or `time` is declared, so other rules judge the split")
    evidence = audit.evidence
    found, study = evidence.structure, evidence.study
    if not found or not (
        gain := found.flattery(study, evidence.fits(), study.varied(evidence.used))
    ):
        return
    names, count, label = listed(found.columns), f"{found.dependence.count:,}", evidence.label
    role = "group" if found.dependence.kind == "groups" else "time"
    what, kept = {
        "key": (f"The rows belong to {count} values of {names}", "each of them"),
        "traits": (f"The rows belong to about {count} entities, told by {names}", "each of them"),
        "date": (f"The target drifts along {names}", "each stretch of time"),
        "order": ("The target drifts along the order of the rows", "each stretch of rows"),
    }[found.kind]
    column = quoted(found.columns[0]) if found.kind in ("key", "date") else "COLUMN"
    add = (
        ""
        if found.kind in ("key", "date")
        else f"add its {'key' if role == 'group' else 'time'} to the table, and "
    )
    question, change = OF_ENTITIES if role == "group" else OF_TIME, gain.change
    yield Finding(
        features=found.columns,
        message=(
            f"{what}. {label} is {score(gain.after.mean)} on random folds, and "
            f"{score(gain.before.mean)} on folds that keep {kept} together."
        ),
        cost=(
            f"The random split adds {score(change.mean)} ({score(change.low)} to "
            f"{score(change.high)}; {gain.after.model})."
        ),
        question=question,
        advice=(
            f"{question} If so, {add}set `{role}: {column}` and `split: {{method: {role}}}`, and "
            "split so in your training code. If not, say why in a waiver."
        ),
        evidence={
            "kind": found.kind,
            "random": gain.after,
            "honest": gain.before,
            "change": change,
        },
        location=audit.config.where("split"),
        charts=[
            ablation(gain, label, f"Keeping {kept} together", "Random folds", "Two ways to split")
        ],
    )
