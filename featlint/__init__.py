"""A linter for machine-learning feature sets.

Each name is imported on first use, because the commit hook passes through here too.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "lint": "api",
    "LintResult": "api",
    "FeatureSelector": "api.selector",
    "InputError": "core.errors",
    # For a rule of your own.
    "rule": "rules",
    "Audit": "rules",
    "Thresholds": "rules",
    "Finding": "core.findings",
    "NotApplicable": "core.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module(f"{__name__}.core").VERSION
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
