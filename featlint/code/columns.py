"""Follows taints as columns are picked, dropped and assigned."""

import re
from fnmatch import fnmatchcase

from featlint.code.rows import fresh
from featlint.code.taints import OF_ROWS, OWN_TARGET, SOME_COLUMN, Taint, Taints, caused
from featlint.code.trace import Trace
from featlint.code.values import Kind, Trait, Value, listing

# `data["test"]` is more likely one of several tables than a column.
PART = re.compile(r"(?:^|_)(?:train(?:ing)?|test|val(?:id(?:ation)?)?|holdout|dev)(?:_|$)", re.I)
# The time of the row itself, and not a date of birth or of signing up.
DATE = re.compile(
    r"((order|sales?|invoice|trans(action)?|trade|pickup|event)[_ .]?)?"
    r"(date|date[_ ]?time|time[_ ]?stamp|day|ds|dt|dteday)",
    re.I,
)
MADE_UP = "made up"  # the source of a table that the code spells out, often from its target


def is_date(name: str | None, trace: Trace) -> bool:
    return name is not None and (name == trace.settings.time or bool(DATE.fullmatch(name)))


def header(table: Value) -> Value:
    """`table.columns`, of which only the tainted ones are known."""
    names = listing((t.column for t in table.taints if t.column), complete=False)
    if chosen := caused(table.anonymous().taints, "selection"):
        return Value(Kind.CHOICE, taints=chosen)
    return names


def one(table: Value, name: str, trace: Trace) -> Value:
    if table.column not in (None, name, SOME_COLUMN):  # so that was no column, but a table
        table = table.narrowed(table.column)
    if name != trace.target and PART.search(name) and not table.taints:
        return table.narrowed(name)
    found = some(table, listing({name}))
    found.column = name
    if name == trace.target:
        if not caused(found.taints, "label") and table.rows[0] != MADE_UP:
            found.taints |= {trace.taint("label", "", table.rows[:1], name)}
        found.gives = frozenset(map(of_target, found.gives))
    return found


def of_target(statistic: Taint) -> Taint:
    """A statistic by group turns out to be the target's."""
    if "by group" not in statistic.what:
        return statistic
    return statistic.but(cause="selection", what="the target's mean by group")


def some(table: Value, key: Value) -> Value:
    """`table[names]`."""
    if key.kind is Kind.CHOICE:
        return table.anonymous().tainted(key.taints)

    def stays(taint: Taint) -> bool:
        if taint.column is None:
            return taint.cause != "selection" or not key.complete
        return _among(taint.column, key.names) or not (key.complete or taint.needs_column)

    return table.keeping(stays)


def listed(table: Value, key: Value, trace: Trace) -> Value:
    """Notes whether the code spells out several of its columns."""
    several = key.complete and len(key.names - {trace.target}) > 1
    return table.having(Trait.LISTED) if several and Trait.LOOPED not in key.traits else table


def drop(table: Value, key: Value, trace: Trace) -> Value:
    if key.kind is Kind.CHOICE:
        return table.anonymous().tainted(key.taints)
    # Whatever a join brought from the future may be among them, under a name that was not seen.
    unsure = any(name != trace.target and not is_date(name, trace) for name in key.names)

    def stays(taint: Taint) -> bool:
        if taint.column == SOME_COLUMN and taint.cause == "future" and unsure:
            return False
        return not (taint.column and _among(taint.column, key.names))

    return (table if key.complete else table.anonymous()).keeping(stays)


def assigned(table: Value, key: Value, value: Value, trace: Trace, *, whole: bool = True) -> Value:
    """After `table[key] = value`. Unless `whole`, only some of the rows are set."""
    new = applied(value, table) if value.kind is Kind.OTHER else frozenset()
    of_rows = caused(new, *OF_ROWS) if not caused(table.taints, *OF_ROWS) else frozenset()
    new -= caused(new, *OF_ROWS)
    if key.kind is not Kind.NAMES or not key.complete or len(key.names) > 1:
        names = key.names if key.complete else {SOME_COLUMN}
        spread = {taint.but(column=n) for taint in new if taint.column is None for n in names}
        if key.complete and whole:
            table = drop(table, key, trace)
        elif whole:
            table = table.keeping(lambda taint: taint.cause not in ("target", "future"))
        kept = {t for t in new if t.column and (t.column in key.names or not t.needs_column)}
        encoded = caused(new, "selection") if value.column == SOME_COLUMN else frozenset()
        return table.tainted(spread | kept | of_rows | {t.but(column=SOME_COLUMN) for t in encoded})
    (name,) = key.names
    if name == trace.target:
        old = caused(new if whole else table.taints, *OWN_TARGET)
        version = next(iter(caused(old, "label")), None) or trace.taint("label", "", fresh())
        new = frozenset([] if table.rows[0] == MADE_UP else [version])
    else:
        new = frozenset(_as_feature(taint, trace) for taint in new)
    if whole:
        table = table.keeping(lambda taint: taint.column != name)
    return table.tainted(of_rows.union(taint.but(column=name) for taint in new))


def applied(value: Value, table: Value) -> Taints:
    """What a table gains from a value. A table of statistics gains nothing from its own."""
    return value.taints if table.gives else value.taints | value.gives


def _as_feature(taint: Taint, trace: Trace) -> Taint:
    if taint.cause != "label":
        return taint
    return taint.but(cause="target", what=taint.what or "its own row's target", place=trace.place)


def _among(column: str, names: frozenset[str]) -> bool:
    if column in names:
        return True
    if column == SOME_COLUMN or SOME_COLUMN not in column:
        return any(_fits(column, name) for name in names if SOME_COLUMN in name)
    return any(_fits(name, column) for name in names)


def _fits(name: str, template: str) -> bool:
    """Whether `lag_7` could come from `f"lag_{days}"`."""
    pattern = template.replace("[", "[[]").replace(SOME_COLUMN, "*")
    return template != SOME_COLUMN and fnmatchcase(name, pattern)
