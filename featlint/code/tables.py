"""What pandas, polars and numpy do to a table."""

from featlint.code import aggregates, columns, polars, rankings, scores, series, splits
from featlint.code.call import Call
from featlint.code.rows import Mask, sides, stacked
from featlint.code.taints import OF_ROWS, OWN_TARGET, SOME_COLUMN, Taints, caused
from featlint.code.trace import Trace
from featlint.code.values import Kind, Trait, Value, as_names, collection, taints_of, text

# Tidying that leaves the rows as they are, or drops the same few from training and test alike.
SAME_ROWS = frozenset(
    """abs add_constant apply applymap argmax array asarray as_matrix asmatrix astype cast
    convert_dtypes copy csr_matrix cut DataFrame deepcopy drop_duplicates dropna exp expand_dims
    expm1 ffill flatten float FloatTensor from_numpy get_dummies infer_objects list log log10 log1p
    log2 nan_to_num normalize pad_sequences ravel reindex reset_index reshape rint round Series
    sqrt square squeeze tensor to_categorical to_datetime DatetimeIndex to_frame to_numeric to_numpy
    to_pandas tocsr drop_nulls collect lazy toarray todense tolist""".split()  # noqa: SIM905
)
SOME_ROWS = frozenset({"head", "tail", "take"})
MIXES = frozenset("add clip div divide fill_null fillna map mask mul replace sub subtract".split())  # noqa: SIM905
FITS = frozenset(
    """boxcox maxabs_scale minmax_scale power_transform qcut quantile_transform robust_scale scale
    winsorize zscore""".split()  # noqa: SIM905
)
BESIDE = frozenset({"hstack", "column_stack"})
JOINS = BESIDE | {"concat", "concatenate", "vstack"}
FUNCTIONS = SAME_ROWS | FITS | JOINS  # also recognised as functions of other libraries


def method(call: Call, table: Value) -> Value | None:
    """`table.name(...)` or `np.name(table, ...)`; None if the reader does not know it."""
    if table.kind is Kind.GROUPS:
        return aggregates.grouped(call, table)
    if table.kind is Kind.WINDOW:
        return Value() if call.name == "count" else table.alike(kind=Kind.OTHER)
    if table.kind in (Kind.SCORE, Kind.SCORES):
        return scores.method(call, table)
    if call.name in JOINS and table.items and table.kind is Kind.OTHER:
        return concat(table.items, beside=call.name in BESIDE or _sideways(call, 0))
    if call.name in JOINS and table.kind is Kind.OTHER:  # a list that was filled in a loop
        return table.anonymous() if _sideways(call, 0) else table.alike()
    if table.kind not in (Kind.OTHER, Kind.PREDICTIONS):
        return rankings.method(call, table)
    # Given one side of a split, it is some other object's method that happens to share the name.
    if call.args and len(sides(call.args[0].rows)) > len(sides(table.rows)):
        return None
    return _columns(call, table) or _rows(call, table) or _cells(call, table)


def concat(parts: list[Value], *, beside: bool) -> Value:
    taints = taints_of(parts)
    if beside:
        # What is in every column of one part is only in some of the whole.
        narrow = {
            t for t in taints if t.column is None and t.cause in ("preprocessing", "backfill")
        }
        rows = max((part.rows for part in parts), key=lambda rows: len(sides(rows)))
        return Value(rows=rows, taints=taints - narrow | _somewhere(frozenset(narrow)))
    rows, copies = stacked([part.rows for part in parts]), caused(taints, "oversampling")
    return Value(rows=rows, taints=taints - copies | {each.but(rows=rows) for each in copies})


def from_columns(given: dict[str, Value], trace: Trace) -> Value:
    """`DataFrame({...})`. It has the rows of the table that its columns come from, if any."""
    rows = next((each.rows for each in given.values() if each.taints), (columns.MADE_UP, object()))
    table = Value(rows=rows, fields={name: each for name, each in given.items() if each.fit})
    for name, value in given.items():
        table.become(columns.assigned(table, text(name), value, trace))
    return table


def _columns(call: Call, table: Value) -> Value | None:
    name, trace = call.name, call.trace
    if name in ("corr", "corrwith"):
        other = call.find(0, "other")
        if other is None or other.kind is Kind.NAMES:
            return rankings.ranking(name, table.rows, trace, "correlation").alike(kind=Kind.MATRIX)
        return rankings.pair(name, table, other, trace)
    if name in ("groupby", "group_by"):
        return aggregates.group(call, table)
    if name in ("pop", "drop", "delete", "select", "filter", "reindex"):
        key = as_names(call.arg(0, "columns", "labels", "items"), trace.target)
        if name == "pop":
            named = isinstance(key.constant, str)
            found = columns.one(table, key.constant, trace) if named else Value()
            table.become(columns.drop(table, key, trace))
            return found
        if len(call.args) > 1 and all(each.kind is Kind.NAMES for each in call.args):
            key = key if _sideways(call, 1) else collection(call.args, trace.target)  # polars
        if key.kind not in (Kind.NAMES, Kind.CHOICE) and not _sideways(call, 1):
            return (table if name == "drop" else table.anonymous()).narrowed(Mask(key))
        if name in ("drop", "delete"):
            dropped = columns.listed(columns.drop(table, key, trace), key, trace)
            if Trait.LISTED in dropped.traits:  # it may only tidy up, so it is no proof of a leak
                trace.use(trace.copied_by_hand(table))
            return dropped.alike()
        return columns.some(table, key)
    if name == "assign":
        for column, value in call.named.items():
            made = value.function([table], {}) if value.function else value
            table = columns.assigned(table, text(column), made, trace)
        return table.alike()
    if name == "select_dtypes":  # the target's type is not known
        return table.without(*OWN_TARGET)
    if name == "rename":
        old = call.arg(0, "columns", "mapper").fields
        return table.keeping(lambda t: not t.needs_column or (old and t.column not in old))
    if name == "dropna" and call.across:
        return table.anonymous()
    if name in polars.METHODS:
        return polars.method(call, table)
    if name == "DataFrame" and (names := call.find(2, "columns")):
        return table.anonymous().tainted(columns.some(table, names).taints)
    return None


def _rows(call: Call, table: Value) -> Value | None:
    name = call.name
    if name == "sample":
        return splits.sample(call, table)
    if name in SOME_ROWS:
        return table.narrowed(object())
    if name == "query":
        return table.narrowed(Mask(call.arg(0).constant or object()))
    if name in ("sort_values", "sort_index", "set_index"):
        return series.ordered(call, table)
    if name in ("merge", "join"):
        other = call.arg(0, "right", "other")
        means = _somewhere(columns.applied(other, table) - other.taints)
        joined = {t for t in other.taints if t.column and t.cause != "label"}
        inner = name == "merge" and call.arg(None, "how").constant != "left" and not means
        table = table.tainted(means | joined)
        return table.narrowed(Mask(other)) if inner else table
    if name == "append" and call.args:
        return concat([table, call.args[0]], beside=False)
    return series.method(call, table)


def _cells(call: Call, table: Value) -> Value | None:
    name, trace = call.name, call.trace
    if name in aggregates.STATISTICS and table.kind is Kind.OTHER:
        return aggregates.statistic(call, table)
    if name in FITS and not call.across:
        fitted = table.tainted({trace.taint("preprocessing", f"`{name}`", table.rows)})
        if name == "boxcox":  # it returns its exponent too, unless it is given one
            return table.alike() if call.given else Value(items=[fitted, Value()])
        return fitted
    if name in ("isna", "isnull", "notna", "notnull"):
        return table.without(*OWN_TARGET).having(Trait.CONDITION)
    if name in ("isin", "between", "duplicated", "any", "all", "eq", "ne", "gt", "lt", "ge", "le"):
        return table.alike().having(Trait.CONDITION)
    if name in MIXES or name == "where":
        data = [value for value in call.given if value.kind is Kind.OTHER]
        more = frozenset().union(*(columns.applied(value, table) for value in data))
        by_column = call.args[0].fields if name == "fillna" and call.args else {}
        if by_column:
            more = frozenset(t.but(column=n) for n, v in by_column.items() for t in v.gives)
        elif table.column:
            more = frozenset(t if t.cause in OF_ROWS else t.but(column=table.column) for t in more)
        else:
            more = frozenset(taint for taint in more if taint.cause not in OWN_TARGET)
        return table.tainted(more)
    if name in SAME_ROWS or name in FITS or (table.gives and not table.fit):
        return table.alike()
    return None


def _sideways(call: Call, position: int) -> bool:
    return "columns" in call.named or call.arg(position, "axis").constant in (1, "columns")


def _somewhere(taints: Taints) -> Taints:
    return frozenset(taint.but(column=SOME_COLUMN) for taint in taints)
