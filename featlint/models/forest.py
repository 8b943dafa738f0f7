"""One flat form for every tree model, and permutation that follows each row's path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from featlint.stats import Array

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
        ("missing_right", "?"),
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
    single: bool = False  # the library rounds its input to single precision

    def is_sound(self, columns: int) -> bool:
        """Every path stays in bounds and ends. The kernel itself checks nothing."""
        at = np.flatnonzero(self.nodes["feature"] >= 0)
        splits = self.nodes[at]
        children = np.stack([splits["left"], splits["right"]])
        return bool(
            len(self.values) == len(self.nodes)
            and (splits["feature"] < columns).all()
            and ((at < children) & (children < len(self.nodes))).all()
            and (splits["members"] + splits["levels"] <= len(self.members)).all()
            and (
                (self.outputs >= 0) & (self.outputs + self.values.shape[1] <= len(self.base))
            ).all()
        )

    @cached_property
    def tested(self) -> set[int]:
        """The columns that some node splits on."""
        return set(np.flatnonzero(np.bincount(self.nodes["feature"] + 1)[1:]).tolist())

    def raw(self, x: Array) -> Array:
        """Rows by outputs, before the link."""
        x = self._read(x)
        return self._walk(x, np.arange(len(x)), np.zeros(x.shape[1]), 0)[0]

    def predict(self, x: Array) -> Array:
        return linked(self.raw(x), self.link)

    def shuffled(
        self, x: Array, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array | None]:
        """As `Fitted.shuffled`, for groups of this matrix's columns."""
        used = [not self.tested.isdisjoint(group) for group in groups]
        wanted = [group for group, is_used in zip(groups, used, strict=True) if is_used]
        predictions = self._shuffled(self._read(x), wanted, donors)
        return (next(predictions) if is_used else None for is_used in used)

    def _read(self, x: Array) -> Array:
        return np.ascontiguousarray(x.astype(np.float32) if self.single else x, float)

    def _shuffled(
        self, x: Array, groups: Sequence[Sequence[int]], donors: Array
    ) -> Iterator[Array]:
        donors = np.arange(len(x))[donors]  # checks their range
        step = max(1, MOST_CELLS // max(1, len(x) * len(self.base)))
        for start in range(0, len(groups), step):
            batch = groups[start : start + step]
            group_of = np.full(x.shape[1], len(batch))
            for number, group in enumerate(batch):
                group_of[list(group)] = number
            total, changes = self._walk(x, donors, group_of, len(batch))
            for change in changes:
                yield linked(total + change, self.link)

    def _walk(self, x: Array, donors: Array, group_of: Array, groups: int) -> tuple[Array, Array]:
        from featlint.models.kernel import walk  # numba is slow to import

        def plain(array: Array, dtype: type | np.dtype) -> Array:
            # Any other type or layout would compile the kernel again.
            return np.require(array, dtype, ["C", "W"])

        total = np.tile(self.base.astype(float), (len(x), 1))
        change = np.zeros((groups, *total.shape))
        walk(
            plain(self.nodes, NODE),
            plain(self.members, bool),
            plain(self.values, float),
            plain(self.roots, np.int32),
            plain(self.outputs, np.int32),
            plain(x, float),
            plain(donors, np.int64),
            plain(group_of, np.uint32),
            total,
            change,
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


def agreement(raw: Array, predictions: Array) -> tuple[Link, Array] | None:
    """The link and base under which these sums are these predictions, if there are any.

    Reading both off the real model's output spares knowing each library's objectives.
    """
    real = predictions.reshape(len(predictions), -1).astype(float)
    spread = np.ptp(real, axis=0).max()
    if raw.shape != real.shape or not spread > 0:
        return None
    precision = 1e-5 if predictions.dtype == np.float32 else 1e-10
    tolerance = 1e-6 * spread + precision * np.abs(real).max()
    # Far from 0 and 1, a probability keeps its digits.
    row = np.minimum(real, np.abs(1 - real)).min(axis=1).argmax()
    with np.errstate(all="ignore"):
        log = np.log(real[row])
        inverses: dict[Link, Array] = {
            "identity": real[row],
            "logistic": log - np.log1p(-real[row]),
            "softmax": log,
            "exp": log,
        }
        for link, inverse in inverses.items():
            base = inverse - raw[row]
            if np.abs(linked(raw + base, link).reshape(real.shape) - real).max() <= tolerance:
                return link, base
    return None


@dataclass
class Tree:
    """One tree's nodes, numbered from its root, on their way into a `Forest`."""

    feature: Array
    threshold: Array
    left: Array
    right: Array
    missing_right: Array
    values: Array
    output: int
    sets: dict[int, Array] = field(default_factory=dict)  # by node: the codes that go left

    def mirror(self, node: int, codes: Array) -> None:
        """Record a categorical split whose listed codes go right."""
        self.left[node], self.right[node] = self.right[node], self.left[node]
        self.missing_right[node] = not self.missing_right[node]
        self.sets[node] = codes


def assembled(trees: Sequence[Tree], single: bool = False) -> Forest:
    sizes = np.array([len(tree.feature) for tree in trees])
    roots = np.cumsum(sizes) - sizes
    nodes = np.zeros(sizes.sum(), NODE)
    for name in ("feature", "threshold", "left", "right", "missing_right"):
        nodes[name] = np.concatenate([getattr(tree, name) for tree in trees])
    for side in ("left", "right"):
        nodes[side] += np.repeat(roots, sizes)
    members, start = [np.zeros(0, bool)], 0
    for root, tree in zip(roots, trees, strict=True):
        for node, codes in tree.sets.items():
            members.append(np.bincount(codes, minlength=1) > 0)
            nodes["members"][root + node], nodes["levels"][root + node] = start, len(members[-1])
            start += len(members[-1])
    values = np.concatenate([tree.values for tree in trees])
    outputs = np.array([tree.output for tree in trees])
    base = np.zeros(outputs.max() + values.shape[1])
    return Forest(nodes, np.concatenate(members), values, roots, outputs, base, single=single)
