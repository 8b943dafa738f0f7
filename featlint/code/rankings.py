"""Rankings of columns, and cuts on them."""

from typing import Literal

from featlint.code.call import Call
from featlint.code.rows import Rows
from featlint.code.trace import Trace
from featlint.code.values import Kind, Value, as_names, listing, summary

TOP_FEW = frozenset({"nlargest", "nsmallest", "head", "tail", "argpartition", "most_common"})
NO_NAMES = frozenset(
    """mean median quantile percentile std sum len max min count plot bar barh format join
    to_string""".split()  # noqa: SIM905
)
SAME_NAMES = ("tolist", "to_list", "list", "tuple", "set", "sorted", "copy", "array", "unique")
# A cut this high removes the target itself or a leak; it does not judge weak signal.
NEAR_ONE = 0.9


def ranking(
    name: str, rows: Rows, trace: Trace, by: Literal["correlation", "impurity", None]
) -> Value:
    taint = trace.taint("selection", f"a cut on `{name}`", rows).but(ranks_by=by)
    return Value(Kind.RANKING, taints=frozenset({taint}))


def pair(name: str, first: Value, second: Value, trace: Trace) -> Value:
    """A correlation of two things, which ranks the one if the other is the target."""
    if (first.column == trace.target) == (second.column == trace.target):
        return Value()
    feature = second if first.column == trace.target else first
    if feature.kind is not Kind.OTHER:  # predictions, and so a score
        return Value()
    return ranking(name, feature.rows, trace, "correlation")


def cut(ranked: Value, trace: Trace) -> Value:
    taints = frozenset(each.but(place=trace.place.after(each.place)) for each in ranked.taints)
    return Value(Kind.CHOICE, taints=taints)


def compare(left: Value, right: Value, trace: Trace) -> Value | None:
    """A ranking against a threshold is a cut. Against itself it only picks one of two twins."""
    for ranked, limit in ((left, right), (right, left)):
        if ranked.kind is Kind.RANKING and limit.kind is not Kind.RANKING:
            high = isinstance(limit.constant, int | float) and NEAR_ONE <= abs(limit.constant) <= 1
            return Value() if high else cut(ranked, trace)
    return None


def pick(table: Value, key: Value, trace: Trace) -> Value:
    """`table[key]`, for a value that is about columns."""
    if table.kind is Kind.MATRIX and _is_target(key, trace):
        return cut(table, trace).alike(kind=Kind.RANKING)
    in_order = key.kind is Kind.RANKING and table.kind is Kind.NAMES
    return key.alike() if in_order or key.kind is Kind.CHOICE else table.alike()


def less(names: Value, gone: Value, trace: Trace) -> Value:
    """A list of names without some of them."""
    gone = as_names(gone, trace.target)
    if gone.kind is Kind.CHOICE:
        return gone.alike()
    kept = names.names - gone.names if gone.complete else ()
    return listing(kept, complete=names.complete and gone.complete)


def method(call: Call, table: Value) -> Value:
    name, given, trace = call.name, call.given, call.trace
    if table.kind is Kind.NAMES:
        if name in SAME_NAMES:
            return listing(table.names, complete=table.complete)
        if name in ("drop", "difference", "setdiff1d") and given:
            return less(table, given[0], trace)
    by_target = table.kind is Kind.MATRIX and any(_is_target(value, trace) for value in given)
    if by_target and name in ("nlargest", "sort_values", "get"):
        table = table.alike(kind=Kind.RANKING)
    if table.kind is Kind.RANKING:
        if name in TOP_FEW:
            return cut(table, trace)
        if name in ("gt", "ge", "lt", "le") and given:
            return compare(table, given[0], trace) or Value()
    if name in NO_NAMES or (name == "to_dict" and table.kind is Kind.CHOICE):
        return Value()
    return summary([table, *given]) or Value()


def _is_target(key: Value, trace: Trace) -> bool:
    key = as_names(key, trace.target)
    return key.complete and key.names == {trace.target}
