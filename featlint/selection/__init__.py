"""Ways to choose features, one file each. `choose` applies one; `ablation` proves it."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from featlint.selection.choice import Choice, Request

# Each is the `select` function in the file of its name. `featlint select` offers the first five.
METHODS = ("workflow", "boruta", "stability", "mrmr", "lasso", "permutation", "shap")
OFFERED = METHODS[:5]


def run(method: str, request: Request) -> Choice:
    """The method's verdict on each column of the request."""
    assert method in METHODS
    return import_module(f"{__name__}.{method}").select(request) if request.columns else {}
