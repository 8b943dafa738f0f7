"""What the scores on page one rest on: the moment, the rows, the model and the features."""

from collections import Counter
from typing import get_args

from msgspec import Struct

from featlint.core.findings import Estimate
from featlint.core.result import DataSummary, Declared, FeatureRow, Result, Timing
from featlint.core.text import counted, number
from featlint.output.formats.scores import stand_in
from featlint.output.report.phrases import sentence

GRAVITY: tuple[Timing, ...] = get_args(Timing)
TONES = {"confirmed": "pass", "not confirmed": "warning", "in question": "warning"}


class Carrying(Struct):
    names: list[str]
    importance: Estimate
    weakest: FeatureRow  # the member whose timing is least sure


def facts(result: Result) -> dict[str, str]:
    data, declared = result.data, result.declared or Declared()
    if not data:
        return {}
    moment = sentence(declared.moment.strip()) if declared.moment else "Not declared (`moment`)."
    if declared.horizon:
        moment += f" The target is known {declared.horizon} later."
    found = {"Predicts": _subject(result, data), "Moment": moment, "Rows": _rows(data)}
    if result.scores and (score := result.scores.configured):
        found["Model scored"] = sentence(score.model)
    if stand_in(result):
        why = "The config's `model` could not be refitted" if declared.model else ""
        found["Model scored"] = (
            "featlint’s reference model (gradient-boosted trees), as a stand-in. "
            f"{why or 'The config names no `model`'}."
        )
    if examined := _examined(result):
        found["Also examined"] = sentence("; ".join(examined))
    return found


def _examined(result: Result) -> list[str]:
    found = []
    if replay := result.replay:
        whole = not (replay.problem or replay.partial)
        part = "replayed" if whole else "replayed only in part"
        found.append(f"the feature code, {part} ({counted(replay.builds, 'build')})")
    if serving := result.serving:
        found.append(f"{counted(serving.rows, 'serving row')} ({serving.matched:,} by key)")
    if result.declared and result.declared.code:
        found.append("the training code, read but not run")
    return found


def _subject(result: Result, data: DataSummary) -> str:
    target = f"`{data.target}`" + (f" = `{data.positive}`" if data.positive is not None else "")
    used = sum(row.used for row in result.features)
    # A listed feature need not be a candidate: it may have a role, or be unavailable.
    total = max(data.candidates, len(result.features))
    part = f"{used:,} of " if result.features and used != total else ""
    source = data.source.rstrip("/").split("/")[-1]
    return f"{target} ({data.task}), from {part}{counted(total, 'candidate column')} in `{source}`."


def _rows(data: DataSummary) -> str:
    text, about = counted(data.train_rows, "training row"), "about " * bool(data.sampling)
    if data.positive in data.classes:
        events = data.classes[data.positive]
        rate = f"{100 * events / data.train_rows:.3g}%"
        text += f" with {about}{counted(events, 'event')}, a base rate of {rate}"
    elif data.classes:
        sizes = data.classes.values()
        text += f" in {len(sizes):,} classes of {about}{min(sizes):,} to {max(sizes):,} rows"
    elif data.mean is not None and data.deviation is not None:
        text += f" (target mean {number(data.mean)}, standard deviation {number(data.deviation)})"
    test = counted(data.test_rows, "test row") if data.test_rows else "no test rows"
    return f"{text}; {test}. {sentence(data.split)}"


def carrying(result: Result) -> list[Carrying]:
    rows = {row.name: row for row in result.features}
    return [
        Carrying(each.features, each.importance, max(members, key=_gravity))
        for each in result.carriers
        if (members := [rows[name] for name in each.features if name in rows])
    ]


def _gravity(row: FeatureRow) -> int:
    return GRAVITY.index(row.timing or "not confirmed")


def timings(result: Result) -> str:
    """How the timing of the features in use stands."""
    counts = Counter(row.timing for row in result.features if row.used and row.timing)
    parts = [
        counted(counts[timing], timing) if "leak" in timing else f"{counts[timing]:,} {timing}"
        for timing in GRAVITY
        if counts[timing]
    ]
    return f"In use: {', '.join(parts)}." if parts else ""
