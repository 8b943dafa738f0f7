"""scikit-learn's trees, forests and both kinds of gradient boosting."""

from typing import Any

import numpy as np

from featlint.models.forest import Forest, Tree, assembled


def flatten(model: Any) -> Forest:
    if hasattr(model, "_predictors"):
        rounds = model._predictors
        columns, levels = _categories(model)
        trees = [
            _histogram_tree(predictor, output, columns, levels)
            for predictors in rounds
            for output, predictor in enumerate(predictors)
        ]
        return assembled(trees)
    estimators = np.array([model] if hasattr(model, "tree_") else list(model.estimators_), object)
    if estimators.ndim == 2:  # boosting: rounds by outputs
        trees = [
            _tree(estimator, model.learning_rate, output)
            for (_, output), estimator in np.ndenumerate(estimators)
        ]
    elif hasattr(model, "estimators_features_") or hasattr(model, "estimator_weights_"):
        raise TypeError("Its trees see other columns, or are not averaged.")
    else:
        trees = [_tree(estimator, 1 / len(estimators), 0) for estimator in estimators]
    return assembled(trees, single=True)


def _tree(estimator: Any, scale: float, output: int) -> Tree:
    tree = estimator.tree_
    values = tree.value[:, 0]
    if values.shape[1] > 1:
        values = values / values.sum(axis=1, keepdims=True)
    return Tree(
        feature=np.where(tree.children_left < 0, -1, tree.feature),
        threshold=tree.threshold,
        left=tree.children_left,
        right=tree.children_right,
        missing_right=tree.missing_go_to_left == 0,
        values=scale * (values[:, 1:] if values.shape[1] == 2 else values),
        output=output,
    )


def _categories(model: Any) -> tuple[Any, list[Any]]:
    """The model moves its categorical columns to the front, and renumbers their levels."""
    if model.is_categorical_ is None:
        return np.arange(model.n_features_in_), []
    encoder = model._preprocessor.named_transformers_["encoder"]
    levels = [known[known == known] for known in encoder.categories_]
    levels = [np.arange(len(known)) if known.dtype == object else known for known in levels]
    if any(((known % 1 != 0) | (known < 0) | (known > 2**16)).any() for known in levels):
        raise ValueError("Its levels are not small codes.")
    return np.argsort(~model.is_categorical_, kind="stable"), levels


def _histogram_tree(predictor: Any, output: int, columns: Any, levels: list[Any]) -> Tree:
    nodes = predictor.nodes
    tree = Tree(
        feature=np.where(nodes["is_leaf"], -1, columns[nodes["feature_idx"]]),
        threshold=nodes["num_threshold"],
        left=nodes["left"].astype(int),
        right=nodes["right"].astype(int),
        missing_right=nodes["missing_go_to_left"] == 0,
        values=nodes["value"][:, None],
        output=output,
    )
    for node in np.flatnonzero(nodes["is_categorical"] & (nodes["is_leaf"] == 0)).tolist():
        known = levels[nodes["feature_idx"][node]].astype(int)
        words = predictor.raw_left_cat_bitsets[nodes["bitset_idx"][node]].astype("<u4")
        goes_left = np.unpackbits(words.view(np.uint8), bitorder="little")[: len(known)] == 1
        if tree.missing_right[node]:  # an unknown level goes the way of a missing value
            tree.sets[node] = known[goes_left]
        else:
            tree.mirror(node, known[~goes_left])
    return tree
