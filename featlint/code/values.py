"""What the reader knows of a value: its rows, and what the target taught it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from featlint.core.findings import Location

# A source, then each step that may have narrowed it. Two paths that part ways are unrelated, so
# a step that the reader does not understand can only make it quieter.
Rows = tuple[object, ...]

SOME_COLUMN = "\0"  # a column whose name is not known
TARGET_SETTING = re.compile(r"(target|label|response|outcome)(_?(col|column|name|var))?", re.I)
TARGET_VARIABLE = re.compile(r"((train|all)_?)?(y|target|labels?)(_?(train|tr|all))?", re.I)


class Place(NamedTuple):
    location: Location
    ignored: frozenset[str] = frozenset()

    def after(self, earlier: Place) -> Place:
        """This place, which also obeys the comment on a statement that led to it."""
        return Place(self.location, self.ignored | earlier.ignored)


class Side(NamedTuple):
    """A step in `Rows`: one side of a split."""

    split: object
    location: Location
    test: bool
    fold: bool = False


class Lesson(NamedTuple):
    """Something learnt from the target: a choice of columns, or an encoding."""

    what: str
    rows: Rows
    place: Place
    correlation: bool = False
    column: str | None = None  # an encoding lives in one column
    maker: Place | None = None  # where its selector was made


class Kind(Enum):
    OTHER = auto()  # a table, a model, or anything unknown
    NAMES = auto()  # one or more column names
    MATRIX = auto()  # the correlations of all pairs of columns
    RANKING = auto()  # how well one column, or each, goes with the target
    CHOICE = auto()  # the columns that passed a cut on a ranking, as names or a mask
    GROUPS = auto()  # a `groupby`
    MEANS = auto()  # each group's mean
    SEEN = auto()  # predictions for rows that the model was fitted on
    UNSEEN = auto()  # other predictions
    FOLDS = auto()  # what a splitter yields


@dataclass(eq=False)
class Value:
    """It is mutable, so that a change in place shows through every alias, as in Python."""

    kind: Kind = Kind.OTHER
    rows: Rows = field(default_factory=lambda: (object(),))
    lessons: frozenset[Lesson] = frozenset()
    column: str | None = None  # set if it is one column; the last step of `rows` then picked it
    constant: Any = None
    name: str = ""  # dotted, for an import or an attribute; a class's name for its instance
    imported: bool = False
    items: list[Value] | None = None  # of a literal list or tuple, or of a split
    fields: dict[str, Value] = field(default_factory=dict)
    function: Callable[[list[Value], dict[str, Value]], Value] | None = None
    learns: frozenset[Lesson] = frozenset()  # a selector's lessons, before it has rows
    fitted: Rows | None = None
    linear: bool = False  # a selector whose scores are correlations

    def alike(self, **changes: Any) -> Value:
        """A new value with the same rows and lessons."""
        return replace(Value(self.kind, self.rows, self.lessons, self.column), **changes)

    def keeping(self, keep: Callable[[Lesson], object]) -> Value:
        return self.alike(lessons=frozenset(filter(keep, self.lessons)))

    def plain(self) -> Value:
        """Without its encoded columns, for when it is not known whether they are used."""
        return self.keeping(lambda lesson: lesson.column is None)

    def narrowed(self, step: object, **changes: Any) -> Value:
        return self.alike(rows=(*self.rows, step), **changes)

    @property
    def table(self) -> Rows:
        """For a column, the rows of the table that it came from."""
        return self.rows[:-1] or self.rows if self.column is not None else self.rows

    @property
    def strings(self) -> list[str] | None:
        """The names in a string or a literal list of strings."""
        constants = [item.constant for item in self.items or [self]]
        return constants if all(isinstance(name, str) for name in constants) else None

    def names_target(self, target: str) -> bool:
        if self.strings:
            return self.strings == [target]
        return bool(TARGET_SETTING.fullmatch(self.name.rpartition(".")[2]))


def by_name(name: str, value: Value, target: str) -> Value:
    """By custom `y` is the target and `target_column` its name, unless it is known otherwise."""
    if value.kind is not Kind.OTHER or value.column is not None or value.items or value.function:
        return value
    if TARGET_VARIABLE.fullmatch(name):
        return value.narrowed(name, column=target, name=name)
    return value.alike(name=name) if TARGET_SETTING.fullmatch(name) else value


def within(inner: Rows, outer: Rows | None) -> bool:
    return outer is not None and inner[: len(outer)] == outer


def sides(rows: Rows) -> list[Side]:
    return [step for step in rows if isinstance(step, Side)]


def lessons_of(values: Iterable[Value]) -> frozenset[Lesson]:
    return frozenset().union(*(value.lessons for value in values))


def summary(values: list[Value]) -> Value | None:
    """What a mix of these is, if any of them is about columns and not about rows."""
    for kind in (Kind.CHOICE, Kind.RANKING, Kind.MATRIX, Kind.MEANS, Kind.NAMES):
        if same := [value for value in values if value.kind is kind]:
            return same[0].alike(lessons=lessons_of(same))
    return None


def collection(items: list[Value]) -> Value:
    """A literal list or tuple. One name among other things does not make a list of names."""
    mixed = summary(items) or Value()
    if mixed.kind is Kind.NAMES and any(item.kind is not Kind.NAMES for item in items):
        mixed = Value()
    mixed.items = items
    mixed.learns = frozenset().union(*(item.learns for item in items))
    return mixed


def either(first: Value, second: Value) -> Value:
    """A value after two branches. Where they disagree on rows, nothing is known."""
    if first is second:
        return first
    if Kind.CHOICE in (first.kind, second.kind):
        return first if first.kind is Kind.CHOICE else second
    if first.kind is second.kind and first.rows == second.rows:
        return max(first, second, key=lambda value: len(value.lessons))
    if first.items and second.items and len(first.items) == len(second.items):
        return collection(list(map(either, first.items, second.items)))
    return Value(Kind.NAMES if first.kind is second.kind is Kind.NAMES else Kind.OTHER)
