"""What a call into a library means: splits, estimators, selectors, scores and importance."""

import re
from dataclasses import dataclass

from featlint.code import tables
from featlint.code.ledger import Ledger
from featlint.code.values import (
    SOME_COLUMN,
    Kind,
    Lesson,
    Place,
    Side,
    Value,
    collection,
    lessons_of,
    sides,
    summary,
    within,
)

LINEAR_TESTS = ("f_regression", "r_regression", "f_classif")
OTHER_TESTS = ("chi2", "mutual_info_classif", "mutual_info_regression")
CORRELATIONS = ("pearsonr", "spearmanr", "kendalltau", "pointbiserialr", "corrcoef")
UNIVARIATE = r"Select(KBest|Percentile|Fpr|Fdr|Fwe)|GenericUnivariateSelect"
SELECTOR = r"RFE(CV)?|SelectFromModel|(Sequential|Exhaustive)FeatureSelector|BorutaPy"
ENCODER = r"(Target|Mean|WOE|WoE|CatBoost|LeaveOneOut|MEstimate|JamesStein|GLMM)Encoder"
PIPELINE = r"Pipeline|FeatureUnion|ColumnTransformer|make_(pipeline|union|column_transformer)"
CROSS_VALIDATION = r"cross_val\w+|(learning|validation)_curve|permutation_test_score"
METRIC = (
    r"(?!silhouette|calinski|davies)\w+_(score|error|loss)"
    r"|classification_report|confusion_matrix|roc_curve|matthews_corrcoef"
)
VALIDATES = {"oob_score", "eval_set", "evals", "valid_sets", "validation_data", "validation_split"}
SAVES = r"to_(csv|parquet|pickle|json|feather|excel)|save(txt|z)?|(safe_)?dump|write(_\w+|lines)?"
PASSES_ON = ("list", "set", "tuple", "sorted", "abs", "zip", "dict", "enumerate", "float", "round")


@dataclass
class Call:
    """One call: `receiver.name(*args, **named)`. A plain function has no receiver."""

    name: str
    receiver: Value | None
    args: list[Value]
    named: dict[str, Value]
    plumbing: bool  # a function of numpy, pandas or Python itself
    place: Place
    target: str
    ledger: Ledger

    def arg(self, position: int, *names: str) -> Value:
        """The argument, or an unknown value if it was not given."""
        by_name = (self.named[name] for name in names if name in self.named)
        return next(iter([*by_name, *self.args[position : position + 1]]), Value(name="absent"))

    @property
    def given(self) -> list[Value]:
        return [*self.args, *self.named.values()]

    def matches(self, pattern: str) -> bool:
        return bool(re.fullmatch(pattern, self.name))


def answer(call: Call) -> Value:
    if VALIDATES & call.named.keys() or call.matches(r"cv|\w+CV"):
        call.ledger.held_out = True
    if call.matches(SAVES):
        for value in filter(None, [call.receiver, *call.given]):
            call.ledger.use(value)
    return _function(call) or _estimator(call) or _plumbing(call) or _unknown(call)


def attribute(value: Value, name: str, place: Place) -> Value | None:
    """What a fitted estimator says of the columns."""
    if value.fitted is None:
        return None
    if name in ("support_", "k_feature_names_", "k_feature_idx_", "ranking_") and value.learns:
        return Value(Kind.CHOICE, lessons=value.lessons)
    if name in ("scores_", "pvalues_", "feature_importances_"):
        linear = any(lesson.correlation for lesson in value.learns) or value.constant == "linear"
        return tables.ranking(name, Value(rows=value.fitted), place, correlation=linear)
    return value if name == "best_estimator_" else None


def _function(call: Call) -> Value | None:
    ledger, at = call.ledger, call.place.location
    if call.name == "train_test_split":
        return _split(call)
    if call.matches(CROSS_VALIDATION):
        ledger.held_out = True
        ledger.validated |= {lesson.place for lesson in call.arg(0, "estimator").learns}
        ledger.hold_out(call.arg(1, "X"), "cross-validation", at, tuning=False)
        return Value()
    if call.name == "permutation_importance":
        return _importance(call, call.arg(0, "estimator"), call.arg(1, "X"))
    if call.name in CORRELATIONS:
        if any(value.kind is Kind.UNSEEN for value in call.given):
            ledger.held_out = True
        return tables.pair(call.name, call.arg(0, "x"), call.arg(1, "y"), call.target, call.place)
    if call.name in LINEAR_TESTS + OTHER_TESTS:
        if not _supervised(call.arg(1, "y"), call.target):
            return Value()
        table = call.arg(0, "X").alike(column=None)
        return tables.ranking(call.name, table, call.place, correlation=call.name in LINEAR_TESTS)
    if call.matches(METRIC) and len(call.given) > 1:
        predictions = [value for value in call.given if value.kind in (Kind.SEEN, Kind.UNSEEN)]
        ledger.score((predictions or [Value()])[-1], f"`{call.name}`", call.place)
        return Value()
    return _construct(call)


def _split(call: Call) -> Value:
    at = call.place.location
    table = call.arg(0)
    if len(call.args) == 1:  # an encoded column of a whole table may never reach a model
        table = table.alike(lessons=frozenset(x for x in table.lessons if x.column is None))
    call.ledger.hold_out(table, "split", at, tuning=True)
    token = object()
    parts = [Side(token, at, test=False), Side(token, at, test=True)]
    return Value(items=[_side(value, side) for value in call.args for side in parts])


def _side(value: Value, side: Side) -> Value:
    # What was split is a table or the target, whatever key it was picked by.
    return value.narrowed(side, column=None if value.column == SOME_COLUMN else value.column)


def _construct(call: Call) -> Value | None:
    made = Value(name=call.name)
    if call.matches(PIPELINE):
        made.learns = collection(call.given).learns
    elif call.matches(r"\w+SearchCV"):
        call.ledger.validated |= {lesson.place for lesson in call.arg(0, "estimator").learns}
    elif call.name == "PermutationImportance":
        if "cv" not in call.named:
            made.fields["estimator"] = call.arg(0, "estimator")
    elif call.matches(f"{UNIVARIATE}|{SELECTOR}|{ENCODER}"):
        test = call.arg(0, "score_func").name.rpartition(".")[2]
        linear = call.matches(UNIVARIATE) and test in (*LINEAR_TESTS, "absent")
        if call.arg(1, "k", "percentile").constant == ("all" if "KBest" in call.name else 100):
            made.constant = "linear" if linear else None  # it keeps every column, and only ranks
            return made
        made.learns = frozenset({Lesson(f"`{call.name}`", (), call.place, linear)})
        if call.arg(2, "prefit").constant is True and (rows := call.arg(0, "estimator").fitted):
            made.fitted = rows
            made.lessons = frozenset(lesson._replace(rows=rows) for lesson in made.learns)
    else:
        return None
    return made


def _estimator(call: Call) -> Value | None:
    model, table = call.receiver, call.arg(0, "X")
    if model is None:
        return None
    if call.name in ("fit", "fit_transform"):
        if model.name == "PermutationImportance":
            return _importance(call, model.fields.get("estimator", Value()), table)
        _fit(call, model, table)
        if call.name == "fit":
            return model
    if call.name in ("transform", "fit_transform") and model.kind is Kind.OTHER:
        return table.alike(lessons=table.lessons | (model.lessons if model.learns else frozenset()))
    if call.name in ("get_support", "get_feature_names_out") and model.learns:
        return Value(Kind.CHOICE, lessons=model.lessons)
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


def _fit(call: Call, model: Value, table: Value) -> None:
    ledger = call.ledger
    if not _supervised(call.arg(1, "y"), call.target):
        model.fitted, model.lessons = None, frozenset()
        return
    model.fitted = table.rows
    rows = table.rows if table.column == SOME_COLUMN else table.table
    learnt = {
        lesson.place: lesson._replace(rows=rows, place=call.place.after(lesson.place))
        for lesson in model.learns
    }
    model.lessons = frozenset(learnt.values())
    if model.name.endswith("SearchCV"):
        ledger.hold_out(table, "cross-validation", call.place.location, tuning=True)
    elif call.name == "fit" and re.fullmatch(PIPELINE, model.name):
        in_fold = any(isinstance(side.split, Value) for side in sides(table.rows))
        ledger.piped += [pair for pair in learnt.items() if pair[1].correlation and not in_fold]
    if call.name == "fit":
        ledger.train(table)


def _supervised(labels: Value, target: str) -> bool:
    """Not a scaler's fit, nor a model of one feature from the others."""
    return labels.name != "absent" and labels.column in (None, target)


def _importance(call: Call, model: Value, table: Value) -> Value:
    call.ledger.importances.append((model, within(table.rows, model.fitted), call.place))
    return Value()


def _plumbing(call: Call) -> Value | None:
    table, args = call.receiver, call.args
    if table is None:
        if not call.plumbing or not call.given:
            return None
        about = summary([v for v in call.given if v.kind is not Kind.NAMES])
        table, args = call.arg(0, "data"), args[1:]
        if call.name in ("concat", "concatenate", "hstack", "column_stack") and not about:
            beside = "stack" in call.name or call.arg(1, "axis").constant in (1, "columns")
            parts = table.items or []
            if beside and parts:
                return parts[0].alike(lessons=lessons_of(parts), column=None)
            return Value()
        if about and (table.kind in (Kind.NAMES, about.kind) or call.name in ("zip", "dict")):
            table = about
        if table.kind is Kind.NAMES and call.name not in (*PASSES_ON, "array", "setdiff1d"):
            return None  # such as `pd.read_csv("data.csv")`
    return tables.method(call.name, table, args, call.named, call.target, call.place)


def _unknown(call: Call) -> Value:
    """Code out of sight may score what it is given."""
    if not call.plumbing:
        fitted = [value.fitted for value in filter(None, [call.receiver, *call.given])]
        for value in call.given:
            tests = any(side.test for side in sides(value.rows)) and any(fitted)
            if value.kind is Kind.UNSEEN or tests:
                call.ledger.score(value.alike(kind=Kind.UNSEEN), "", call.place)
    return Value()
