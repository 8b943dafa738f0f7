"""What `table[...]` and `table.name` give, and what assigning to them does."""

import ast
import re
from typing import Protocol

from featlint.code import columns, estimators, fitting, rankings, series, tables
from featlint.code.rows import Mask, Slice
from featlint.code.taints import OWN_TARGET, SOME_COLUMN, caused
from featlint.code.trace import Trace
from featlint.code.values import TARGET_VARIABLE, Kind, Trait, Value, as_names, listing, text

VIEWS = ("values", "loc", "iloc", "at", "iat", "T", "dt", "str", "cat")
TABLES = (Kind.OTHER, Kind.PREDICTIONS, Kind.GROUPS, Kind.WINDOW)
COLUMN_VARIABLE = re.compile(r"col|feat|var|predictor|field|attr", re.I)
BY_TARGET = "a condition on its own row's target"


class Context(Protocol):
    trace: Trace

    def value(self, node: ast.AST | None) -> Value: ...


def attribute(value: Value, name: str, trace: Trace) -> Value:
    if known := value.fields.get(name):
        return known
    if value.imported:
        return Value(name=f"{value.name}.{name}", imported=True)
    if name in VIEWS:
        return value
    if known := fitting.attribute(value, name, trace):
        return known
    if name in ("shape", "size"):
        return Value()
    if value.kind not in TABLES:
        labels = value.kind is Kind.MATRIX and name in ("columns", "index")
        return Value(Kind.NAMES) if labels else rankings.pick(value, text(name), trace)
    if name == "columns":
        return columns.header(value)
    if name in series.CALENDAR and columns.is_date(value.column, trace):
        return series.mark(value, f"the {name} of `{value.column}`", trace)
    if name == "index":
        return Value(column=name) if not value.gives else Value(gives=value.gives)
    if value.column and value.taints:  # such as `dates.dt.hour`
        return value.alike()
    # The parts of one of scikit-learn's data sets.
    if name in ("data", "frame") and name != trace.target:
        return value.anonymous()
    found = _column(value, name, trace)
    found.name = f"{value.name}.{name}"
    if TARGET_VARIABLE.fullmatch(name):
        found.column = trace.target
    return found


def subscript(at: Context, node: ast.Subscript) -> Value:
    table = at.value(node.value)
    if table.kind not in TABLES:
        for index in node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]:
            table = _about(at, table, index)
        return table
    if table.name == "numpy.c_":
        return tables.concat(at.value(node.slice).items or [Value()], beside=True)
    if isinstance(node.slice, ast.Tuple) and len(node.slice.elts) >= 2:
        rows, which = node.slice.elts[:2]
        table = _rows(at, table, rows)
        if isinstance(which, ast.Slice):
            return table.anonymous()
        key = _key(at, which)
        if key.kind in (Kind.NAMES, Kind.CHOICE):
            return _columns(table, key, at.trace)
        return table.anonymous().alike(column=SOME_COLUMN if Trait.LOOPED in key.traits else None)
    if isinstance(node.slice, ast.Slice) or getattr(node.value, "attr", "") in ("loc", "iloc"):
        return _rows(at, table, node.slice)
    key = _key(at, node.slice)
    if isinstance(key.constant, str) and key.constant in table.fields:
        return table.fields[key.constant]
    if table.items and type(key.constant) is int and abs(key.constant) < len(table.items):
        return table.items[key.constant]
    if key.kind in (Kind.NAMES, Kind.CHOICE, Kind.RANKING):
        return _columns(table, key, at.trace)
    if key.kind is Kind.FOLDS or Trait.CONDITION in key.traits or table.column:
        return _narrowed(at, table, node.slice, key)
    found = table.anonymous().narrowed(key)  # some rows, or some columns
    return found.alike(column=SOME_COLUMN) if Trait.LOOPED in key.traits else found


def store(at: Context, node: ast.Subscript, value: Value) -> Value | None:
    """`table[...] = value`. The answer is the table, if it is a dict or a list to be added to."""
    table, trace, index, whole = at.value(node.value), at.trace, node.slice, True
    if isinstance(index, ast.Tuple) and len(index.elts) == 2:
        rows, index = index.elts
        whole = isinstance(rows, ast.Slice) and not (rows.lower or rows.upper)
        if not whole and value.kind in (Kind.OTHER, Kind.NAMES):
            by = caused(at.value(rows).taints, *OWN_TARGET)
            value = value.alike(kind=Kind.OTHER).tainted(t.but(what=BY_TARGET) for t in by)
    key = _key(at, index)
    name = key.constant if isinstance(key.constant, str) else None
    mapping = Trait.MAPPING in table.traits
    if name and (mapping or name in table.fields or value.fit):
        table.fields[name] = value
    if value.kind in (Kind.RANKING, Kind.CHOICE, Kind.SCORE, Kind.SCORES):
        return table
    if value.kind is Kind.PREDICTIONS and key.kind is Kind.FOLDS:
        table.become(value)
    elif mapping:
        estimators.mapping(table)
    elif table.kind is Kind.OTHER:
        table.items = None
        if table.column:  # some cells of one column
            key, whole = text(table.column), False
        table.become(columns.assigned(table, key, value, trace, whole=whole))
    return None


def _key(at: Context, node: ast.expr) -> Value:
    key = as_names(at.value(node), at.trace.target)
    name = getattr(node, "id", "") or getattr(node, "attr", "")
    unknown = key.kind is Kind.OTHER and key.constant is None and Trait.CONDITION not in key.traits
    if unknown and (isinstance(node, ast.List) or COLUMN_VARIABLE.search(name)):
        return listing(key.names, complete=False)
    return key


def _column(table: Value, name: str, trace: Trace) -> Value:
    found = columns.one(table, name, trace)
    found.names = table.names if table.kind is Kind.GROUPS else found.names
    return found


def _columns(table: Value, key: Value, trace: Trace) -> Value:
    if key.complete and len(key.names) == 1:
        (name,) = key.names
        if key.constant or name == trace.target or table.kind is not Kind.OTHER:
            found = _column(table, name, trace)
            found.name = name  # as in `settings["target"]`
            return found
    found = columns.listed(columns.some(table, key), key, trace)
    found.column = SOME_COLUMN if Trait.LOOPED in key.traits else table.column
    found.names = table.names if table.kind is Kind.GROUPS else found.names
    return found


def _rows(at: Context, table: Value, node: ast.expr) -> Value:
    if not isinstance(node, ast.Slice):
        return _narrowed(at, table, node, at.value(node))
    if not (node.lower or node.upper or node.step):
        return table.alike()
    lower, upper = (_bound(at, each) for each in (node.lower, node.upper))
    pairs = ((node.lower, node.upper), (node.upper, node.lower))
    slides = any(_offset(a, b) for a, b in pairs)
    return table.narrowed(Slice((lower, upper), slides) if not node.step else object())


def _bound(at: Context, node: ast.expr | None) -> object:
    value = at.value(node)
    return _identity(at, node) if node and value.constant is None else value.constant


def _identity(at: Context, node: ast.expr) -> object:
    """It is equal for two copies of an expression, as long as its names keep their values."""
    parts: list[object] = []
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute) and isinstance(part.value, ast.Name):
            parts.append(at.value(part.value).fields.get(part.attr))
        leaf = getattr(part, "attr", None) or (isinstance(part, ast.Constant) and part.value)
        parts.append(at.value(part) if isinstance(part, ast.Name) else (type(part), leaf))
    return tuple(parts)


def _offset(moved: ast.expr | None, start: ast.expr | None) -> bool:
    return (
        isinstance(moved, ast.BinOp)
        and isinstance(start, ast.Name)
        and getattr(moved.left, "id", None) == start.id
    )


def _narrowed(at: Context, table: Value, node: ast.expr, key: Value) -> Value:
    if key.kind is Kind.FOLDS and len(key.rows) > 1:
        return table.narrowed(key.rows[-1])
    return table.narrowed(Mask(_identity(at, node)) if Trait.CONDITION in key.traits else key)


def _about(at: Context, table: Value, node: ast.expr) -> Value:
    """An item of a ranking, of a list of names or of scores."""
    if isinstance(node, ast.Slice):
        # `[:k]` and `[-k:]` take a few. `[1:]` and `[:-1]` only leave the target out.
        upper = node.upper and at.value(node.upper).constant != -1
        few = upper or (not node.upper and isinstance(node.lower, ast.UnaryOp))
        return (
            rankings.cut(table, at.trace) if few and table.kind is Kind.RANKING else table.alike()
        )
    key = at.value(node)
    if isinstance(key.constant, str) and key.constant in table.fields:
        return table.fields[key.constant]
    if table.items and type(key.constant) is int and abs(key.constant) < len(table.items):
        return table.items[key.constant]
    if table.kind is Kind.SCORES and Trait.SORTED in table.traits and key.constant in (0, -1):
        at.trace.pick(table)
    return rankings.pick(table, key, at.trace)


def store_column(table: Value, name: str, value: Value, trace: Trace) -> None:
    table.become(columns.assigned(table, text(name), value, trace))
