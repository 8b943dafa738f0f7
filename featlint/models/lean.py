"""LightGBM's native API, without the second it takes to import scikit-learn and pandas."""

import builtins
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

from featlint.core.errors import InputError

COPY = "_featlint_lightgbm"
OPTIONAL = {"sklearn", "pandas", "matplotlib", "graphviz", "dask", "pyarrow", "cffi", "joblib"}
_lock = threading.Lock()


@contextmanager
def needing_openmp(library: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{library} could not be loaded ({error}). It needs OpenMP: run `brew install libomp` "
            "on macOS, `apt install libgomp1` on Debian or Ubuntu, or `dnf install libgomp`."
        ) from error


def lightgbm() -> ModuleType:
    """The module with `Dataset` and `Booster`.

    It is a private copy under another name, so `import lightgbm` still gives the whole package.
    """
    with _lock, needing_openmp("LightGBM"):
        if COPY not in sys.modules:
            sys.modules[COPY] = _unrun("lightgbm")
            # `compat` holds the optional imports, and copes when they fail.
            compat: Any = _unrun(f"{COPY}.compat")
            compat.__builtins__ = {**vars(builtins), "__import__": _import_unless_optional}
            compat.__spec__.loader.exec_module(compat)
            sys.modules[compat.__name__] = compat
        return import_module(f"{COPY}.basic")


def _unrun(name: str) -> ModuleType:
    spec = find_spec(name)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    return module_from_spec(spec)


def _import_unless_optional(name: str, *args: Any, **keywords: Any) -> ModuleType:
    if name.partition(".")[0] in OPTIONAL:
        raise ImportError(name)
    return builtins.__import__(name, *args, **keywords)
