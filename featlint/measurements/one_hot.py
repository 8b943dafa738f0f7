"""Sets of 0/1 columns that together spell one category, and so count as one feature."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from featlint.stats import Array

SEPARATORS = "_=.:[- "
# Unrelated flags would meet in this many rows, so that never meeting is a 5% chance at most.
EXPECTED_MEETINGS = 3


class OneHot(NamedTuple):
    name: str
    columns: list[str]


def one_hot_sets(columns: Mapping[str, Array]) -> list[OneHot]:
    """Flags that never meet in a row. They share the start of their names, or else stand side by
    side and leave no row out. `columns` are in the table's order."""
    flags = {name: x == 1 for name, x in columns.items() if np.nanmin(x) == 0 and np.nanmax(x) == 1}
    by_start: dict[str, list[str]] = {}
    for name in flags:
        for end in re.finditer(f"(?<=.)[{re.escape(SEPARATORS)}]", name):
            by_start.setdefault(name[: end.end()], []).append(name)
    found = []
    for start in sorted(by_start, key=len):
        names = [name for name in by_start[start] if name in flags]
        if len(names) > 1 and _exclusive([flags[name] for name in names]):
            found.append(OneHot(start.rstrip(SEPARATORS), names))
            flags = {name: flag for name, flag in flags.items() if name not in names}
    return [*found, *_partitions(flags)]


def joined(groups: Iterable[Sequence[str]]) -> list[list[str]]:
    """With the groups that share a name merged."""
    group_of: dict[str, list[str]] = {}
    for group in groups:
        merged = list(dict.fromkeys(n for name in group for n in group_of.get(name, [name])))
        group_of |= dict.fromkeys(merged, merged)
    return list({id(group): group for group in group_of.values()}.values())


def _exclusive(flags: list[Array]) -> bool:
    shares = np.mean(flags, axis=1)
    meetings = len(flags[0]) * (shares.sum() ** 2 - shares @ shares) / 2
    return bool(meetings >= EXPECTED_MEETINGS and np.sum(flags, axis=0).max() == 1)


def _partitions(flags: Mapping[str, Array]) -> Iterator[OneHot]:
    """Of three or more. Two columns that are each other's opposite are twins."""
    names, start = list(flags), 0
    while start < len(names):
        covered, end = flags[names[start]], start + 1
        while end < len(names) and not (covered & flags[names[end]]).any():
            covered, end = covered | flags[names[end]], end + 1
        if whole := covered.all() and end - start > 2:
            yield OneHot(f"{names[start]} to {names[end - 1]}", names[start:end])
        start = end if whole else start + 1
