"""What `table[...]` and `table.name` give."""

import ast
from typing import Protocol

from featlint.code import estimators, tables
from featlint.code.values import TARGET_VARIABLE, Kind, Place, Value

VIEWS = ("values", "loc", "iloc", "at", "iat", "T")


class Context(Protocol):
    target: str
    place: Place

    def value(self, node: ast.AST | None) -> Value: ...


def attribute(at: Context, value: Value, name: str) -> Value:
    if known := value.fields.get(name) or estimators.attribute(value, name, at.place):
        return known
    if name in VIEWS:
        return value
    if name == "columns" and value.kind is Kind.OTHER:
        chosen = value.plain().lessons
        return Value(Kind.CHOICE if chosen else Kind.NAMES, lessons=chosen)
    if name in ("columns", "index") and value.kind is Kind.MATRIX:
        return Value(Kind.NAMES)
    if name in ("shape", "size"):
        return Value()
    found = tables.pick(value, Value(Kind.NAMES, constant=name), at.target, at.place)
    if value.kind is Kind.OTHER:
        found.name, found.imported = f"{value.name}.{name}", value.imported
        # The parts of one of scikit-learn's data sets.
        if TARGET_VARIABLE.fullmatch(name):
            found.column = at.target
        elif name in ("data", "frame") and name != at.target:
            found.column = None
    return found


def subscript(at: Context, node: ast.Subscript) -> Value:
    table = at.value(node.value)
    if isinstance(node.slice, ast.Tuple) and len(node.slice.elts) == 2:
        rows, columns = node.slice.elts
        if table.kind is not Kind.OTHER:
            return _index(at, _index(at, table, rows), columns)
        table = _rows(at, table, rows)
        by_position = not any(isinstance(part, ast.Name) for part in ast.walk(columns))
        if isinstance(columns, ast.Slice) or (by_position and not at.value(columns).strings):
            return table.plain()
        return _index(at, table, columns)
    if table.kind is Kind.OTHER and getattr(node.value, "attr", "") in ("loc", "iloc"):
        return _rows(at, table, node.slice)
    return _index(at, table, node.slice)


def _rows(at: Context, table: Value, node: ast.expr) -> Value:
    if isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step):
        return table.alike()
    key = at.value(node)
    return table.narrowed(key.rows[-1] if key.kind is Kind.FOLDS else key)


def _index(at: Context, table: Value, node: ast.expr) -> Value:
    if isinstance(node, ast.Slice):
        if table.kind is Kind.OTHER:
            return _rows(at, table, node)
        few = table.kind is Kind.RANKING and _takes_few(at, node)
        return tables.cut(table, at.place) if few else table.alike()
    key = at.value(node)
    if isinstance(key.constant, str) and key.constant in table.fields:
        return table.fields[key.constant]
    if table.items and type(key.constant) is int and abs(key.constant) < len(table.items):
        return table.items[key.constant]
    found = tables.pick(table, key, at.target, at.place)
    if isinstance(key.constant, str) and table.kind is Kind.OTHER:
        found.name = key.constant  # as in `settings["target"]`
    return found


def _takes_few(at: Context, node: ast.Slice) -> bool:
    """`[:k]` and `[-k:]` do. `[1:]` and `[:-1]` only leave the target out."""
    if node.upper:
        return at.value(node.upper).constant != -1
    return isinstance(node.lower, ast.UnaryOp)
