"""Judges a trace, and says each cause once for a file."""

from collections.abc import Iterator

from msgspec import Struct

from featlint.code.rows import apart, from_split, is_test, sides, within
from featlint.code.taints import SOME_COLUMN, Place
from featlint.code.trace import Score, Trace, Tuning, on
from featlint.code.values import Trait
from featlint.core.findings import Location
from featlint.core.practices import Practice, PracticeKind

MOST_PLACES = 5  # named in one message
RANKS: dict[str | None, tuple[PracticeKind, str]] = {
    "correlation": ("correlation-filter", "their correlation with the target"),
    "impurity": ("importance-on-train", "impurity importance, which comes from the training rows"),
}
EXPOSED: dict[str, tuple[PracticeKind, str]] = {
    "selection": ("fit-before-split", "is fitted on"),
    "preprocessing": ("preprocessing", "is fitted on"),
    "oversampling": ("oversampling", "makes copies or near copies among"),
}
TUNED = {
    "stopping": "training stops early on",
    "pick": "the best of several tries is picked on",
    "search": "the search is fitted on",
}


class Fault(Struct):
    kind: PracticeKind
    what: str
    place: Place
    cause: str = ""  # a file's faults of one kind and cause are reported together


def practices(trace: Trace) -> list[Practice]:
    """In the order of files and lines."""
    judges = (_cuts, _exposures, _leaks, _shuffles, _tunings, _training_rows, _unread)
    faults: dict[tuple[object, ...], Fault] = {}
    for fault in (fault for judge in judges for fault in judge(trace)):
        # A helper's statement is excused only if every call that reaches it is.
        known = faults.setdefault(key := (fault.place.location, fault.kind), fault)
        if len(fault.place.ignored) < len(known.place.ignored):
            faults[key] = fault
    causes: dict[tuple[object, ...], list[Fault]] = {}
    for fault in sorted(faults.values(), key=lambda f: (_order(f.place.location), f.kind)):
        place = fault.place
        group = (place.location.path, fault.kind, fault.cause, place.ignored)
        causes.setdefault(group, []).append(fault)
    return [_said_once(*same) for same in causes.values()]


def _order(at: Location) -> tuple[str, int, int]:
    return at.path, at.cell or 0, at.line


def _said_once(first: Fault, *others: Fault) -> Practice:
    what = first.what
    if others:
        places = [str(f.place.location).removeprefix(f"{f.place.location.path}:") for f in others]
        more = f" and {len(places) - MOST_PLACES} more" * (len(places) > MOST_PLACES)
        lines = "" if first.place.location.cell else "lines " if len(places) > 1 else "line "
        what += f". See also {lines}{', '.join(places[:MOST_PLACES])}{more}"
    return Practice(first.kind, what, first.place.location, first.place.ignored)


def _cuts(trace: Trace) -> Iterator[Fault]:
    for taint in sorted(trace.used, key=lambda taint: taint.what):
        if taint.maker not in trace.validated:
            kind, measure = RANKS[taint.ranks_by]
            yield Fault(kind, f"{taint.what} keeps columns by {measure}", taint.place, taint.what)


def _exposures(trace: Trace) -> Iterator[Fault]:
    for each in sorted(trace.exposures, key=lambda each: each.taint.what):
        taint = each.taint
        # Fitting and tuning on the same rows is sound while other rows give the score.
        in_training = bool(sides(taint.rows)) and not is_test(taint.rows)
        excused = taint.place.location in trace.tested or (each.tuning and in_training)
        if taint.cause == "oversampling" or not excused:
            kind, verb = EXPOSED[taint.cause]
            verb = verb if taint.what[1].isupper() else verb.replace("fitted", "computed")
            cause = taint.what if taint.cause == "selection" else ""
            yield Fault(kind, f"{taint.what} {verb} {each.how}", taint.place, cause)


def _leaks(trace: Trace) -> Iterator[Fault]:
    for taint in sorted(trace.leaks, key=lambda taint: (taint.what, taint.column or "")):
        known = (taint.column or "").strip(SOME_COLUMN)
        name = f"`{taint.column}`".replace(SOME_COLUMN, "*") if known else "a feature"
        if taint.cause == "label":
            what = f"the target, {name}, is among the columns that the model is fitted on"
        elif taint.cause == "target":
            what = f"{name} is computed from {taint.what}"
        else:
            what = f"{name} reads later rows through {taint.what}"
        own = taint.cause in ("label", "target")
        yield Fault("target-in-feature" if own else "look-ahead", what, taint.place, taint.what)


def _shuffles(trace: Trace) -> Iterator[Fault]:
    for taint, shuffled, place in sorted(trace.shuffles, key=lambda s: _order(s[0].place.location)):
        if not any(s.rows[0] == shuffled[0] and apart(s.rows, shuffled) for s in trace.scores):
            what = f"{taint.what} {on(taint.place.location, place)} treats them as a time series"
            yield Fault("shuffled-series", f"the rows are split at random, but {what}", place)


def _tunings(trace: Trace) -> Iterator[Fault]:
    for tuning in trace.tunings:
        # Another script's score counts if its model is loaded, since that may be this one.
        others = (s for s in trace.scores if s.script == tuning.script or not s.fit)
        if any(apart(score.rows, tuning.rows) for score in others):
            continue
        scores = trace.scores[0 if tuning.how == "pick" else tuning.earlier :]
        if score := next((s for s in scores if _flattered(s, tuning)), None):
            where = on(score.place.location, tuning.place)
            what = f"rows that are scored {where}, and there are no other test rows"
            yield Fault("tuning", f"{TUNED[tuning.how]} {what}", tuning.place, tuning.how)


def _flattered(score: Score, tuning: Tuning) -> bool:
    if tuning.how != "search":
        inside = within(from_split(score.rows), from_split(tuning.rows))
        return score.script == tuning.script and inside
    fit = score.fit
    same = fit and (fit.estimator == tuning.estimator != "" or Trait.SEARCH in fit.traits)
    return bool(same) and within(score.rows, tuning.rows)


def _training_rows(trace: Trace) -> Iterator[Fault]:
    compared = [model for model, seen, _ in trace.importances if not seen]
    for model, _, place in trace.importances:
        if model not in compared:
            what = "permutation importance is scored on rows that the model was fitted on"
            yield Fault("importance-on-train", what, place)
    overlaps = False
    for what, predictions, place in trace.training_scores:
        later = sides(predictions.rows[len(predictions.fit.rows) :]) if predictions.fit else []
        if tests := [side for side in later if side.test and not side.fold]:
            overlaps, where = True, on(tests[0].location, place)
            what = f"the rows held out {where} are scored by a model that was fitted on them too"
            yield Fault("overlap", what, place)
    for what, _, place in trace.training_scores * (not trace.held_out and not overlaps):
        what += " is measured on the rows that the model was fitted on, and no score is held out"
        yield Fault("no-holdout", what, place)


def _unread(trace: Trace) -> Iterator[Fault]:
    for what, place in trace.unread:
        yield Fault("unread", what, place, str(place.location))
