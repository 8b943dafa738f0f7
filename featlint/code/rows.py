"""Which rows a value holds, and how two sets of rows relate."""

from msgspec import Struct

from featlint.core.findings import Location

# A source, then each step that may have narrowed it. Two paths that part ways are unrelated, so
# a step that the reader does not understand can only make it quieter.
Rows = tuple[object, ...]


class Side(Struct, frozen=True):
    """One side of a split."""

    split: object
    location: Location
    test: bool
    fold: bool = False
    shuffled: bool = False


class Slice(Struct, frozen=True):
    bounds: tuple[object, object]
    window: bool = False  # it slides, as `[i - 7 : i]` does


class Mask(Struct, frozen=True):
    condition: object


class Stack(Struct, eq=False):
    """Tables on top of each other."""

    parts: tuple[Rows, ...]


def fresh() -> Rows:
    return (object(),)


def stacked(parts: list[Rows]) -> Rows:
    if len(set(parts)) == 1:
        return parts[0]
    inner = [each for part in parts if isinstance(part[-1], Stack) for each in part[-1].parts]
    shared = min(_common(parts[0], part) for part in parts)
    return (*parts[0][:shared], Stack(tuple(dict.fromkeys(parts + inner))))


def within(inner: Rows, outer: Rows | None) -> bool:
    if outer is None:
        return False
    parts = outer[-1].parts if isinstance(outer[-1], Stack) else ()
    return any(inner[: len(each)] == each for each in (outer, *parts))


def shares(table: Rows, seen: Rows, *, shuffled: bool) -> bool:
    """Whether the rows that are held out of this table hold some that were seen."""
    if within(table, seen) or not shuffled:
        return within(table, seen)
    at = _common(table, seen)
    # Two conditions may exclude each other, and a condition says nothing of a later split.
    filtered = at and all(isinstance(step, Mask) for step in seen[at:])
    if filtered and not any(isinstance(step, Mask | Side) for step in table[at : at + 1]):
        return True
    stacks = (step for step in table if isinstance(step, Stack))
    return any(within(part, seen) for stack in stacks for part in stack.parts)


def sides(rows: Rows) -> list[Side]:
    return [step for step in rows if isinstance(step, Side)]


def is_test(rows: Rows) -> bool:
    return any(side.test for side in sides(rows))


def from_split(rows: Rows) -> Rows:
    """The steps from the first split on. They are the same for `X_test` and `y_test`."""
    return next((rows[at:] for at, step in enumerate(rows) if isinstance(step, Side)), rows)


def parting(first: Rows, second: Rows) -> tuple[object, object] | None:
    """The steps at which they part ways; None if one holds the other."""
    if within(first, second) or within(second, first):
        return None
    at = _common(first, second)
    return first[at], second[at]


def apart(first: Rows, second: Rows) -> bool:
    """Whether they may share no row. The test rows of two splits of one table do share some."""
    if sides(first) and sides(second):
        first, second = from_split(first), from_split(second)
    match parting(first, second):
        case (Side(split=one), Side(split=other)):
            return one is other
        case steps:
            return steps is not None


def _common(first: Rows, second: Rows) -> int:
    differ = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differ, min(len(first), len(second)))
