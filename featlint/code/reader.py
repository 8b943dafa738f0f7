"""Follows imports among the files under `code`, and calls into their functions and classes."""

import ast
from collections import ChainMap
from collections.abc import Callable
from functools import reduce
from pathlib import PurePath

from featlint.code.source import Cell
from featlint.code.statements import Statements
from featlint.code.trace import Trace
from featlint.code.values import Trait, Value, by_name, either

Function = ast.FunctionDef | ast.AsyncFunctionDef


class Reader(Statements):
    def __init__(self, trace: Trace, files: dict[str, list[Cell]]) -> None:
        super().__init__(trace)
        self.files = files
        self.modules: dict[str, Value] = {}
        self.uncalled: dict[Function | ast.ClassDef, tuple[Value, str]] = {}
        self.called: set[Function | ast.ClassDef] = set()

    def read(self) -> None:
        for name in self.files:
            self.calls = 0
            self._module(name)
        # Entry points and methods that are called from elsewhere, with unknown arguments. The last
        # comes first, because it is the likeliest to call the others.
        trace = self.trace
        while self.uncalled:
            node, (value, trace.script) = self.uncalled.popitem()
            if node not in self.called and (function := value.function):
                scores, self.calls = len(trace.training_scores), 0
                self._guarded(lambda: trace.export(function([], {})))
                if isinstance(node, ast.ClassDef) or node.args.args:  # its caller may hold rows out
                    del trace.training_scores[scores:]

    def declare(self, node: ast.stmt) -> None:
        match node:
            case ast.Import():
                for alias in node.names:
                    first = alias.name.partition(".")[0]
                    self.scope[alias.asname or first] = self._import(
                        alias.name if alias.asname else first
                    )
            case ast.ImportFrom():
                module = self._import(node.module or "")
                for alias in node.names:
                    if alias.name == "*":
                        self.scope.update(module.fields)
                    else:
                        dotted = ".".join(filter(None, (node.module, alias.name)))
                        found = module.fields.get(alias.name) or self._import(dotted)
                        self.scope[alias.asname or alias.name] = found
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self.scope[node.name] = self._define(node)
            case ast.ClassDef():
                self.scope[node.name] = self._class(node)

    def _import(self, dotted: str) -> Value:
        """Of the files that the name could mean, one in a folder above is preferred."""
        here, tail = self.cell.path, "/" + dotted.replace(".", "/")
        ends = (f"{tail}.py", f"{tail}/__init__.py")
        found = [name for name in self.files if f"/{name}".endswith(ends) and name != here]
        if not found:
            return Value(name=dotted, imported=True)
        folders = set(PurePath(here).parents)
        return self._module(max(found, key=lambda name: PurePath(name).parent in folders))

    def _module(self, name: str) -> Value:
        if name in self.modules:
            return self.modules[name]
        trace = self.trace
        module = self.modules[name] = Value(name=name, imported=True)
        caller = self.cell, self.scope, self.stack, trace.script, trace.place
        for cell in self.files[name]:
            if cell.error:
                cause, at = cell.error
                trace.skip(f"this cell was not checked, since it is not Python: {cause}", at)
                module.fields.update({name: Value() for name in cell.assigned})
            for statement in cell.body:
                self.cell, self.scope, self.stack = cell, ChainMap(module.fields), []
                trace.script = name
                self._guarded(lambda: self.block([statement]))  # noqa: B023
        self.cell, self.scope, self.stack, trace.script, trace.place = caller
        return module

    def _guarded(self, read: Callable[[], object]) -> None:
        try:
            read()
        except RecursionError:  # an expression of hundreds of terms
            what = "this statement was not checked, since it is nested too deeply"
            self.trace.skip(what, self.trace.place.location)

    def _define(self, node: Function) -> Value:
        cell, outer = self.cell, self.scope
        made = Value(function=lambda args, named: self._enter(node, cell, outer, args, named))
        self.uncalled[node] = made, cell.path
        return made

    def _class(self, node: ast.ClassDef) -> Value:
        shared: dict[str, Value] = {}
        methods: dict[ast.FunctionDef, Value] = {}
        for member in node.body:
            match member:
                case (
                    ast.Assign(targets=[ast.Name(id=name)])
                    | ast.AnnAssign(target=ast.Name(id=name))
                ):
                    shared[name] = by_name(name, self.value(member.value), self.target)
                case ast.FunctionDef(decorator_list=[]):
                    methods[member] = self._define(member)
                case ast.FunctionDef(decorator_list=[ast.Name(id="staticmethod")]):
                    shared[member.name] = self._define(member)
                case ast.FunctionDef():
                    self._define(member)

        def construct(args: list[Value], named: dict[str, Value]) -> Value:
            self.called.add(node)
            instance = Value(name=node.name, fields=dict(shared)).having(Trait.PICKS_COLUMNS)
            instance.fields |= {m.name: _bound(each, instance) for m, each in methods.items()}
            if start := instance.fields.get("__init__", Value()).function:
                start(args, named)
            else:  # a dataclass or the like
                instance.fields |= dict(zip(shared, args, strict=False)) | named
            return instance

        def exercise(args: list[Value], named: dict[str, Value]) -> Value:
            """If the code makes no instance, one is made and its methods are called in turn."""
            instance = construct([], {})
            for member in methods:
                function = instance.fields[member.name].function
                if function and member not in self.called and not member.name.startswith("_"):
                    self.trace.export(function([], {}))
            return Value()

        self.uncalled[node] = Value(function=exercise), self.cell.path
        return Value(function=construct, fields=shared)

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
        trace = self.trace
        caller = self.cell, self.scope, trace.place, self.returns, self.inherited
        self.cell, self.scope, self.returns = cell, outer.new_child(), []
        self.inherited = trace.place.ignored if args or named else self.inherited
        self.stack.append(node)
        try:
            self._bind(node.args, args, named)
            self.block(node.body)
            return reduce(either, self.returns or [Value()])
        finally:
            self.stack.pop()
            self.cell, self.scope, trace.place, self.returns, self.inherited = caller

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
