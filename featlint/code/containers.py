"""Lists, sets and dicts, as they are filled and emptied."""

from featlint.code import rankings, series
from featlint.code.call import Call
from featlint.code.rows import Side, Slice
from featlint.code.taints import Taints
from featlint.code.trace import Trace
from featlint.code.values import INHERITED, Kind, Trait, Value, summary


def method(call: Call, container: Value, guard: Taints) -> Value | None:
    name, trace = call.name, call.trace
    if container.kind is Kind.OTHER and (container.taints or container.column):
        return None  # a table has methods of these names too
    if name in ("append", "add", "extend", "update"):
        absorb(container, call.args, guard, trace)
        return container if name == "append" else Value()
    if name == "remove" and call.args:
        left = rankings.less(container, call.args[0], trace)
        absorb(container, [call.args[0].alike()], guard, trace)
        container.names, container.traits = left.names, left.traits
        return Value()
    if name in ("pop", "clear") and container.kind is Kind.NAMES:
        container.names, container.traits, container.items = frozenset(), frozenset(), None
    if name in ("items", "values"):
        return container.alike(traits=container.traits & INHERITED)
    return None


def absorb(container: Value, values: list[Value], guard: Taints, trace: Trace) -> None:
    """Put values into a list or a dict, perhaps only when they pass a cut."""
    empty = container.items == []
    complete = container.complete or empty
    container.items = None
    container.traits = container.traits.union(*(value.traits & INHERITED for value in values))
    cuts = [Value(Kind.CHOICE, taints=guard)] if guard else []
    if mixed := summary([container, *values, *cuts]):
        container.become(mixed)
        if mixed.kind is Kind.SCORE:
            container.kind = Kind.SCORES
        certain = [v for v in values if v.complete and Trait.LOOPED not in v.traits]
        container.names = container.names.union(*(value.names for value in certain))
        container.traits -= {Trait.COMPLETE}
        if complete and len(certain) == len(values):
            container.having(Trait.COMPLETE)
    elif empty and len(values) == 1:
        container.become(gathered(values[0], trace))


def gathered(item: Value, trace: Trace) -> Value:
    """A list of pieces such as this one. What was fitted on one piece saw no other."""
    step = item.rows[-1]
    if isinstance(step, Slice) and step.window and item.kind is Kind.OTHER:
        item = series.mark(item, "the sliding window", trace)
    if len(item.rows) == 1 or isinstance(step, Side) or item.kind is Kind.PREDICTIONS:
        return item.without("label")
    return item.anonymous().alike(rows=(*item.rows[:-1], object()))
