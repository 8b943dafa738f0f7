"""Works out what is known of an expression, without evaluating it."""

import ast
import builtins
from collections import ChainMap

from featlint.code import applying, calls, containers, estimators, indexing, loops, operators
from featlint.code.call import Call
from featlint.code.taints import CLEAN
from featlint.code.trace import Trace
from featlint.code.values import Kind, Value, by_name, collection, either, listing, summary, text

MOST_CALLS = 5000  # of a script's own functions
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Expressions:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.target = trace, trace.target
        self.scope: ChainMap[str, Value] = ChainMap()
        self.guard = CLEAN  # the cuts that decide whether this line runs
        self.stack: list[ast.AST] = []  # the functions being read
        self.calls = 0
        self.refits: list[Value] = []  # models that were fitted again, on other rows

    def may_enter(self, function: ast.AST) -> bool:
        """Recursion is not followed, and nor is any call once too many have been."""
        self.calls += 1
        if self.calls == MOST_CALLS:
            what = f"calls from here on were not checked, since {MOST_CALLS:,} came before"
            self.trace.skip(what, self.trace.place.location)
        return self.calls < MOST_CALLS and function not in self.stack

    def value(self, node: ast.AST | None) -> Value:
        match node:
            case ast.Name():
                return self._name(node.id)
            case ast.Constant(value=constant):
                if isinstance(constant, str):
                    return text(constant)
                return Value(Kind.NONE) if constant is None else Value(constant=constant)
            case ast.Call():
                return self._call(node)
            case ast.Subscript():
                return indexing.subscript(self, node)
            case ast.Attribute():
                return indexing.attribute(self.value(node.value), node.attr, self.trace)
            case ast.List() | ast.Tuple() | ast.Set():
                made = collection([self.value(item) for item in node.elts], self.target)
                if any(isinstance(item, ast.Starred) for item in node.elts):
                    made.items = None
                return made
            case None:
                return Value()
            case ast.BinOp():
                left, right = self.value(node.left), self.value(node.right)
                return operators.combine(left, node.op, right, self.trace)
            case ast.Compare(left=first, ops=[operator], comparators=[second]):
                left, right = self.value(first), self.value(second)
                return operators.compare(left, operator, right, self.trace)
            case ast.JoinedStr():
                return operators.joined([self.value(part) for part in node.values])
            case ast.FormattedValue() | ast.Starred() | ast.Await():
                return self.value(node.value)
            case ast.Dict():
                return self._dict(node)
            case ast.UnaryOp():
                return operators.unary(node.op, self.value(node.operand))
            case ast.BoolOp():
                return operators.logical(node.op, [self.value(item) for item in node.values])
            case ast.IfExp():
                if isinstance(known := self.value(node.test).constant, bool):
                    return self.value(node.body if known else node.orelse)
                return either(self.value(node.body), self.value(node.orelse))
            case ast.NamedExpr():
                self.assign(node.target, value := self.value(node.value))
                return value
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                return self._lambda(node)
        for child in ast.iter_child_nodes(node):
            self.value(child)
        return Value()

    def assign(self, node: ast.expr, value: Value) -> None:
        match node:
            case ast.Name(id=name):
                self.scope[name] = by_name(name, value, self.target)
            case ast.Tuple() | ast.List():
                items = value.items or []
                if len(items) != len(node.elts):
                    items = [loops.part(value, index) for index in range(len(node.elts))]
                for target, item in zip(node.elts, items, strict=True):
                    self.assign(target, item)
            case ast.Starred():
                self.assign(node.value, Value())
            case ast.Attribute(attr=name):
                owner = self.value(node.value)
                if name == "columns":
                    owner.become(owner.anonymous())
                elif owner.taints and owner.kind is Kind.OTHER:
                    indexing.store_column(owner, name, value, self.trace)
                else:
                    owner.fields[name] = by_name(name, value, self.target)
            case ast.Subscript():
                if container := indexing.store(self, node, value):
                    containers.absorb(container, [value], self.guard, self.trace)

    def change(self, table: Value, new: Value) -> None:
        """A cut that is made in place is meant for a model, even if none follows."""
        self.trace.use(new.taints - table.taints)
        table.rows, table.taints = new.rows, new.taints

    def _name(self, name: str) -> Value:
        for scope in self.scope.maps:
            if name in scope:
                return scope[name]
        prefix = "builtins." if hasattr(builtins, name) else ""
        made = self.scope.maps[-1][name] = by_name(name, Value(name=prefix + name), self.target)
        return made

    def _dict(self, node: ast.Dict) -> Value:
        values = [self.value(item) for item in node.values]
        made = collection([each for each in values if each.kind is not Kind.NAMES], self.target)
        made.items, made.learns, made.names = None, CLEAN, frozenset()
        keys = [self.value(key).constant for key in node.keys]
        made.fields = {k: v for k, v in zip(keys, values, strict=True) if isinstance(k, str)}
        return estimators.mapping(made)

    def _comprehension(self, node: Comprehension) -> Value:
        self.scope = self.scope.new_child()
        tests: list[Value] = []
        for loop in node.generators:
            source = self.value(loop.iter)
            item = loops.element(source)
            item.names = source.names if item.kind is Kind.NAMES else item.names
            self.assign(loop.target, item)
            tests += map(self.value, loop.ifs)
            item.names = item.names if source.complete else frozenset()
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        found = [self.value(part) for part in parts]
        self.scope = self.scope.parents
        mixed = summary([*found, *(test for test in tests if test.kind is Kind.CHOICE)])
        if not mixed:
            return containers.gathered(found[-1], self.trace).alike(gives=found[0].gives)
        if mixed.kind is not Kind.NAMES:
            return mixed.alike(kind=Kind.SCORES if mixed.kind is Kind.SCORE else mixed.kind)
        names = source.names if found[0] is item else found[0].names
        names = names.intersection(*(test.names for test in tests))
        return listing(names, complete=found[0].complete and not tests)

    def _lambda(self, node: ast.Lambda) -> Value:
        trace, names = self.trace, [argument.arg for argument in node.args.args]
        outer, place = self.scope, trace.place

        def enter(args: list[Value], named: dict[str, Value]) -> Value:
            if not self.may_enter(node):
                return Value()
            caller = self.scope, trace.place
            self.scope = outer.new_child(dict(zip(names, args, strict=False)))
            trace.place = place.after(trace.place)
            self.stack.append(node)
            value = self.value(node.body)
            self.stack.pop()
            self.scope, trace.place = caller
            return value

        return Value(function=enter)

    def _call(self, node: ast.Call) -> Value:
        receiver, function = None, node.func
        if isinstance(function, ast.Attribute):
            receiver, name = self.value(function.value), function.attr
            callee = receiver.fields.get(name)
            dotted = receiver.name if receiver.imported else ""
        else:
            callee = self.value(function)
            name, dotted = callee.name.rpartition(".")[2], callee.name
        if name.endswith("lim"):  # the largest score only sets an axis
            return Value()
        args, named = self._arguments(node)
        if callee and callee.function:
            return callee.function(args, named)
        call = Call(name, receiver, args, named, dotted.partition(".")[0], self.trace)
        if receiver is None or receiver.imported:
            call.receiver = None if call.package in calls.PLUMBING else receiver
            return calls.answer(call)
        value = self._method(call, receiver)
        if call.flag("inplace"):
            self.change(receiver, value)
            if isinstance(part := getattr(function, "value", None), ast.Subscript | ast.Attribute):
                self.assign(part, receiver)  # `table["age"].fillna(..., inplace=True)`
        return value

    def _arguments(self, node: ast.Call) -> tuple[list[Value], dict[str, Value]]:
        args: list[Value] = []
        for argument in node.args:
            value = self.value(argument)
            if not isinstance(argument, ast.Starred):
                args.append(value)
            elif value.items is None:
                break  # the places of the others are not known
            else:
                args += value.items
        named = {keyword.arg or "**": self.value(keyword.value) for keyword in node.keywords}
        return args, (named["**"].fields | named if "**" in named else named)

    def _method(self, call: Call, receiver: Value) -> Value:
        name, fit = call.name, receiver.fit
        value = containers.method(call, receiver, self.guard) or applying.apply(call, receiver)
        value = value or calls.answer(call)
        if fit and receiver.fit and receiver.fit.rows != fit.rows:
            self.refits.append(receiver)
        if name in ("drop", "pop") and self.guard:
            value.taints |= self.guard
        return value
