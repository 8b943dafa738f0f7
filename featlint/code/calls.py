"""What a call into a library means: splits, scores, correlations and files."""

from featlint.code import estimators, tables
from featlint.code.call import Call
from featlint.code.estimators import LINEAR_TESTS
from featlint.code.values import SOME_COLUMN, Kind, Side, Value, lessons_of, sides, summary

OTHER_TESTS = ("chi2", "mutual_info_classif", "mutual_info_regression")
CORRELATIONS = ("pearsonr", "spearmanr", "kendalltau", "pointbiserialr", "corrcoef")
CROSS_VALIDATION = r"cross_val\w+|(learning|validation)_curve|permutation_test_score"
METRIC = (
    r"(?!silhouette|calinski|davies)\w+_(score|error|loss)"
    r"|classification_report|confusion_matrix|roc_curve|matthews_corrcoef"
)
VALIDATES = {"oob_score", "eval_set", "evals", "valid_sets", "validation_data", "validation_split"}
SAVES_TABLE = r"(to|write)_(csv|parquet|pickle|json|feather|excel)"
SAVES = r"save(txt|z)?|(safe_)?dump|write_text|writelines"
PASSES_ON = ("list", "set", "tuple", "sorted", "abs", "zip", "dict", "enumerate", "float", "round")


def answer(call: Call) -> Value:
    if VALIDATES & call.named.keys() or call.matches(r"cv|\w+CV"):
        call.ledger.held_out = True
    if call.matches(SAVES):
        for value in call.given:
            call.ledger.use(value)
    # The top of a ranking, saved with its numbers, is a report and not a feature list.
    elif call.matches(SAVES_TABLE) and call.receiver and call.receiver.kind is Kind.OTHER:
        call.ledger.use(call.receiver)
    return _function(call) or estimators.method(call) or _plumbing(call) or _unknown(call)


def _function(call: Call) -> Value | None:
    ledger, at = call.ledger, call.place.location
    if call.name == "train_test_split":
        return _split(call)
    if call.matches(CROSS_VALIDATION):
        ledger.held_out = True
        ledger.validate(call.arg(0, "estimator"))
        ledger.hold_out(call.arg(1, "X"), "cross-validation", at, tuning=False)
        return Value()
    if call.name == "permutation_importance":
        return estimators.importance(call, call.arg(0, "estimator"), call.arg(1, "X"))
    if call.name in CORRELATIONS:
        if any(value.kind is Kind.UNSEEN for value in call.given):
            ledger.held_out = True
        return tables.pair(call.name, call.arg(0, "x"), call.arg(1, "y"), call.target, call.place)
    if call.name in LINEAR_TESTS + OTHER_TESTS:
        if not call.supervised:
            return Value()
        table = call.arg(0, "X").alike(column=None)
        return tables.ranking(call.name, table, call.place, correlation=call.name in LINEAR_TESTS)
    if call.matches(METRIC) and len(call.given) > 1:
        predictions = [value for value in call.given if value.kind in (Kind.SEEN, Kind.UNSEEN)]
        ledger.score((predictions or [Value()])[-1], f"`{call.name}`", call.place)
        return Value()
    return estimators.construct(call)


def _split(call: Call) -> Value:
    at = call.place.location
    table = call.arg(0)
    if len(call.args) == 1:  # an encoded column of a whole table may never reach a model
        table = table.plain()
    call.ledger.hold_out(table, "split", at, tuning=True)
    token = object()
    parts = [Side(token, at, test=False), Side(token, at, test=True)]
    return Value(items=[_side(value, side) for value in call.args for side in parts])


def _side(value: Value, side: Side) -> Value:
    # What was split is a table or the target, whatever key it was picked by.
    return value.narrowed(side, column=None if value.column == SOME_COLUMN else value.column)


def _plumbing(call: Call) -> Value | None:
    table, args = call.receiver, call.args
    # `preprocessing.scale(X)` is a function of X, not a method of the module.
    of_module = table and table.imported and call.given and call.name in tables.SAME_ROWS
    if table is None or of_module:
        if not (call.plumbing or of_module) or not call.given:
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
        if table.kind is Kind.NAMES and call.name not in (
            *PASSES_ON,
            "array",
            "setdiff1d",
            "dumps",
        ):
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
