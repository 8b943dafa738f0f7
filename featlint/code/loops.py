"""What a loop's variable holds."""

from functools import reduce

from featlint.code.call import Call
from featlint.code.rows import Side
from featlint.code.values import INHERITED, Kind, Trait, Value, listing
from featlint.core.findings import Location

MOST_TABLES = 4  # as in `for table in (train, test)`, where the body is read once for each


def elements(collected: Value) -> list[Value]:
    tables = collected.items or []
    if 0 < len(tables) <= MOST_TABLES and all(t.kind is Kind.OTHER and t.taints for t in tables):
        return tables
    return [element(collected)]


def element(collected: Value) -> Value:
    if collected.kind is Kind.FOLDS:
        return collected
    if collected.each:
        return collected.each
    if collected.kind is Kind.NAMES:
        made = listing(collected.names if collected.complete else (), complete=collected.complete)
    elif collected.kind in (Kind.OTHER, Kind.GROUPS):
        made = Value(gives=collected.gives, traits=collected.traits & INHERITED)
    else:
        made = collected.alike()
    return made.having(Trait.LOOPED)


def wrapped(call: Call) -> Value | None:
    """`enumerate` and progress bars."""
    inner = call.arg(0, "iterable")
    if call.name != "enumerate":
        return inner
    if inner.kind not in (Kind.FOLDS, Kind.NAMES, Kind.OTHER):
        return None
    return Value(each=Value(items=[Value().having(Trait.LOOPED), element(inner)]))


def reduced(call: Call) -> Value | None:
    """`functools.reduce` over a literal list, such as of a pipeline's steps."""
    function, items = call.arg(0).function, call.arg(1).items
    if not function or not items:
        return None
    return reduce(lambda done, item: function([done, item], {}), [*call.args[2:], *items])


def part(value: Value, index: int) -> Value:
    """One of the values that it is unpacked into."""
    if value.kind is Kind.FOLDS and isinstance(at := value.rows[0], Location):
        shuffled = Trait.SHUFFLES in value.traits
        return value.narrowed(Side(value, at, test=bool(index), fold=True, shuffled=shuffled))
    if value.kind in (Kind.OTHER, Kind.NAMES):
        return Value(gives=value.gives, traits=value.traits & {Trait.LOOPED, *INHERITED})
    return value.alike()
