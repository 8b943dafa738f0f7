"""Follows a table into the function that `apply`, `transform`, `map` or `pipe` is given."""

from featlint.code import aggregates, columns
from featlint.code.call import Call
from featlint.code.rows import fresh
from featlint.code.taints import OF_ROWS, SOME_COLUMN, caused
from featlint.code.values import Kind, Value


def apply(call: Call, table: Value) -> Value | None:
    if call.name not in ("apply", "transform", "map", "pipe") or not call.args:
        return None
    function, trace = call.args[0].function, call.trace
    if function is None or table.kind not in (Kind.OTHER, Kind.GROUPS):
        return None
    if call.name == "pipe":
        return function([table, *call.args[1:]], call.named)
    each = table.alike(kind=Kind.OTHER)
    if table.kind is Kind.GROUPS:
        made = function([each], {})
        if made.rows == table.rows:
            new = caused(made.taints - table.taints, "preprocessing")
            by_group = aggregates.by_group(table, trace).gives if new else frozenset()
            return made.alike(taints=made.taints - new | by_group)
        return Value()
    if table.column or call.across:
        each.rows = fresh()  # a statistic of one cell or one row has seen no other
        made = function([each], {})
        taints = columns.applied(made, table) if made.kind is Kind.OTHER else frozenset()
        if table.column:
            return table.tainted(taints)
        # Unless one cell of the row came back, it is not known which were read.
        known = taints if made.column or made.rows != each.rows or taints != each.taints else ()
        return table.alike(taints=caused(table.taints, *OF_ROWS).union(known))
    each.column = SOME_COLUMN
    made = function([each], {})
    if made.kind is Kind.RANKING:
        return made
    return table.tainted(made.taints if made.kind is Kind.OTHER else ())
