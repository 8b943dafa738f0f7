"""Works out what is known of an expression, without evaluating it."""

import ast
import builtins
from collections import ChainMap

from featlint.code import calls, indexing, tables
from featlint.code.call import Call
from featlint.code.ledger import Ledger
from featlint.code.values import (
    SOME_COLUMN,
    Kind,
    Lesson,
    Place,
    Side,
    Value,
    by_name,
    collection,
    either,
    lessons_of,
    summary,
)
from featlint.core.findings import Location

MOST_CALLS = 2000  # of the file's own functions
PLUMBING = ("numpy", "pandas", "polars", "copy", "json", "heapq", "builtins", "statsmodels")
ORDERINGS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Expressions:
    def __init__(self, ledger: Ledger, target: str) -> None:
        self.ledger = ledger
        self.target = target
        self.scope: ChainMap[str, Value] = ChainMap()
        self.place = Place(Location("", 0))
        self.guard: frozenset[Lesson] = frozenset()  # the cuts that decide whether this line runs
        self.stack: list[ast.AST] = []  # the functions being read
        self.calls = 0
        self.refits: list[Value] = []  # models that were fitted again, on other rows

    def may_enter(self, function: ast.AST) -> bool:
        """Recursion is not followed, and nor is any call once too many have been."""
        self.calls += 1
        if self.calls > MOST_CALLS:
            self.ledger.held_out = True
        return self.calls <= MOST_CALLS and function not in self.stack

    def value(self, node: ast.AST | None) -> Value:
        match node:
            case None:
                return Value()
            case ast.Constant(value=constant):
                kind = Kind.NAMES if isinstance(constant, str) else Kind.OTHER
                return Value(kind, constant=constant)
            case ast.Name(id=name):
                if name not in self.scope:
                    prefix = "builtins." if hasattr(builtins, name) else ""
                    self.scope.maps[-1][name] = by_name(
                        name, Value(name=prefix + name), self.target
                    )
                return self.scope[name]
            case ast.Attribute():
                return indexing.attribute(self, self.value(node.value), node.attr)
            case ast.Subscript():
                return indexing.subscript(self, node)
            case ast.Call():
                return self._call(node)
            case ast.List() | ast.Tuple() | ast.Set():
                made = collection([self.value(item) for item in node.elts])
                if any(isinstance(item, ast.Starred) for item in node.elts):
                    made.items = None
                return made
            case ast.Starred():
                return self.value(node.value).alike()
            case ast.Dict():
                values = [self.value(item) for item in node.values]
                made = summary([each for each in values if each.kind is not Kind.NAMES]) or Value()
                keys = [self.value(key).constant for key in node.keys]
                made.fields = {
                    k: v for k, v in zip(keys, values, strict=True) if isinstance(k, str)
                }
                return made
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                return self._compare(self.value(left), operator, self.value(right))
            case ast.BinOp():
                return self.combine(self.value(node.left), node.op, self.value(node.right))
            case ast.UnaryOp():
                operand = self.value(node.operand)
                number = isinstance(node.op, ast.USub) and isinstance(operand.constant, int | float)
                return operand.alike(constant=-operand.constant if number else None)
            case ast.BoolOp():
                return summary([self.value(item) for item in node.values]) or Value()
            case ast.IfExp():
                self.value(node.test)
                return either(self.value(node.body), self.value(node.orelse))
            case ast.NamedExpr():
                self.assign(node.target, value := self.value(node.value))
                return value
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda():
                return Value(function=lambda args, named: self._lambda(node, args))
        for child in ast.iter_child_nodes(node):  # such as a score inside an f-string
            self.value(child)
        return Value()

    def assign(self, node: ast.expr, value: Value) -> None:
        match node:
            case ast.Name(id=name):
                self.scope[name] = by_name(name, value, self.target)
            case ast.Tuple() | ast.List():
                items = value.items or []
                if len(items) != len(node.elts):
                    items = [self._part(value, index) for index in range(len(node.elts))]
                for target, item in zip(node.elts, items, strict=True):
                    self.assign(target, item)
            case ast.Starred():
                self.assign(node.value, Value())
            case ast.Attribute():
                self.value(node.value).fields[node.attr] = by_name(node.attr, value, self.target)
            case ast.Subscript():
                self._store(self.value(node.value), self.value(node.slice), value)

    def element(self, collected: Value) -> Value:
        """One item of a loop over it."""
        if collected.kind is Kind.FOLDS:
            return collected
        if collected.kind is Kind.OTHER:
            return Value()
        return collected.alike(column=SOME_COLUMN if collected.kind is Kind.NAMES else None)

    def combine(self, left: Value, operator: ast.operator, right: Value) -> Value:
        """Arithmetic, or the joining of two lists."""
        self._maybe_scored(left, right)
        if left.items and right.items:
            return collection(left.items + right.items)
        if mixed := summary([left, right]):
            return mixed
        table = right if left.constant is not None else left
        # `X - mean` has the rows of X, but `a * b` might have those of either.
        clear = isinstance(operator, ast.Sub | ast.Div) or left.table == right.table
        if not clear and left.constant is None and right.constant is None:
            table = Value()
        column = table.column if right.constant is not None or table is right else None
        return table.alike(lessons=lessons_of([left, right]), column=column)

    def absorb(self, container: Value, values: list[Value]) -> None:
        """Put values into a list or a dict, perhaps only when they pass a cut."""
        container.items = None
        guard = [Value(Kind.CHOICE, lessons=self.guard)] if self.guard else []
        if mixed := summary([container, *values, *guard]):
            container.kind, container.lessons = mixed.kind, mixed.lessons

    def change(self, table: Value, new: Value) -> None:
        """A cut that is made in place is meant for a model, even if none follows."""
        self.ledger.use(Value(lessons=new.lessons - table.lessons))
        table.rows, table.lessons = new.rows, new.lessons

    def _part(self, value: Value, index: int) -> Value:
        if value.kind is Kind.FOLDS and isinstance(at := value.rows[0], Location):
            return value.narrowed(Side(value, at, test=bool(index), fold=True))
        return Value() if value.kind in (Kind.OTHER, Kind.NAMES) else value.alike()

    def _store(self, table: Value, key: Value, value: Value) -> None:
        column = key.constant if isinstance(key.constant, str) else SOME_COLUMN
        if value.kind in (Kind.RANKING, Kind.CHOICE):
            self.absorb(table, [value])
            return
        table.items = None
        if column != SOME_COLUMN:
            table.lessons = table.keeping(lambda lesson: lesson.column != column).lessons
        if column != self.target:
            table.lessons |= tables.in_column(value, column)
        if column in table.fields or value.fitted:
            table.fields[column] = value

    def _compare(self, left: Value, operator: ast.cmpop, right: Value) -> Value:
        self._maybe_scored(left, right)
        if isinstance(operator, ORDERINGS) and (cut := tables.compare(left, right, self.place)):
            return cut
        if isinstance(operator, ast.In | ast.NotIn) and right.kind is Kind.CHOICE:
            return right.alike()
        keeps = left.kind in (Kind.OTHER, Kind.SEEN, Kind.UNSEEN, Kind.CHOICE)
        return left.alike() if keeps else Value()

    def _maybe_scored(self, left: Value, right: Value) -> None:
        """Predictions that meet other data, as in `(predicted == y_test).mean()`, are a score."""
        for predictions, other in ((left, right), (right, left)):
            if predictions.kind is Kind.UNSEEN and other.constant is None:
                self.ledger.score(predictions, "", self.place)

    def _comprehension(self, node: Comprehension) -> Value:
        self.scope = self.scope.new_child()
        found = []
        for loop in node.generators:
            self.assign(loop.target, self.element(self.value(loop.iter)))
            found += [test for test in map(self.value, loop.ifs) if test.kind is Kind.CHOICE]
        parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        found += map(self.value, parts)
        self.scope = self.scope.parents
        return (summary(found) or Value()).alike(column=None)

    def _lambda(self, node: ast.Lambda, args: list[Value]) -> Value:
        if not self.may_enter(node):
            return Value()
        names = [argument.arg for argument in node.args.args]
        self.scope = self.scope.new_child(dict(zip(names, args, strict=False)))
        self.stack.append(node)
        value = self.value(node.body)
        self.stack.pop()
        self.scope = self.scope.parents
        return value

    def _call(self, node: ast.Call) -> Value:
        receiver = None
        if isinstance(node.func, ast.Attribute):
            receiver, name = self.value(node.func.value), node.func.attr
            callee = receiver.fields.get(name) or Value(name=f"{receiver.name}.{name}")
        else:
            callee = self.value(node.func)
            name = callee.name.rpartition(".")[2]
        args = [self.value(argument) for argument in node.args]
        named = {keyword.arg or "**": self.value(keyword.value) for keyword in node.keywords}
        if callee.function:
            spread = any(isinstance(argument, ast.Starred) for argument in node.args)
            return callee.function([] if spread else args, named)
        plumbing = callee.name.partition(".")[0] in PLUMBING
        if plumbing:
            receiver = None
        elif receiver:
            if name in ("append", "add", "extend", "remove", "update") and not receiver.column:
                self.absorb(receiver, args)
                return Value()
            if name in ("apply", "pipe") and args and args[0].function:
                each = receiver if name == "pipe" else receiver.narrowed(name, column=SOME_COLUMN)
                applied = args[0].function([each, *args[1:]], named)
                if name == "pipe" or applied.kind is Kind.RANKING:
                    return applied
        fitted = receiver and receiver.fitted
        call = Call(name, receiver, args, named, plumbing, self.place, self.target, self.ledger)
        value = calls.answer(call)
        if receiver:
            if fitted and receiver.fitted != fitted:
                self.refits.append(receiver)
            if name in ("drop", "pop") and self.guard:
                value.lessons |= self.guard
            if call.flag("inplace"):
                self.change(receiver, value)
        return value
