"""Walks a file from top to bottom, into its functions, and once through each loop and branch."""

import ast
import re
from collections import ChainMap
from contextlib import suppress
from functools import reduce

from featlint.code.expressions import Expressions
from featlint.code.ledger import Ledger
from featlint.code.source import Cell
from featlint.code.values import Kind, Value, by_name, either

Function = ast.FunctionDef | ast.AsyncFunctionDef
FEATURE_TABLE = re.compile(r"X(_\w+)?")


class Reader(Expressions):
    def __init__(self, ledger: Ledger, target: str) -> None:
        super().__init__(ledger, target)
        self.cell = Cell("", None)
        self.returns: list[Value] = []
        self.uncalled: dict[Function, Value] = {}
        self.called: set[Function] = set()
        self.inherited: frozenset[str] = frozenset()  # rules ignored where a helper was called

    def read(self, cells: list[Cell]) -> None:
        module = self.scope
        for cell in cells:
            if cell.error:
                self.ledger.skip(*cell.error)
                module.update({name: Value() for name in cell.assigned})
            for statement in cell.body:
                self.cell, self.scope, self.stack = cell, module, []
                with suppress(RecursionError):  # an expression of hundreds of terms
                    self._block([statement])
        # Entry points and methods that are called from elsewhere, with unknown arguments. The last
        # comes first, because it is the likeliest to call the others.
        while self.uncalled:
            node, value = self.uncalled.popitem()
            if node not in self.called and value.function:
                scores = len(self.ledger.training_scores)
                with suppress(RecursionError):
                    value.function([], {})
                if node.args.args:  # its caller may hold rows out
                    del self.ledger.training_scores[scores:]

    def _block(self, statements: list[ast.stmt]) -> bool:
        """Whether the end is reached."""
        guard = self.guard
        try:
            for statement in statements:
                place = self.cell.place(statement)
                self.place = place._replace(ignored=place.ignored | self.inherited)
                self._statement(statement)
                if isinstance(statement, ast.Return | ast.Raise | ast.Continue | ast.Break):
                    return False
            return True
        finally:
            self.guard = guard

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Import():
                for alias in node.names:
                    module = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.scope[alias.asname or module] = Value(name=module, imported=True)
            case ast.ImportFrom():
                for alias in node.names:
                    name = f"{node.module}.{alias.name}"
                    self.scope[alias.asname or alias.name] = Value(name=name, imported=True)
            case ast.Assign():
                self._assign(node.targets, node.value)
            case ast.AnnAssign(value=ast.expr() as value):
                self._assign([node.target], value)
            case ast.AugAssign():
                changed = self.combine(self.value(node.target), node.op, self.value(node.value))
                if changed.kind is Kind.NAMES:
                    self.absorb(changed, [])
                self.assign(node.target, changed)
            case ast.Delete():
                for target in node.targets:
                    if isinstance(target, ast.Subscript):
                        self._delete(self.value(target.value), self.value(target.slice))
            case ast.Return():
                self.returns.append(self.value(node.value))
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.scope[node.name] = self._define(node)
            case ast.ClassDef():
                self.scope[node.name] = self._class(node)
            case ast.If():
                self._if(node)
            case ast.For() | ast.AsyncFor():
                self.assign(node.target, self.element(self.value(node.iter)))
                self._block(node.body)
            case ast.While():
                self._block(node.body)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    self.value(item.context_expr)
                    if item.optional_vars:
                        self.assign(item.optional_vars, Value())
                self._block(node.body)
            case ast.Try() | ast.TryStar():
                self._block(node.body + node.orelse)
                self._block(node.finalbody)
            case ast.Match():
                self._branches([(case.body, frozenset()) for case in node.cases])
            case ast.Expr() | ast.Assert():
                self.value(node.value if isinstance(node, ast.Expr) else node.test)

    def _assign(self, targets: list[ast.expr], source: ast.expr) -> None:
        value = self.value(source)
        for target in targets:
            if isinstance(target, ast.Name) and value.kind is Kind.OTHER and not value.learns:
                # A cut that replaces the table, or makes `X`, is for a model even if none follows.
                replaced = (getattr(part, "id", "") == target.id for part in ast.walk(source))
                if value.lessons and (FEATURE_TABLE.fullmatch(target.id) or any(replaced)):
                    old = self.scope.get(target.id, Value())
                    self.ledger.use(Value(lessons=value.lessons - old.lessons))
            self.assign(target, value)

    def _delete(self, table: Value, key: Value) -> None:
        column = key.constant or ""
        new = table.keeping(lambda lesson: lesson.column != column)
        new.lessons |= key.lessons if key.kind is Kind.CHOICE else self.guard
        self.change(table, new)

    def _if(self, node: ast.If) -> None:
        test = self.value(node.test)
        # A loop over the chosen columns is no cut, but a threshold on this line is.
        here = self.place.location
        lessons = test.lessons if test.kind is Kind.CHOICE else frozenset()
        guard = frozenset(lesson for lesson in lessons if lesson.place.location == here)
        self._branches([(node.body, guard), (node.orelse, guard)])
        if isinstance(node.body[-1], ast.Continue):
            self.guard |= guard

    def _branches(self, branches: list[tuple[list[ast.stmt], frozenset]]) -> None:
        local, guard, refits = self.scope.maps[0], self.guard, len(self.refits)
        before, ends = dict(local), []
        for body, cuts in branches:
            self.guard = guard | cuts
            if self._block(body):
                ends.append(dict(local))
            local.clear()
            local.update(before)
        self.guard = guard
        for end in ends[:1]:
            local.update(end)
        for end in ends[1:]:
            for name, value in end.items():
                if (known := local.setdefault(name, value)) is not value:
                    local[name] = either(known, value)
        for model in self.refits[refits:]:  # which fit it ends with depends on the branch
            model.fitted = None

    def _define(self, node: Function) -> Value:
        cell, outer = self.cell, self.scope
        made = Value(function=lambda args, named: self._enter(node, cell, outer, args, named))
        self.uncalled[node] = made
        return made

    def _class(self, node: ast.ClassDef) -> Value:
        members = [member for member in node.body if isinstance(member, Function)]
        methods = {member.name: self._define(member) for member in members}

        def construct(args: list[Value], named: dict[str, Value]) -> Value:
            instance = Value()
            for member in members:
                if not member.decorator_list:
                    instance.fields[member.name] = _bound(methods[member.name], instance)
            if start := instance.fields.get("__init__", Value()).function:
                start(args, named)
            return instance

        return Value(function=construct)

    def _enter(
        self,
        node: Function,
        cell: Cell,
        outer: ChainMap[str, Value],
        args: list[Value],
        named: dict[str, Value],
    ) -> Value:
        self.called.add(node)
        if not self.may_enter(node):
            return Value()
        caller = self.cell, self.scope, self.place, self.returns, self.inherited
        self.cell, self.scope, self.returns = cell, outer.new_child(), []
        self.inherited = self.place.ignored if args or named else self.inherited
        self.stack.append(node)
        try:
            self._bind(node.args, args, named)
            self._block(node.body)
            return reduce(either, self.returns or [Value()])
        finally:
            self.stack.pop()
            self.cell, self.scope, self.place, self.returns, self.inherited = caller

    def _bind(self, signature: ast.arguments, args: list[Value], named: dict[str, Value]) -> None:
        ordered = [argument.arg for argument in signature.posonlyargs + signature.args]
        keywords = [argument.arg for argument in signature.kwonlyargs]
        defaults = dict(zip(ordered[::-1], signature.defaults[::-1], strict=False)) | dict(
            zip(keywords, signature.kw_defaults, strict=True)
        )
        given = dict(zip(ordered, args, strict=False)) | named
        for name in ordered + keywords:
            if name not in given and defaults.get(name):
                given[name] = self.value(defaults[name])
            self.scope[name] = given.get(name) or by_name(name, Value(name=name), self.target)


def _bound(method: Value, instance: Value) -> Value:
    function = method.function
    return Value(function=function and (lambda args, named: function([instance, *args], named)))
