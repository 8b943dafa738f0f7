"""Predictions, the scores that are made of them, and picks among those."""

from featlint.code import rows
from featlint.code.call import Call, is_target
from featlint.code.rows import Rows, Slice, Stack
from featlint.code.trace import Score, Trace, Tuning
from featlint.code.values import Fit, Kind, Trait, Value

PICKS = ("argmax", "argmin", "idxmax", "idxmin", "nanargmax", "nanargmin")
TABLES = ("classification_report", "confusion_matrix")  # their largest cell is no pick


def seen(table: Value, fit: Fit | None) -> bool:
    """Whether the model was fitted on these rows. `data["a"]` may not have those of `data["b"]`."""
    if not fit or (fit.column and table.column and fit.column != table.column):
        return False
    return rows.within(table.rows, fit.rows)


def predict(model: Value, table: Value, trace: Trace) -> Value:
    made = table.alike(kind=Kind.PREDICTIONS, fit=model.fit)
    if not seen(made, made.fit):
        steps = rows.parting(made.rows, made.fit.rows) if made.fit else None
        # The end of a stack of tables is more likely unlabelled than held out.
        stack = any(isinstance(step, Stack) for step in made.rows)
        sliced = steps and all(isinstance(step, Slice) for step in steps) and not stack
        if sliced or rows.is_test(made.rows):
            trace.expose(made)
    return made


def metric(call: Call) -> Value:
    predictions = [value for value in call.given if value.kind is Kind.PREDICTIONS]
    truth = call.arg(0, "y_true")
    made = score((predictions or [Value()])[-1], truth, f"`{call.name}`", call.trace)
    if made.kind is Kind.SCORE and call.name.endswith("_curve"):  # one score for each threshold
        return Value(Kind.SCORES, made.rows)
    return Value() if call.name in TABLES else made


def score(predictions: Value, truth: Value, what: str, trace: Trace) -> Value:
    fit = predictions.fit
    on_training_rows = seen(predictions, fit)
    if on_training_rows and fit:
        later = predictions.rows[len(fit.rows) :]
        if not (Trait.SEARCH in fit.traits and rows.is_test(later)):  # else the search is at fault
            if rows.from_split(truth.rows) == rows.from_split(predictions.rows) or not later:
                trace.training_scores.append((what, predictions, trace.place))
            return Value()
    trace.held_out = True
    held = predictions.rows
    if rows.sides(truth.rows) and not rows.sides(held):
        held = truth.rows
    elif predictions.kind is not Kind.PREDICTIONS:
        return Value()
    if rows.sides(held) and not rows.is_test(held) and not (fit and rows.apart(held, fit.rows)):
        return Value()
    if fit and held is predictions.rows and not on_training_rows:
        if not rows.parting(held, fit.rows):
            return Value()
        trace.expose(predictions)
    for taint in predictions.taints:
        if rows.apart(held, taint.rows) and not _stacked_on(held, taint.rows):
            trace.tested.add(taint.place.location)
    _after_sweep(made := Score(held, fit, trace.place, trace.script), trace)
    trace.scores.append(made)
    return Value(Kind.SCORE, held, fit=fit)


def by_hand(predictions: Value, other: Value, trace: Trace, *, differs: bool) -> Value | None:
    """Predictions that meet other data, as in `(predicted == y_test).mean()`, may be a score."""
    if predictions.kind is not Kind.PREDICTIONS or other.constant is not None:
        return None
    if seen(predictions, predictions.fit):
        return None
    trace.held_out = True
    truth = other.kind is Kind.OTHER and (is_target(other, trace) or rows.is_test(other.rows))
    return score(predictions, other, "", trace) if differs and truth else None


def out_of_sight(call: Call) -> None:
    """Code that is not read may score what it is given."""
    trace, given = call.trace, call.given
    fits = [v.fit for v in (call.receiver, *given) if v and v.fit and v.kind is Kind.OTHER]
    for value in given:
        if fits and value.kind is Kind.OTHER and rows.is_test(value.rows):
            value = value.alike(kind=Kind.PREDICTIONS, fit=fits[0])
        if value.kind is Kind.PREDICTIONS and not seen(value, value.fit):
            trace.held_out = True
            if any(is_target(other, trace) for other in given if other.kind is Kind.OTHER):
                score(value, Value(), "", trace)
                return


def method(call: Call, scores: Value) -> Value:
    several = scores.kind is Kind.SCORES
    # The range over seeds or resamples is no pick.
    tries = "key" in call.named or (scores.fit and Trait.LOOPED in scores.fit.traits)
    if several and (call.name in PICKS or (tries and call.name in ("max", "min"))):
        call.trace.pick(scores)
        return Value()
    if several and call.name in ("mean", "std", "median", "sum", "len", "max", "min"):
        return Value()
    made = scores.alike()
    return made.having(Trait.SORTED) if call.name in ("sort_values", "sorted") else made


def _stacked_on(held: Rows, seen: Rows) -> bool:
    """Whether these rows were drawn at random from a table that holds the seen ones."""
    drawn = (held[: held.index(side)] for side in rows.sides(held) if side.shuffled)
    return any(rows.shares(table, seen, shuffled=True) for table in drawn)


def _after_sweep(latest: Score, trace: Trace) -> None:
    """A loop over a parameter, and then one more model of that class: a person has picked."""
    fit = latest.fit
    if not fit or not fit.estimator or Trait.LOOPED in fit.traits:
        return
    for each in trace.scores:
        swept = each.fit and Trait.LOOPED in each.fit.traits and each.fit.estimator == fit.estimator
        if swept and each.rows == latest.rows and not any(s.fold for s in rows.sides(each.rows)):
            trace.tunings.append(Tuning("pick", each.rows, each.place, each.script, 0))
            return
