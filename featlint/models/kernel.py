"""The compiled walk through flat trees."""

from collections.abc import Callable
from typing import Any

from numba import njit

from featlint.data.dataset import Array


def compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return njit(cache=True, nogil=True)(function)
    except RuntimeError:  # neither the install folder nor the user's cache folder is writable
        return njit(nogil=True)(function)


@njit(inline="always")
def goes_right(node: Any, value: float, members: Array) -> bool:
    if value != value:
        return node.gap_right
    if node.levels == 0:
        return value > node.threshold
    return not (0 <= value < node.levels and members[node.members + int(value)])


@compiled
def walk(
    nodes: Array,
    members: Array,
    values: Array,
    roots: Array,
    outputs: Array,
    x: Array,
    donated: Array,
    group_of: Array,
    total: Array,
    change: Array,
    seen: Array,
) -> None:
    """Add each row's leaves to `total`, and to `change[g]` what differs when group g is donated.

    A shuffle moves a row off its path only at a node where the donor's value goes the other way,
    so each path is walked once, and a group is re-routed from the first such node.
    """
    width = values.shape[1]
    visit = 0
    for tree in range(len(roots)):
        output = outputs[tree]
        for row in range(len(x)):
            leaf = roots[tree]
            while nodes[leaf].feature >= 0:
                node = nodes[leaf]
                leaf = node.right if goes_right(node, x[row, node.feature], members) else node.left
            for k in range(width):
                total[row, output + k] += values[leaf, k]
            if len(seen) == 0:
                continue
            visit += 1
            at = roots[tree]
            while at != leaf:
                node = nodes[at]
                right = goes_right(node, x[row, node.feature], members)
                at = node.right if right else node.left
                group = group_of[node.feature]
                if group < 0 or seen[group] == visit:
                    continue
                if goes_right(node, donated[row, node.feature], members) == right:
                    continue
                seen[group] = visit
                other = node.left if right else node.right
                while nodes[other].feature >= 0:
                    node = nodes[other]
                    column = node.feature
                    value = donated[row, column] if group_of[column] == group else x[row, column]
                    other = node.right if goes_right(node, value, members) else node.left
                for k in range(width):
                    change[group, row, output + k] += values[other, k] - values[leaf, k]
