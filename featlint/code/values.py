"""What the reader knows of a value."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import Any

from msgspec import Struct, field

from featlint.code.rows import Rows, fresh, is_test, sides, within
from featlint.code.taints import CLEAN, Taint, Taints, caused

TARGET_SETTING = re.compile(r"(target|label|response|outcome)(_?(col|column|name|var))?", re.I)
TARGET_VARIABLE = re.compile(
    r"((train|all|test|val)_?)?(y|target|labels?)(_?(train|tr|all|test|val|valid|true))?", re.I
)


class Kind(Enum):
    OTHER = auto()  # a table, a model, or anything unknown
    NONE = auto()
    NAMES = auto()  # one or more column names
    MATRIX = auto()  # the correlations of all pairs of columns
    RANKING = auto()  # how well one column, or each, goes with the target
    CHOICE = auto()  # the columns that passed a cut on a ranking, as names or a mask
    GROUPS = auto()  # a `groupby`
    WINDOW = auto()  # a `rolling`, `expanding` or `ewm`
    FOLDS = auto()  # what a splitter yields
    PREDICTIONS = auto()
    SCORE = auto()  # on held-out rows
    SCORES = auto()  # several, of which the best may be picked


class Trait(Enum):
    COMPLETE = auto()  # `names` holds all of them
    CONDITION = auto()
    NEGATIVE = auto()
    SORTED = auto()
    MAPPING = auto()
    LISTED = auto()  # a table whose columns were just picked by a list of names
    LOOPED = auto()  # a loop's variable, or a model with it as a parameter
    SHUFFLES = auto()
    STOPS_EARLY = auto()
    PICKS_COLUMNS = auto()  # an estimator that may not use every column that it is given
    LINEAR = auto()  # a selector whose scores are correlations
    SEARCH = auto()


# Whatever holds a value with one of these has it too.
INHERITED = frozenset({Trait.STOPS_EARLY, Trait.PICKS_COLUMNS})


class Fit(Struct, frozen=True):
    rows: Rows
    column: str | None
    taints: Taints  # of the training table
    estimator: str
    traits: frozenset[Trait]
    branch: object  # the branch of the code in which it was fitted


class Value(Struct, eq=False):
    """It is mutable, so that a change in place shows through every alias, as in Python."""

    kind: Kind = Kind.OTHER
    rows: Rows = field(default_factory=fresh)
    taints: Taints = CLEAN
    column: str | None = None  # set if it is one column
    gives: Taints = CLEAN  # what a statistic or a fitted step does to a table it is applied to
    learns: Taints = CLEAN  # the same before the step is fitted
    fit: Fit | None = None  # of a model, or of the model behind these predictions or scores
    constant: Any = None
    names: frozenset[str] = frozenset()  # column names that it is known to hold
    traits: frozenset[Trait] = frozenset()
    name: str = ""  # dotted, for an import or an attribute; a class's name for its instance
    imported: bool = False
    items: list[Value] | None = None  # of a literal list or tuple, or of a split
    each: Value | None = None  # what a loop over it gets
    fields: dict[str, Value] = {}
    function: Callable[[list[Value], dict[str, Value]], Value] | None = None

    def alike(self, **changes: Any) -> Value:
        """A new value with the same data."""
        made = Value(self.kind, self.rows, self.taints, self.column, self.gives)
        if self.kind is not Kind.OTHER:
            made.fit = self.fit
        for name, value in changes.items():
            setattr(made, name, value)
        return made

    def become(self, other: Value) -> None:
        self.kind, self.rows, self.taints, self.fit = (
            other.kind,
            other.rows,
            other.taints,
            other.fit,
        )

    def having(self, *traits: Trait) -> Value:
        self.traits = self.traits.union(traits)
        return self

    def keeping(self, keep: Callable[[Taint], object]) -> Value:
        return self.alike(taints=frozenset(filter(keep, self.taints)))

    def without(self, *causes: str) -> Value:
        return self.keeping(lambda taint: taint.cause not in causes)

    def tainted(self, more: Iterable[Taint]) -> Value:
        return self.alike(taints=self.taints.union(more))

    def anonymous(self) -> Value:
        """For when it is no longer known which columns it has."""
        return self.keeping(lambda taint: not taint.needs_column)

    def narrowed(self, step: object) -> Value:
        return self.alike(rows=(*self.rows, step))

    @property
    def complete(self) -> bool:
        return Trait.COMPLETE in self.traits


def text(constant: str) -> Value:
    return listing({constant}, constant=constant)


def listing(names: Iterable[str], *, complete: bool = True, constant: str | None = None) -> Value:
    traits = frozenset([Trait.COMPLETE] if complete else [])
    return Value(Kind.NAMES, constant=constant, names=frozenset(names), traits=traits)


def as_names(value: Value, target: str) -> Value:
    """By custom a setting such as `target_column` names the target, unless it is known."""
    unknown = value.name and not value.names and not value.taints and value.kind is Kind.OTHER
    return text(target) if unknown and TARGET_SETTING.fullmatch(last(value.name)) else value


def by_name(name: str, value: Value, target: str) -> Value:
    """By custom `y` is the target, unless it is known otherwise."""
    if value.kind is not Kind.OTHER or value.items or value.function:
        return value
    if TARGET_VARIABLE.fullmatch(name):
        return value.alike(column=value.column or target, name=name)
    return value.alike(name=name) if TARGET_SETTING.fullmatch(name) else value


def last(dotted: str) -> str:
    return dotted.rpartition(".")[2]


def taints_of(values: Iterable[Value]) -> Taints:
    return CLEAN.union(*(value.taints for value in values))


ABOUT = (Kind.CHOICE, Kind.RANKING, Kind.MATRIX, Kind.SCORES, Kind.SCORE, Kind.NAMES)


def summary(values: list[Value]) -> Value | None:
    """What a mix of these is, if any of them is about columns or scores and not a table."""
    kinds = [value.kind for value in values]
    for kind in ABOUT:
        if kind in kinds:
            same = [value for value in values if value.kind is kind]
            return same[0].alike(taints=taints_of(same))
    return None


def collection(items: list[Value], target: str) -> Value:
    """A literal list or tuple. One name among other things does not make a list of names."""
    named = [as_names(item, target) for item in items]
    mixed = summary(named) or Value()
    if all(item.kind is Kind.NAMES for item in named) and items:
        mixed = listing((), complete=all(item.complete for item in named))
    elif mixed.kind is Kind.NAMES:
        mixed = Value()
    elif sum(item.kind is Kind.SCORE for item in items) > 1:
        mixed.kind = Kind.SCORES
    mixed.items = items
    mixed.names = mixed.names.union(*(item.names for item in named))
    for item in items:
        if item.learns or item.traits:
            mixed.learns |= item.learns
            mixed.traits |= item.traits & INHERITED
    return mixed


def either(first: Value, second: Value) -> Value:
    """A value after two branches. Where they disagree on rows, nothing is known."""
    if first is second or second.kind is Kind.NONE:
        return Value() if first.constant is not None and first is not second else first
    if first.kind is Kind.NONE:
        return either(second, first)
    if Kind.CHOICE in (first.kind, second.kind):
        return first if first.kind is Kind.CHOICE else second
    if within(second.rows, first.rows) and second.rows != first.rows:
        first, second = second, first
    nested = within(first.rows, second.rows) and sides(first.rows) == sides(second.rows)
    if first.kind is second.kind and nested:  # one branch may leave some rows out
        # One branch is often there to drop the target, or to fit only when given training rows.
        differ = first.taints ^ second.taints
        unsure = caused(differ, "label") | {taint for taint in differ if is_test(taint.rows)}
        return first.alike(taints=(first.taints | second.taints) - unsure)
    if first.kind is second.kind is Kind.NAMES:
        return listing(first.names & second.names, complete=False)
    if first.items and second.items and len(first.items) == len(second.items):
        return Value(items=list(map(either, first.items, second.items)))
    if first.kind is second.kind is Kind.OTHER and first.rows[0] != second.rows[0]:
        # Such as a table that is built, or else read from a cache or left empty.
        tables = [each for each in (first, second) if each.without("label").taints]
        if len(tables) == 1 and not sides(tables[0].rows):
            return tables[0].without("label")
    learns = first.learns if second.learns else CLEAN
    picks = (first.traits | second.traits) & {Trait.PICKS_COLUMNS}
    return Value(gives=first.gives | second.gives, learns=learns, traits=picks)
