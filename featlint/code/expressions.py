"""Works out what is known of an expression, without evaluating it."""

import ast
import builtins
from collections import ChainMap

from featlint.code import calls, tables
from featlint.code.ledger import Ledger
from featlint.code.values import (
    SOME_COLUMN,
    TARGET_VARIABLE,
    Kind,
    Lesson,
    Place,
    Side,
    Value,
    collection,
    either,
    lessons_of,
    summary,
)
from featlint.core.findings import Location

PLUMBING = ("numpy", "pandas", "polars", "copy", "json", "heapq", "builtins", "statsmodels")
VIEWS = ("values", "loc", "iloc", "at", "iat", "T")
ORDERINGS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE)
Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp


class Expressions:
    def __init__(self, ledger: Ledger, target: str) -> None:
        self.ledger = ledger
        self.target = target
        self.scope: ChainMap[str, Value] = ChainMap()
        self.place = Place(Location("", 0))
        self.guard: frozenset[Lesson] = frozenset()  # the cuts that decide whether this line runs
        self.refits: list[Value] = []  # models that were fitted again, on other rows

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
                    self.scope.maps[-1][name] = self.named(name, Value(name=prefix + name))
                return self.scope[name]
            case ast.Attribute():
                return self._attribute(self.value(node.value), node.attr)
            case ast.Subscript():
                return self._subscript(node)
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
                return self.combine(self.value(node.left), self.value(node.right))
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

    def named(self, name: str, value: Value) -> Value:
        """By custom `y` is the target, unless it is known to be another column."""
        plain = value.kind is Kind.OTHER and value.column is None and not value.items
        if plain and TARGET_VARIABLE.fullmatch(name):
            return value.narrowed(name, column=self.target, name=value.name or name)
        return value

    def assign(self, node: ast.expr, value: Value) -> None:
        match node:
            case ast.Name(id=name):
                self.scope[name] = self.named(name, value)
            case ast.Tuple() | ast.List():
                items = value.items or []
                if len(items) != len(node.elts):
                    items = [self._part(value, index) for index in range(len(node.elts))]
                for target, item in zip(node.elts, items, strict=True):
                    self.assign(target, item)
            case ast.Starred():
                self.assign(node.value, Value())
            case ast.Attribute():
                self.value(node.value).fields[node.attr] = self.named(node.attr, value)
            case ast.Subscript():
                self._store(self.value(node.value), self.value(node.slice), value)

    def element(self, collected: Value) -> Value:
        """One item of a loop over it."""
        if collected.kind is Kind.FOLDS:
            return collected
        if collected.kind is Kind.OTHER:
            return Value()
        return collected.alike(column=SOME_COLUMN if collected.kind is Kind.NAMES else None)

    def combine(self, left: Value, right: Value) -> Value:
        """Arithmetic, or the joining of two lists."""
        self._maybe_scored(left, right)
        if left.items and right.items:
            return collection(left.items + right.items)
        if mixed := summary([left, right]):
            return mixed
        table = right if left.constant is not None else left
        column = table.column if right.constant is not None or table is right else None
        return table.alike(lessons=lessons_of([left, right]), column=column)

    def absorb(self, container: Value, values: list[Value]) -> None:
        """Put values into a list or a dict, perhaps only when they pass a cut."""
        container.items = None
        guard = [Value(Kind.CHOICE, lessons=self.guard)] if self.guard else []
        if mixed := summary([container, *values, *guard]):
            container.kind, container.lessons = mixed.kind, mixed.lessons

    def _part(self, value: Value, index: int) -> Value:
        if value.kind is Kind.FOLDS and isinstance(at := value.rows[0], Location):
            return value.narrowed(Side(value, at, test=bool(index)))
        return Value() if value.kind in (Kind.OTHER, Kind.NAMES) else value.alike()

    def _store(self, table: Value, key: Value, value: Value) -> None:
        column = key.constant if isinstance(key.constant, str) else SOME_COLUMN
        if value.kind in (Kind.RANKING, Kind.CHOICE):
            self.absorb(table, [value])
            return
        table.items = None
        table.lessons = frozenset(
            x for x in table.lessons if x.column != key.constant or not x.column
        )
        if column != self.target:
            table.lessons |= tables.in_column(value, column)
        if column in table.fields or value.fitted:
            table.fields[column] = value

    def _attribute(self, value: Value, name: str) -> Value:
        if name in value.fields:
            return value.fields[name]
        if known := calls.attribute(value, name, self.place):
            return known
        if name in VIEWS:
            return value
        if name == "columns" and value.kind is Kind.OTHER:
            chosen = frozenset(lesson for lesson in value.lessons if lesson.column is None)
            return Value(Kind.CHOICE if chosen else Kind.NAMES, lessons=chosen)
        if name in ("columns", "index") and value.kind is Kind.MATRIX:
            return Value(Kind.NAMES)
        if name in ("shape", "size"):
            return Value()
        found = tables.pick(value, Value(Kind.NAMES, constant=name), self.target, self.place)
        if value.kind is Kind.OTHER:
            found.name = f"{value.name}.{name}"
            if name != self.target and (
                name in ("data", "frame") or TARGET_VARIABLE.fullmatch(name)
            ):
                found.column = None if name in ("data", "frame") else self.target  # as in a Bunch
        return found

    def _subscript(self, node: ast.Subscript) -> Value:
        table = self.value(node.value)
        if isinstance(node.slice, ast.Tuple) and len(node.slice.elts) == 2:
            rows, columns = node.slice.elts
            if table.kind is not Kind.OTHER:
                return self._index(self._index(table, rows), columns)
            if not _whole(rows):
                key = self.value(rows)
                table = table.narrowed(key.rows[-1] if key.kind is Kind.FOLDS else key)
            fixed = not any(isinstance(part, ast.Name) for part in ast.walk(columns))
            if isinstance(columns, ast.Slice) or (fixed and not self.value(columns).strings):
                return table.alike(lessons=frozenset(x for x in table.lessons if not x.column))
            return self._index(table, columns)
        return self._index(table, node.slice)

    def _index(self, table: Value, node: ast.expr) -> Value:
        if isinstance(node, ast.Slice):
            if table.kind is Kind.RANKING and self._takes_few(node):
                return tables.cut(table, self.place)
            same = table.kind is not Kind.OTHER or _whole(node)
            return table.alike() if same else table.narrowed(object())
        key = self.value(node)
        if isinstance(key.constant, str) and key.constant in table.fields:
            return table.fields[key.constant]
        if table.items and type(key.constant) is int and abs(key.constant) < len(table.items):
            return table.items[key.constant]
        found = tables.pick(table, key, self.target, self.place)
        if isinstance(key.constant, str) and table.kind is Kind.OTHER:
            found.name = key.constant  # as in `settings["target"]`
        return found

    def _takes_few(self, node: ast.Slice) -> bool:
        """`[:k]` and `[-k:]` do. `[1:]` and `[:-1]` only leave the target out."""
        if node.upper:
            return self.value(node.upper).constant != -1
        return isinstance(node.lower, ast.UnaryOp)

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
        if len(self.scope.maps) > 8:  # it may call itself
            return Value()
        names = [argument.arg for argument in node.args.args]
        self.scope = self.scope.new_child(dict(zip(names, args, strict=False)))
        value = self.value(node.body)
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
            if name in ("apply", "pipe", "loc") and args and args[0].function:
                each = receiver if name == "pipe" else receiver.narrowed(name, column=SOME_COLUMN)
                applied = args[0].function([each, *args[1:]], named)
                if name == "pipe" or applied.kind is Kind.RANKING:
                    return applied
        fitted = receiver and receiver.fitted
        call = calls.Call(
            name, receiver, args, named, plumbing, self.place, self.target, self.ledger
        )
        value = calls.answer(call)
        if receiver:
            if fitted and receiver.fitted != fitted:
                self.refits.append(receiver)
            if name in ("drop", "pop") and self.guard:
                value.lessons |= self.guard
            if call.arg(99, "inplace").constant is True:
                receiver.rows, receiver.lessons = value.rows, value.lessons
                self.ledger.use(receiver)
        return value


def _whole(node: ast.expr) -> bool:
    return isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step)
