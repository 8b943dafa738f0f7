"""Statistics of a table's rows, alone or by group."""

from featlint.code import columns, series
from featlint.code.call import Call
from featlint.code.rows import Mask
from featlint.code.taints import OF_ROWS, OWN_TARGET, SOME_COLUMN, caused
from featlint.code.trace import Trace
from featlint.code.values import Kind, Value, as_names, last

AVERAGES = frozenset({"mean", "median", "nanmean", "nanmedian", "average"})
EXTREMES = frozenset({"min", "max", "amin", "amax", "nanmin", "nanmax"})
STATISTICS = AVERAGES | EXTREMES | {
    *("mode", "std", "nanstd", "var", "quantile", "percentile", "nanpercentile", "value_counts")
}  # fmt: skip
BY_CLASS = "a statistic for its own row's value of the target"


def statistic(call: Call, table: Value) -> Value:
    positional = call.args and call.name in AVERAGES | EXTREMES | {"std", "var"}
    if call.across or (positional and (call.args[0].constant or call.package == "builtins")):
        return table.alike(column=None)
    if table.gives or table.column == call.trace.target:  # one number tells little of a target
        return Value(gives=table.gives)
    taint = call.trace.taint("preprocessing", f"`{call.name}`", table.rows)
    return Value(gives=frozenset({taint}))


def group(call: Call, table: Value) -> Value:
    by = as_names(call.arg(0, "by"), call.trace.target)
    return table.alike(kind=Kind.GROUPS, names=by.names)


def grouped(call: Call, groups: Value) -> Value:
    trace, table = call.trace, groups.alike(kind=Kind.OTHER)
    if call.name in ("ffill", "fillna") and not call.named:
        return table
    if call.name == "filter":
        return table.narrowed(Mask(object()))
    if found := series.method(call, table):
        return found
    asked = {call.name, *(last(value.name) for value in call.given)}
    asked = asked.union(*(value.names for value in call.given))
    asked = asked.union(*(each.names for value in call.given for each in value.fields.values()))
    if not asked & STATISTICS:
        return Value()
    if call.name == "transform":
        return table.alike(taints=caused(table.taints, *OF_ROWS) | by_group(groups, trace).gives)
    if trace.target in asked or any(trace.target in value.fields for value in call.given):
        groups = groups.alike(column=trace.target, names=groups.names)
    return by_group(groups, trace)


def by_group(groups: Value, trace: Trace) -> Value:
    taint = trace.taint("preprocessing", "a statistic by group", groups.rows)
    if trace.target in groups.names:
        version = next((t.rows for t in caused(groups.taints, "label")), groups.rows[:1])
        taint = trace.taint("target", BY_CLASS, version, SOME_COLUMN)
    elif groups.column == trace.target or (groups.column and caused(groups.taints, *OWN_TARGET)):
        taint = columns.of_target(taint)
    return Value(gives=frozenset({taint}))
