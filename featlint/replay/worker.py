"""The separate process in which a function or a query runs: python -m featlint.replay.worker

It reads a line for each build, and answers with a line: empty, or what went wrong.
"""

import importlib
import inspect
import json
import os
import pickle
import re
import sys
import traceback
from collections.abc import Callable
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import feather

from featlint.config.schema import Settings
from featlint.sources.frames import Frame


def function(job: dict[str, Any], tables: dict[str, pa.Table]) -> Any:
    make, frames = _loaded(job), {}
    hints = {name: str(hint) for name, hint in getattr(make, "__annotations__", {}).items()}
    for name, table in tables.items():
        hint = hints.get(name, "")
        unsaid = not hint and not job["pickled"]
        if (
            name in job["polars"]
            or re.search(r"polars|\bpl\.", hint)
            or (unsaid and _in_polars(make))
        ):
            frame = importlib.import_module("polars").from_arrow(table)
            frames[name] = frame.lazy() if "LazyFrame" in hint else frame
        else:
            frames[name] = table.to_pandas()
    return make(**frames)


def _in_polars(make: Callable[..., Any]) -> bool:
    """Whether its module imports polars, and neither it nor its body wants pandas."""
    found = vars(sys.modules[make.__module__]).items()
    modules = {name: each.__name__ for name, each in found if inspect.ismodule(each)}
    own = {modules.get(name) for name in getattr(getattr(make, "__code__", None), "co_names", ())}
    used = own & {"pandas", "polars"} or set(modules.values())
    return "polars" in used and "pandas" not in used and "from_pandas" not in make.__code__.co_names


def _loaded(job: dict[str, Any]) -> Callable[..., Any]:
    """Anew for each build, so that nothing the project's modules remember carries over."""
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(job["root"]):
            del sys.modules[name]
    if job["pickled"]:
        return pickle.loads(Path(job["pickled"]).read_bytes())
    place, _, name = job["function"].rpartition(":")
    if not place.endswith(".py"):
        return getattr(importlib.import_module(place), name)
    path = Path(place).absolute()
    sys.path.insert(0, str(path.parent))
    spec = spec_from_file_location("featlint_build", path)
    assert spec and spec.loader
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return getattr(module, name)


def query(job: dict[str, Any], tables: dict[str, pa.Table]) -> Any:
    import duckdb

    with duckdb.connect(config={"threads": 1}) as database:
        for name, table in tables.items():
            database.register(name, table)
        return pa.table(database.sql(Path(job["sql"]).read_text("utf-8-sig")))


def as_arrow(built: Any) -> pa.Table:
    if isinstance(built, pd.DataFrame):
        built = built.reset_index(
            [n for n in built.index.names if n is not None and n not in built]
        )
    elif hasattr(built, "collect"):
        built = built.collect()
    if not hasattr(built, "columns"):
        raise TypeError(f"it must return a pandas or polars frame, not {type(built).__name__}")
    return Frame(built, Settings(target="")).rows


def main() -> None:
    # The user's code may print, or ask for input.
    jobs, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    for job in map(json.loads, jobs):
        problem = ""
        try:
            os.chdir(job["folder"])
            sys.path[:] = job["path"]
            tables = {
                name: feather.read_table(path, memory_map=False)
                for name, path in job["inputs"].items()
            }
            built = as_arrow((query if job["sql"] else function)(job, tables))
            feather.write_feather(built, job["output"], "uncompressed")
        except BaseException as error:
            own = [
                f
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename.startswith(job["root"])
            ]
            place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
            problem = f"{type(error).__name__}{place}: {error}"
        print(json.dumps(problem), file=answers, flush=True)


if __name__ == "__main__":
    main()
