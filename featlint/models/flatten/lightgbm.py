"""LightGBM's text format, which is many times quicker to write and read than its JSON."""

import re

import numpy as np

from featlint.models.forest import NODE, Forest, Link
from featlint.stats import Array

CATEGORICAL, DEFAULT_LEFT, ZERO_IS_MISSING, NAN_IS_MISSING = 1, 2, 4, 8  # bits of `decision_type`


def flatten(text: str, link: Link = "identity") -> Forest:
    """The trees of `Booster.model_to_string()`."""
    text = text.partition("end of trees")[0]

    def lines(key: str) -> list[str]:
        return re.findall(f"\n{key}=(.*)", text)

    def numbers(key: str, dtype: type = int) -> Array:
        return np.array(" ".join(lines(key)).split(), dtype)

    leaves = numbers("num_leaves")
    width = numbers("num_tree_per_iteration")[0]
    # All splits come first, tree by tree, and then all leaves.
    first_split = np.cumsum(leaves - 1) - (leaves - 1)
    splits = (leaves - 1).sum()
    first_leaf = splits + np.cumsum(leaves) - leaves
    tree = np.repeat(np.arange(len(leaves)), leaves - 1)

    nodes = np.zeros(splits + leaves.sum(), NODE)
    nodes["feature"] = -1
    split = nodes[:splits]
    split["feature"] = numbers("split_feature")
    split["threshold"] = numbers("threshold", float)
    for side in ("left", "right"):
        child = numbers(f"{side}_child")
        split[side] = np.where(child < 0, first_leaf[tree] + ~child, first_split[tree] + child)

    kind = numbers("decision_type")
    if (kind & ZERO_IS_MISSING).any():
        raise ValueError("It reads zero as a missing value.")
    categorical = kind & CATEGORICAL > 0
    # A column that had no missing values in training reads a missing value as zero.
    missing_right = np.where(
        kind & NAN_IS_MISSING, kind & DEFAULT_LEFT == 0, split["threshold"] < 0
    )
    split["missing_right"] = missing_right | categorical
    words = np.diff(numbers("cat_boundaries"))
    bits = 32 * words[words > 0]  # each tree's boundaries start again from zero
    split["levels"][categorical] = bits
    split["members"][categorical] = np.cumsum(bits) - bits
    members = numbers("cat_threshold").astype("<u4").view(np.uint8)

    values = np.concatenate([np.zeros(splits), numbers("leaf_value", float)])
    if "\naverage_output" in text:
        values *= width / len(leaves)
    return Forest(
        nodes,
        np.unpackbits(members, bitorder="little").view(bool),
        values[:, None],
        roots=np.where(leaves > 1, first_split, first_leaf),
        outputs=np.arange(len(leaves)) % width,
        base=np.zeros(width),
        link=link,
    )
