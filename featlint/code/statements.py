"""Walks a file from top to bottom, and once through each loop and branch."""

import ast
import re

from featlint.code import columns, containers, loops, operators
from featlint.code.expressions import Expressions
from featlint.code.source import Cell
from featlint.code.taints import CLEAN, Taints
from featlint.code.trace import Trace
from featlint.code.values import Kind, Trait, Value, as_names, either

FEATURE_TABLE = re.compile(r"x|X(_\w+)?")
CHOSEN = re.compile(r"relevant|selected|removed?|drop|keep", re.I)
FEWER_ROWS = re.compile(r"down|under", re.I)


class Statements(Expressions):
    def __init__(self, trace: Trace) -> None:
        super().__init__(trace)
        self.cell = Cell("", None)
        self.returns: list[Value] = []
        self.inherited: frozenset[str] = frozenset()  # rules ignored where a helper was called

    def declare(self, node: ast.stmt) -> None:
        """An import, a function or a class."""
        raise NotImplementedError

    def block(self, statements: list[ast.stmt]) -> bool:
        """Whether the end is reached."""
        guard = self.guard
        try:
            for statement in statements:
                self.trace.place = self.cell.place(statement, self.inherited)
                if isinstance(statement, ast.If):
                    if not self._if(statement):
                        return False
                    continue
                self._statement(statement)
                if isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break):
                    return False
            return True
        finally:
            self.guard = guard

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr():
                self.value(node.value)
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.AnnAssign(value=ast.expr() as value):
                self._assign([node.target], value)
            case ast.AugAssign():
                old, more = self.value(node.target), self.value(node.value)
                if old.items == [] and more.items:
                    containers.absorb(old, more.items, self.guard, self.trace)
                    return
                changed = operators.combine(old, node.op, more, self.trace)
                if changed.kind is Kind.NAMES and self.guard:
                    containers.absorb(changed, [], self.guard, self.trace)
                self.assign(node.target, changed)
            case ast.Delete():
                for target in node.targets:
                    if isinstance(target, ast.Subscript):
                        self._delete(self.value(target.value), self.value(target.slice))
            case ast.Return():
                self.returns.append(self.value(node.value))
            case ast.For() | ast.AsyncFor():
                each = loops.elements(self.value(node.iter))
                for one in each if len(each) == 1 or self.may_enter(node) else [Value()]:
                    self.assign(node.target, one)
                    self.block(node.body)
            case ast.While():
                self.block(node.body)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self.value(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, Value())
                self.block(node.body)
            case ast.Try() | ast.TryStar():
                self.block(node.body + node.orelse)
                self.block(node.finalbody)
            case ast.Match():
                self._branches([case.body for case in node.cases], CLEAN)
            case ast.Assert():
                self.value(node.test)
            case _:
                self.declare(node)

    def _assign(self, targets: list[ast.expr], source: ast.expr) -> None:
        value = self.value(source)
        for target in targets:
            name = getattr(target, "id", "")
            if Trait.LISTED in value.traits and FEATURE_TABLE.fullmatch(name):
                value = value.tainted(self.trace.copied_by_hand(value))
            if isinstance(target, ast.Name) and value.kind is Kind.OTHER and value.taints:
                if FEWER_ROWS.search(target.id):  # a draw of few from many repeats hardly any
                    value = value.without("oversampling")
                # A cut that replaces the table, or makes `X`, is for a model even if none follows.
                if cuts := {taint for taint in value.taints if taint.ranks_by}:
                    replaced = (getattr(part, "id", "") == target.id for part in ast.walk(source))
                    if FEATURE_TABLE.fullmatch(target.id) or any(replaced):
                        self.trace.use(cuts - self.scope.get(target.id, Value()).taints)
            if value.kind is Kind.CHOICE and CHOSEN.search(name):
                self.trace.shown = value.taints
            self.assign(target, value)

    def _delete(self, table: Value, key: Value) -> None:
        table.names, table.items = frozenset(), None  # if it is a list of names
        new = columns.drop(table, as_names(key, self.target), self.trace)
        self.change(table, new.tainted(self.guard))

    def _if(self, node: ast.If) -> bool:
        """Whether the statement after it may be reached."""
        test = self.value(node.test)
        # What a guard clause asks about is often set out of sight, so the rest is read anyway.
        end = node.body[-1]
        guards = isinstance(end, ast.Raise) or (isinstance(end, ast.Return) and not end.value)
        if (isinstance(test.constant, bool) or test.kind is Kind.NONE) and not guards:
            return self.block(node.body if test.constant else node.orelse)
        if test.kind is Kind.SCORE and _keeps_best(node):
            self.trace.pick(test)
        # A loop over the chosen columns is no cut, but a threshold on this line is.
        here = self.trace.place.location
        taints = test.taints if test.kind is Kind.CHOICE else CLEAN
        guard = frozenset(taint for taint in taints if taint.place.location == here)
        reached = self._branches([node.body, node.orelse], guard)
        if isinstance(end, ast.Continue):
            self.guard |= guard
        return reached

    def _branches(self, bodies: list[list[ast.stmt]], cuts: Taints) -> bool:
        local, guard, refits = self.scope.maps[0], self.guard, len(self.refits)
        before, ends, branch = dict(local), [], self.trace.branch
        for body in bodies:
            self.guard, self.trace.branch = guard | cuts, object()
            if self.block(body):
                ends.append(dict(local))
            local.clear()
            local.update(before)
        self.guard, self.trace.branch = guard, branch
        for end in ends[:1]:
            local.update(end)
        for end in ends[1:]:
            for name, value in end.items():
                if (known := local.setdefault(name, value)) is not value:
                    local[name] = either(known, value)
        for model in self.refits[refits:]:  # which fit it ends with depends on the branch
            model.fit = None
        return bool(ends)


def _keeps_best(node: ast.If) -> bool:
    """As in `if score > best: best = score`."""
    compared = {ast.unparse(part) for part in ast.walk(node.test)}
    targets = (each.targets[0] for each in node.body if isinstance(each, ast.Assign))
    parts = (part for target in targets for part in getattr(target, "elts", [target]))
    return any(ast.unparse(part) in compared for part in parts)
