"""Arithmetic, comparisons and logic."""

import ast

from featlint.code import aggregates, columns, rankings, scores
from featlint.code.taints import OWN_TARGET, SOME_COLUMN, caused
from featlint.code.trace import Trace
from featlint.code.values import (
    Kind,
    Trait,
    Value,
    as_names,
    collection,
    listing,
    summary,
    text,
)

ORDERINGS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
EXTREMES = {f"`{name}`" for name in aggregates.EXTREMES}


def combine(left: Value, operator: ast.operator, right: Value, trace: Trace) -> Value:
    subtracts = isinstance(operator, ast.Sub)
    if found := _scored(left, right, trace, differs=subtracts):
        return found
    if left.items and right.items and isinstance(operator, ast.Add):
        return collection(left.items + right.items, trace.target)
    if mixed := summary([left, right]):
        if mixed.kind is not Kind.NAMES:
            return mixed
        if subtracts:
            return rankings.less(left, right, trace)
        if isinstance(left.constant, str) or isinstance(right.constant, str):
            return joined([left, right] if isinstance(operator, ast.Add) else [Value()])
        left, right = as_names(left, trace.target), as_names(right, trace.target)
        adds = isinstance(operator, ast.Add | ast.BitOr)
        names = left.names | right.names if adds else ()
        return listing(names, complete=adds and left.complete and right.complete)
    if subtracts and all(caused(each.taints, *OWN_TARGET) for each in (left, right)):
        # As in `cumsum() - target`, the row's own target may cancel out.
        left, right = left.without(*OWN_TARGET), right.without(*OWN_TARGET)
    if subtracts and bool(left.gives) != bool(right.gives):  # `day - day.min()` only moves zero
        left, right = (
            v.alike(gives=frozenset(t for t in v.gives if t.what not in EXTREMES)) if v.gives else v
            for v in (left, right)
        )
    made = _mixed(left, right, clear=subtracts or isinstance(operator, ast.Div))
    made.traits = (left.traits | right.traits) & {Trait.LOOPED}
    return made.having(Trait.CONDITION) if isinstance(operator, ast.BitAnd | ast.BitOr) else made


def joined(parts: list[Value]) -> Value:
    """A string made of these, with a wildcard for each that is not known."""
    known = [isinstance(part.constant, str | int) for part in parts]
    name = "".join(str(p.constant) if k else SOME_COLUMN for p, k in zip(parts, known, strict=True))
    if all(known):
        return text(name)
    return listing({name}) if name.strip(SOME_COLUMN) else Value(Kind.NAMES)


def compare(left: Value, operator: ast.cmpop, right: Value, trace: Trace) -> Value:
    equality = isinstance(operator, ast.Eq | ast.NotEq)
    if found := _scored(left, right, trace, differs=equality):
        return found
    if (same := _same(left, right, equality, operator)) is not None:
        return Value(constant=same == isinstance(operator, ast.Eq | ast.Is))
    if isinstance(operator, ORDERINGS) and Kind.SCORE in (left.kind, right.kind):
        return (left if left.kind is Kind.SCORE else right).alike()
    threshold = isinstance(operator, ORDERINGS) or (equality and right.constant == 0)
    if threshold and (cut := rankings.compare(left, right, trace)):
        return cut
    if isinstance(operator, ast.Eq) and left.kind is right.kind is Kind.NAMES:
        return right
    if isinstance(operator, ast.In | ast.NotIn) and right.kind is Kind.CHOICE:
        return right.alike()
    if left.kind is Kind.CHOICE:
        return left.alike()
    if isinstance(operator, ast.NotIn | ast.NotEq) and left.kind is Kind.NAMES:
        return rankings.less(left, right, trace)  # as a filter, it leaves these names
    if left.kind in (Kind.OTHER, Kind.PREDICTIONS):
        return _mixed(left, right, clear=True).having(Trait.CONDITION)
    return Value()


def _same(left: Value, right: Value, equality: bool, operator: ast.cmpop) -> bool | None:
    """Whether they are the same, if the code settles it. Helpers take such switches."""
    if equality and isinstance(left.constant, str | bool) and right.constant is not None:
        return bool(left.constant == right.constant)
    if isinstance(operator, ast.Is | ast.IsNot) and right.kind is Kind.NONE:
        if left.kind is Kind.NONE:
            return True
        return False if left.fit or left.gives or left.constant is not None else None
    return None


def _scored(left: Value, right: Value, trace: Trace, *, differs: bool) -> Value | None:
    return scores.by_hand(left, right, trace, differs=differs) or scores.by_hand(
        right, left, trace, differs=differs
    )


def _mixed(left: Value, right: Value, *, clear: bool) -> Value:
    """`X - mean` has the rows of X, but `a * b` might have those of either."""
    plain = [each for each in (left, right) if each.constant is None and each.kind is not Kind.NONE]
    data = [each for each in plain if not each.gives]
    if not data:
        return Value(gives=left.gives | right.gives)
    table = max(data, key=lambda each: (each.kind is Kind.PREDICTIONS, bool(each.taints)))
    equals = len(data) == 2 and bool(left.taints) == bool(right.taints)
    if equals and not clear and left.rows != right.rows and table.kind is Kind.OTHER:
        table = Value()
    taints = columns.applied(left, table) | columns.applied(right, table)
    return table.alike(taints=taints, column=table.column if len(data) == 1 else None)


def unary(operator: ast.unaryop, operand: Value) -> Value:
    constant = operand.constant
    if isinstance(operator, ast.Not):
        if isinstance(constant, bool) or operand.kind is Kind.NONE:
            return Value(constant=not constant)
        return operand.alike()
    if isinstance(operator, ast.Invert):
        return operand.alike().having(Trait.CONDITION)
    made = operand.alike()
    if isinstance(operator, ast.USub) and Trait.NEGATIVE not in operand.traits:
        made.constant = -constant if isinstance(constant, int | float) else None
        made.having(Trait.NEGATIVE)
    return made


def logical(operator: ast.boolop, values: list[Value]) -> Value:
    both = isinstance(operator, ast.And)
    if any(value.constant is (not both) for value in values):
        return Value(constant=not both)
    made = summary(values) or Value()
    if both and made.kind is Kind.NAMES:  # filters on a name
        made.names = values[0].names.intersection(*(value.names for value in values))
    return made
