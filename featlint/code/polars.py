"""Expressions of polars, which meet their table only in `with_columns`."""

from featlint.code import columns
from featlint.code.call import Call
from featlint.code.taints import Taints, caused
from featlint.code.values import Value, as_names, text

METHODS = ("alias", "over", "with_columns")
NO_TABLE = (object(),)


def column(call: Call) -> Value:
    """`pl.col(name)`."""
    name = as_names(call.arg(0), call.trace.target).constant
    table = Value(rows=NO_TABLE)
    return columns.one(table, name, call.trace) if isinstance(name, str) else table


def method(call: Call, value: Value) -> Value:
    if call.name == "over":
        return value.alike()
    if call.name == "alias":
        new = call.arg(0)
        return value.alike(column=next(iter(new.names), None) if new.complete else None)
    given = [each for argument in call.args for each in argument.items or [argument]]
    table = value.alike()
    for name, made in (*((each.column, each) for each in given), *call.named.items()):
        bound = made.alike(taints=_bound(made.taints, value), gives=_bound(made.gives, value))
        table = columns.assigned(table, text(name) if name else Value(), bound, call.trace)
    return table


def _bound(taints: Taints, table: Value) -> Taints:
    target = next((taint.rows for taint in caused(table.taints, "label")), NO_TABLE)
    return frozenset(t.but(rows=target if t.cause == "label" else table.rows) for t in taints)
