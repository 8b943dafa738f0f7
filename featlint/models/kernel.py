"""The compiled walk through flat trees."""

from typing import Any

import numpy as np
from numba import uint32 as index

from featlint.stats import Array
from featlint.stats.jit import compiled

BLOCK = 64  # rows that go through a tree together


@compiled
def walk(
    nodes: Array,
    members: Array,
    values: Array,
    roots: Array,
    outputs: Array,
    x: Array,
    donors: Array,
    group_of: Array,
    total: Array,
    change: Array,
) -> None:
    """Add each row's leaves to `total`, and to `change[g]` what donating group g alters.

    A shuffle moves a row off its path only at a node where the donor's value goes the other way.
    So each path is walked once, and a detour starts at each group's first such node. Columns
    that stay have the last group. Walkers take one step each in turn, and lists grow by a count
    in place of an `if`, because a mispredicted branch costs more than a whole step.
    """

    # Nested, because numba would count references to an array passed as an argument.
    def child(node: Any, value: float) -> int:
        right = (value > node.threshold) | ((value != value) & node.missing_right)
        step = index(node.left + right * (node.right - node.left))
        if node.levels and value == value:
            listed = 0 <= value < node.levels and members[node.members + int(value)]
            step = index(node.right + listed * (node.left - node.right))
        return step

    groups, width = len(change), values.shape[1]
    room = BLOCK * (groups + 1) + 1
    at, row_of, group_at = np.empty((3, room), np.uint32)  # by walker; the rows' own come first
    moving = np.empty(room, np.uint32)
    seen = np.zeros((BLOCK, groups + 1), np.int64)  # the last visit that made this detour
    visit = 0
    both = np.empty((BLOCK, x.shape[1], 2))  # a row's own value, and its donor's
    for first in range(0, len(x), BLOCK):
        rows = min(BLOCK, len(x) - first)
        for row in range(rows):
            own, given = index(first + row), index(donors[first + row])
            for column in range(x.shape[1]):
                both[row, column, 0], both[row, column, 1] = x[own, column], x[given, column]
        for tree in range(len(roots)):
            visit += 1
            for row in range(rows):
                at[row], moving[row], seen[row, groups] = roots[tree], row, visit
            walkers, count = rows, rows * (nodes[roots[tree]].feature >= 0)
            while count:
                before, count = count, 0
                for i in range(before):
                    row = moving[i]
                    node = nodes[at[row]]
                    column = index(node.feature)
                    at[row] = step = child(node, both[row, column, 0])
                    moving[index(count)] = row
                    count += nodes[step].feature >= 0
                    if groups:
                        other, group = child(node, both[row, column, 1]), group_of[column]
                        new = (other != step) & (seen[row, group] != visit)
                        seen[row, group] = max(seen[row, group], visit * new)
                        last = index(walkers)
                        at[last], row_of[last], group_at[last] = other, row, group
                        walkers += new

            for walker in range(rows, walkers):
                moving[index(count)] = walker
                count += nodes[at[index(walker)]].feature >= 0
            while count:
                before, count = count, 0
                for i in range(before):
                    detour = moving[i]
                    node, row = nodes[at[detour]], row_of[detour]
                    column = index(node.feature)
                    value = both[row, column, index(group_of[column] == group_at[detour])]
                    at[detour] = step = child(node, value)
                    moving[index(count)] = detour
                    count += nodes[step].feature >= 0

            for k in range(width):
                output = index(outputs[tree] + k)
                for row in range(rows):
                    total[first + row, output] += values[at[row], k]
                for walker in range(rows, walkers):
                    row, leaf = row_of[index(walker)], at[index(walker)]
                    difference = values[leaf, k] - values[at[row], k]
                    change[group_at[index(walker)], index(first + row), output] += difference
