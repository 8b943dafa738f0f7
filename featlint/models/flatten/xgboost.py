"""XGBoost's JSON format."""

import json
from typing import Any

import numpy as np

from featlint.models.forest import Forest, Tree, assembled


def best_rounds(booster: Any) -> Any:
    """The rounds that predictions use after early stopping."""
    best = booster.attr("best_iteration")
    return booster if best is None else booster[: int(best) + 1]


def flatten(booster: Any) -> Forest:
    saved = json.loads(best_rounds(booster).save_raw("json"))
    model = saved["learner"]["gradient_booster"]["model"]
    return assembled(list(map(_tree, model["trees"], model["tree_info"])), single=True)


def _tree(saved: dict[str, Any], output: int) -> Tree:
    left = np.array(saved["left_children"])
    conditions = np.array(saved["split_conditions"], np.float32).astype(float)
    tree = Tree(
        feature=np.where(left < 0, -1, saved["split_indices"]),
        threshold=np.nextafter(conditions, -np.inf),  # XGBoost sends an equal value right
        left=left,
        right=np.array(saved["right_children"]),
        missing_right=np.array(saved["default_left"]) == 0,
        values=conditions[:, None],
        output=output,
    )
    for node, start, size in zip(
        *(saved[f"categories_{part}"] for part in ("nodes", "segments", "sizes")), strict=True
    ):
        tree.mirror(node, np.array(saved["categories"][start : start + size]))
    return tree
