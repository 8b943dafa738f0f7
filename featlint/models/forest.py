"""One flat form for every tree model, and permutation that follows each row's path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from featlint.data.dataset import Array

Link = Literal["identity", "logistic", "softmax", "exp"]

NODE = np.dtype(
    [
        ("threshold", "f8"),  # a number above it goes right
        ("feature", "i4"),  # -1 in a leaf
        ("left", "i4"),
        ("right", "i4"),
        # A categorical split sends code c left if c < levels and Forest.members[members + c].
        ("levels", "i4"),
        ("members", "i4"),
        ("gap_right", "?"),
    ],
    align=True,
)
MOST_CELLS = 4_000_000  # shuffled predictions held at once


@dataclass(frozen=True)
class Forest:
    """A prediction is `link(base + the sum of the row's leaves)`."""

    nodes: Array  # of NODE, for all trees
    members: Array  # bool
    values: Array  # by node: one number, or one for each output
    roots: Array  # by tree
    outputs: Array  # by tree: the first output that its leaves add to
    base: Array  # by output
    link: Link = "identity"

    def raw(self, x: Array) -> Array:
        """Rows by outputs, before the link."""
        return self._walk(x, x, np.full(x.shape[1], -1), 0)[0]

    def predict(self, x: Array) -> Array:
        return linked(self.raw(x), self.link)

    def shuffled(
        self, x: Array, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        """As `Fitted.shuffled`, for groups of this matrix's columns."""
        tested = set(np.unique(self.nodes["feature"]).tolist())
        used = [not tested.isdisjoint(group) for group in groups]
        wanted = [group for group, is_used in zip(groups, used, strict=True) if is_used]
        predictions = self._shuffled(np.ascontiguousarray(x), wanted, donors)
        return (next(predictions) if is_used else None for is_used in used)

    def _shuffled(
        self, x: Array, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array]:
        donated = x[donors]
        step = max(1, MOST_CELLS // max(1, len(x) * len(self.base)))
        for start in range(0, len(groups), step):
            batch = groups[start : start + step]
            group_of = np.full(x.shape[1], -1)
            for number, group in enumerate(batch):
                group_of[list(group)] = number
            total, changes = self._walk(x, donated, group_of, len(batch))
            for change in changes:
                yield linked(total + change, self.link)

    def _walk(self, x: Array, donated: Array, group_of: Array, groups: int) -> tuple[Array, Array]:
        from featlint.models.kernel import walk  # numba is slow to import

        def plain(array: Array, dtype: type | np.dtype) -> Array:
            # Any other type or layout would compile the kernel again.
            return np.require(array, dtype, ["C", "W"])

        total = np.tile(self.base.astype(float), (len(x), 1))
        change = np.zeros((groups, *total.shape))
        rows = plain(x, float)
        walk(
            plain(self.nodes, NODE),
            plain(self.members, bool),
            plain(self.values, float),
            plain(self.roots, np.int32),
            plain(self.outputs, np.int32),
            rows,
            plain(donated, float) if groups else rows,
            plain(group_of, np.int32),
            total,
            change,
            np.zeros(groups, np.int64),
        )
        return total, change


def linked(raw: Array, link: Link) -> Array:
    """Predictions from raw sums; a single output becomes one value a row."""
    if link == "softmax":
        odds = np.exp(raw - raw.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
    if link == "logistic":
        raw = 1 / (1 + np.exp(-np.maximum(raw, -700)))
    elif link == "exp":
        raw = np.exp(raw)
    return raw[:, 0] if raw.shape[1] == 1 else raw
