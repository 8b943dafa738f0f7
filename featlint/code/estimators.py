"""Models, selectors and encoders: how they are made, fitted and scored."""

import re

from featlint.code import tables
from featlint.code.call import Call
from featlint.code.values import (
    SOME_COLUMN,
    Kind,
    Lesson,
    Place,
    Value,
    collection,
    sides,
    within,
)

LINEAR_TESTS = ("f_regression", "r_regression", "f_classif")
UNIVARIATE = r"Select(KBest|Percentile|Fpr|Fdr|Fwe)|GenericUnivariateSelect"
SELECTOR = r"RFE(CV)?|SelectFromModel|(Sequential|Exhaustive)FeatureSelector|BorutaPy"
ENCODER = r"(Target|Mean|WOE|WoE|CatBoost|LeaveOneOut|MEstimate|JamesStein|GLMM)Encoder"
PIPELINE = r"Pipeline|FeatureUnion|ColumnTransformer|make_(pipeline|union|column_transformer)"


def construct(call: Call) -> Value | None:
    made = Value(name=call.name)
    if call.matches(PIPELINE):
        made.learns = collection(call.given).learns
    elif call.matches(r"\w+SearchCV"):
        call.ledger.validate(call.arg(0, "estimator"))
    elif call.name == "PermutationImportance":
        if "cv" not in call.named:
            made.fields["estimator"] = call.arg(0, "estimator")
    elif call.matches(f"{UNIVARIATE}|{SELECTOR}|{ENCODER}"):
        _teach(call, made)
    else:
        return None
    return made


def method(call: Call) -> Value | None:
    model, table = call.receiver, call.arg(0, "X")
    if model is None:
        return None
    if call.name in ("fit", "fit_transform"):
        if model.name == "PermutationImportance":
            return importance(call, model.fields.get("estimator", Value()), table)
        _fit(call, model, table)
        if call.name == "fit":
            return model
    if call.name in ("transform", "fit_transform") and model.kind is Kind.OTHER:
        if table.function or table.imported or table.constant:  # pandas has a `transform` too
            return model.alike()
        return table.alike(lessons=table.lessons | (model.lessons if model.learns else frozenset()))
    if call.name in ("get_support", "get_feature_names_out") and model.learns:
        return Value(Kind.CHOICE, lessons=model.plain().lessons)
    if call.name in ("set_output", "set_params"):
        return model
    if call.matches(r"predict(_\w+)?|decision_function|score|evaluate"):
        call.ledger.predict(table)
        seen = within(table.rows, model.fitted)
        predictions = table.alike(kind=Kind.SEEN if seen else Kind.UNSEEN, column=None)
        if call.name not in ("score", "evaluate"):
            return predictions
        call.ledger.score(predictions, f"`{call.name}`", call.place)
        return Value()
    if call.name == "split" and call.given and table.kind is Kind.OTHER:
        call.ledger.held_out = True
        return Value(Kind.FOLDS, (call.place.location,))
    return None


def attribute(model: Value, name: str, place: Place) -> Value | None:
    """What a fitted estimator says of the columns."""
    if model.fitted is None:
        return None
    if name in ("support_", "k_feature_names_", "k_feature_idx_", "ranking_") and model.learns:
        return Value(Kind.CHOICE, lessons=model.lessons)
    if name in ("scores_", "pvalues_", "feature_importances_"):
        return tables.ranking(name, Value(rows=model.fitted), place, correlation=model.linear)
    return model if name == "best_estimator_" else None


def importance(call: Call, model: Value, table: Value) -> Value:
    call.ledger.importances.append((model, within(table.rows, model.fitted), call.place))
    return Value()


def _teach(call: Call, made: Value) -> None:
    """Say what a new selector or encoder will learn when it is fitted."""
    test = call.arg(0, "score_func")
    by_default = test not in call.given and "**" not in call.named
    made.linear = call.matches(UNIVARIATE) and (by_default or test.name.endswith(LINEAR_TESTS))
    if call.arg(1, "k", "percentile").constant == ("all" if "KBest" in call.name else 100):
        return  # it keeps every column, and only ranks
    columns = call.arg(1, "cols", "variables").strings if call.matches(ENCODER) else None
    lesson = Lesson(f"`{call.name}`", (), call.place, made.linear, maker=call.place)
    made.learns = frozenset({lesson._replace(column=name) for name in columns or []} or {lesson})
    if call.flag("prefit") and (rows := call.arg(0, "estimator").fitted):
        made.fitted = rows
        made.lessons = frozenset({lesson._replace(rows=rows)})


def _fit(call: Call, model: Value, table: Value) -> None:
    ledger = call.ledger
    if not call.supervised:
        model.fitted, model.lessons = None, frozenset()
        return
    model.fitted = table.rows
    rows = table.rows if table.column == SOME_COLUMN else table.table
    model.lessons = frozenset(
        lesson._replace(rows=rows, place=call.place.after(lesson.place)) for lesson in model.learns
    )
    if model.name.endswith("SearchCV"):
        ledger.hold_out(table, "cross-validation", call.place.location, tuning=True)
    elif call.name == "fit" and re.fullmatch(PIPELINE, model.name):
        ledger.use(model)
        if any(side.fold for side in sides(table.rows)):
            ledger.validate(model)
    if call.name == "fit":
        ledger.train(table)
