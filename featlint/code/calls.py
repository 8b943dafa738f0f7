"""Finds what a call into a library means."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import PurePath

from msgspec import structs

from featlint.code import (
    columns,
    estimators,
    fitting,
    loops,
    polars,
    rankings,
    scores,
    series,
    splits,
    tables,
)
from featlint.code.call import Call
from featlint.code.estimators import LINEAR_TESTS
from featlint.code.rows import fresh
from featlint.code.values import Kind, Value, summary

PLUMBING = ("numpy", "pandas", "polars", "copy", "json", "heapq", "builtins", "statsmodels")
SHOWS = ("matplotlib", "seaborn", "plotly", "logging", "IPython", "display")
VALIDATES = frozenset({"oob_score", "validation_split", *fitting.WATCHED})
ON_NAMES = (*rankings.SAME_NAMES, "abs", "zip", "dict", "enumerate", "setdiff1d", "dumps")
WHOLE_FILE = frozenset({"sep", "encoding", "index_col", "parse_dates", "header", "low_memory"})


def answer(call: Call) -> Value:
    if not VALIDATES.isdisjoint(call.named):
        call.trace.held_out = True
    if call.package in SHOWS:
        if any(v.kind is Kind.PREDICTIONS and not scores.seen(v, v.fit) for v in call.given):
            call.trace.held_out = True
        return Value()
    handler = _handler(call.name)
    found = handler(call) if handler else None
    if found is None and call.receiver:
        found = fitting.method(call, call.receiver)
    return found or _plumbing(call) or _unknown(call)


def _read(call: Call) -> Value:
    path, trace = call.arg(0, "filepath_or_buffer", "path").constant, call.trace
    whole = isinstance(path, str) and WHOLE_FILE.issuperset(call.named) and len(call.args) < 2
    if whole and (saved := trace.saved.get(PurePath(path).name)):
        return saved.alike()
    table = Value(rows=(path,) if whole else fresh())
    if "usecols" not in call.named and "columns" not in call.named:
        table.taints = frozenset({trace.taint("label", "", table.rows, trace.target)})
    index = call.arg(None, "index_col").constant
    if isinstance(index, str) and columns.is_date(index, trace):
        return series.mark(table, f"the index `{index}`", trace)
    return table


def _quotes(call: Call) -> Value | None:
    if call.package not in ("yfinance", "pandas_datareader", "quandl"):
        return None
    return series.mark(Value(), "the download of prices", call.trace)


def _save(call: Call) -> None:
    for value in call.given:
        if value.kind in (Kind.OTHER, Kind.CHOICE):
            call.trace.use(value.taints)


def _save_table(call: Call) -> None:
    # The top of a ranking, saved with its numbers, is a report and not a feature list.
    if call.receiver and call.receiver.kind is Kind.OTHER:
        call.trace.use(call.receiver.taints)
        call.trace.export(call.receiver)
        if isinstance(path := call.arg(0).constant, str):
            call.trace.saved[PurePath(path).name] = call.receiver.alike()


def _correlation(call: Call) -> Value:
    if any(v.kind is Kind.PREDICTIONS and not scores.seen(v, v.fit) for v in call.given):
        call.trace.held_out = True
    return rankings.pair(call.name, call.arg(0, "x"), call.arg(1, "y"), call.trace)


def _test(call: Call) -> Value:
    if not call.supervised:
        return Value()
    linear = call.name in LINEAR_TESTS
    rows = call.arg(0, "X").rows
    return rankings.ranking(call.name, rows, call.trace, "correlation" if linear else None)


def _select(call: Call) -> Value | None:
    """Functions of other libraries that choose columns. Those of mrmr return their names."""
    if call.package not in ("mrmr", "tsfresh"):
        return None
    table = call.arg(0, "X")
    chosen = frozenset({call.trace.taint("selection", f"`{call.name}`", table.rows)})
    return Value(Kind.CHOICE, taints=chosen) if call.package == "mrmr" else table.tainted(chosen)


def _optimize(call: Call) -> None:
    """Optuna, Hyperopt and their kin keep the trial that their objective scores best."""
    if objective := call.arg(0, "func", "fn", "f").function:
        call.trace.pick(objective([], {}))


def _boosting(call: Call) -> Value | None:
    if call.name == "cv":
        return splits.cross_validate(call)
    if call.package not in ("lightgbm", "xgboost", "catboost"):
        return None
    return fitting.train(call) if call.name == "train" else fitting.dataset(call)


def _construct(call: Call) -> Value | None:
    if call.name.endswith("CV") and "Search" not in call.name:
        call.trace.held_out = True
    if call.package in PLUMBING or call.name in tables.FUNCTIONS:
        return None
    scores.out_of_sight(call)
    return estimators.construct(call)


HANDLERS: dict[str, Callable[[Call], Value | None]] = {
    r"train_test_split": splits.train_test_split,
    r"cross_val\w+|(learning|validation)_curve|permutation_test_score": splits.cross_validate,
    r"\w*KFold|\w*ShuffleSplit": splits.splitter,
    r"resample|shuffle": lambda c: splits.resample(c) if c.package == "sklearn" else None,
    r"permutation_importance": lambda call: fitting.importance(
        call.trace, call.arg(0, "estimator"), call.arg(1, "X")
    ),
    r"pearsonr|spearmanr|kendalltau|pointbiserialr|corrcoef": _correlation,
    r"[fr]_regression|f_classif|chi2|mutual_info_(classif|regression)": _test,
    r"mrmr_(classif|regression)|select_features": _select,
    r"(?!silhouette|calinski|davies)\w+_(score|error|loss)|classification_report|confusion_matrix"
    r"|(roc|precision_recall)_curve|matthews_corrcoef|precision_recall_fscore_support": (
        lambda call: scores.metric(call) if len(call.given) > 1 else None
    ),
    r"read_(csv|parquet|excel|table|feather|json|sql\w*)": _read,
    r"download|history|DataReader|get_data_yahoo": _quotes,
    r"(to|write)_(csv|parquet|pickle|json|feather|excel)": _save_table,
    r"save(txt|z)?|(safe_)?dump|write_text|writelines": _save,
    r"optimize|fmin|gp_minimize|BayesianOptimization": _optimize,
    r"train|cv|Dataset|DMatrix|Pool": _boosting,
    r"enumerate|tqdm\w*": loops.wrapped,
    r"reduce": loops.reduced,
    r"col": lambda call: polars.column(call) if call.package == "polars" else None,
    r"random_split": splits.random_split,
    r"TensorDataset": lambda call: call.arg(0).alike(),
    r"OLS|Logit|Probit|GLM": fitting.regression,
    r"clone": lambda call: structs.replace(call.arg(0, "estimator"), fit=None),
    r"[A-Z]\w*|make_(pipeline|union|column_transformer)|early_stopping": _construct,
}
_NAMES = re.compile("|".join(f"(?P<_{at}>{each})" for at, each in enumerate(HANDLERS)))


@cache
def _handler(name: str) -> Callable[[Call], Value | None] | None:
    found = _NAMES.fullmatch(name)
    return list(HANDLERS.values())[int(str(found.lastgroup)[1:])] if found else None


def _plumbing(call: Call) -> Value | None:
    table = call.receiver
    if table and not table.imported:
        return tables.method(call, table)
    # `np.log(X)` and `preprocessing.scale(X)` are read as methods of X.
    if not call.given or not (call.package in PLUMBING or call.name in tables.FUNCTIONS):
        return None
    if call.name in ("print", "len", "range", "str", "isinstance"):
        return Value()
    table = call.arg(0, "data", "a", "X", "objs", "left")
    about = summary([value for value in call.given if value.kind is not Kind.NAMES])
    if about and (table.kind in (Kind.NAMES, about.kind) or call.name in ("zip", "dict")):
        table = table if table.kind is about.kind and len(call.args) == 1 else about
    elif call.name == "dict" and not call.args:
        return estimators.mapping(Value(fields=dict(call.named)))
    elif call.name == "DataFrame" and table.fields and table.kind is Kind.OTHER:
        return tables.from_columns(table.fields, call.trace)
    if table.kind is Kind.NAMES and call.name not in ON_NAMES:
        return None
    shifted = Call(call.name, None, call.args[1:], call.named, call.package, call.trace)
    return tables.method(shifted, table)


def _unknown(call: Call) -> Value:
    if call.package not in PLUMBING:
        scores.out_of_sight(call)
        if call.receiver is None:  # a helper that is not under `code` may drop columns in place
            for value in call.given:
                if value.taints and value.kind is Kind.OTHER and not value.column:
                    value.become(value.without("label"))
    return Value()
