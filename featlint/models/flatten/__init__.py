"""Each library's trees as a `Forest`."""

from dataclasses import replace
from typing import Any

import numpy as np

from featlint.models.flatten import lightgbm, sklearn, xgboost
from featlint.models.forest import Forest, agreement
from featlint.stats import Array


def verified(model: Any, x: Array, predictions: Array) -> Forest | None:
    """The model's flat form, if it has one that reproduces these real predictions."""
    try:
        if hasattr(model, "booster_"):
            forest = lightgbm.flatten(model.booster_.model_to_string())
        elif hasattr(model, "get_booster"):
            if not np.isnan(getattr(model, "missing", np.nan)):
                return None  # the rows checked below may lack the number that it reads as missing
            forest = xgboost.flatten(model.get_booster())
        else:
            forest = sklearn.flatten(model)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None  # not a tree model, or a layout that is not known here
    found = agreement(forest.raw(x), predictions) if forest.is_sound(x.shape[1]) else None
    return found and replace(forest, link=found[0], base=found[1])
