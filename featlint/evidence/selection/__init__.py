"""Ways to choose features, one file each. `choose` applies one; `ablation` proves it."""

from importlib import import_module

from featlint.evidence.selection.choice import Choice, Request


def run(method: str, request: Request) -> Choice:
    """The verdict of the method in the file of this name, on each column of the request."""
    if not request.columns:
        return {}
    return import_module(f"{__name__}.{method}").select(request)
