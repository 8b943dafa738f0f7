"""Shifts, windows and fills: what marks a time series, and what reads its future."""

import re

from featlint.code import columns
from featlint.code.call import Call
from featlint.code.taints import OWN_TARGET, SOME_COLUMN, Cause, caused
from featlint.code.trace import Trace
from featlint.code.values import Kind, Trait, Value

WINDOWS = ("rolling", "expanding", "ewm")
RUNNING = ("cumsum", "cumprod", "cummax", "cummin")
# Hours and weekdays come round again within any sample; these follow a trend or a season.
CALENDAR = ("year", "quarter", "month", "week", "weekofyear", "dayofyear", "day_of_year")
KNOWN_IN_ADVANCE = re.compile(r"holiday|promo|calendar|week|event|plan|schedul|forecast", re.I)
UNSHIFTED = "a window or difference that includes its own row's target"


def mark(table: Value, what: str, trace: Trace) -> Value:
    if caused(table.taints, "series"):
        return table.alike()
    return table.tainted({trace.taint("series", what, table.rows)})


def method(call: Call, table: Value) -> Value | None:
    name, trace = call.name, call.trace
    how = call.arg(None, "method", "strategy").constant
    if name in ("bfill", "backfill", "backward_fill") or how in ("bfill", "backfill", "backward"):
        return _ahead(table, "backfill", "a back-fill", trace)
    if name == "interpolate" and how not in ("pad", "ffill"):
        return _ahead(table, "backfill", "`interpolate`", trace)
    if name in ("merge_asof", "join_asof"):
        direction = call.arg(None, "direction", "strategy").constant
        if direction in ("forward", "nearest"):
            return _ahead(table, "future", f"a join with the direction `{direction}`", trace)
        return table.alike()
    if name in RUNNING:
        return _unshifted(table)
    if name == "resample" and call.arg(0, "rule").kind is Kind.NAMES:
        return mark(Value(), "`resample`", trace)
    if name in ("shift", "diff", "pct_change") and call.receiver and not call.across:
        return _shift(call, mark(table, f"`{name}`", trace))
    if name.partition("_")[0] in WINDOWS:
        table = mark(table, f"`{name}`", trace)
        if call.flag("center"):
            table = _ahead(table.without(*OWN_TARGET), "future", "a centred window", trace)
        elif not call.default_or("closed", "right") and not call.default_or("closed", "both"):
            table = table.without(*OWN_TARGET)
        return _unshifted(table).alike(kind=Kind.WINDOW if name in WINDOWS else Kind.OTHER)
    return None


def ordered(call: Call, table: Value) -> Value:
    """After `sort_values`, `sort_index` or `set_index`."""
    table, trace = table.alike(), call.trace
    if call.name != "set_index":
        table = table.without("descending")
        if not call.default_or("ascending", True):
            table = table.tainted({trace.taint("descending", "", table.rows)})
    by = call.arg(0, "by", "keys")
    if dates := sorted(name for name in by.names if columns.is_date(name, trace)):
        table = mark(table, f"the order by `{dates[0]}`", trace)
    return columns.drop(table, by, trace) if call.name == "set_index" else table


def _shift(call: Call, table: Value) -> Value:
    periods = call.arg(0, "periods", "n")
    if Trait.NEGATIVE in periods.traits:
        table = table.without(*OWN_TARGET)
        if KNOWN_IN_ADVANCE.search(table.column or ""):
            return table
        return _ahead(table, "future", f"a negative `{call.name}`", call.trace)
    if call.name != "shift" or periods.constant == 0:
        return _unshifted(table)
    return table.without(*OWN_TARGET, "future")


def _unshifted(table: Value) -> Value:
    labels = caused(table.taints, "label")
    return table.without("label").tainted(taint.but(what=UNSHIFTED) for taint in labels)


def _ahead(table: Value, cause: Cause, what: str, trace: Trace) -> Value:
    if caused(table.taints, "descending"):
        return table.alike()
    column = table.column or (None if cause == "backfill" else SOME_COLUMN)
    return table.tainted({trace.taint(cause, what, table.rows, column)})
