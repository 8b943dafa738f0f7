"""featlint from Python."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from featlint.api.result import LintResult
from featlint.config.load import DEFAULT, from_keys, load
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.findings import Severity
from featlint.core.text import listed
from featlint.engine import run
from featlint.engine.options import RunOptions
from featlint.models.safety import trusted
from featlint.sources import session

__all__ = ["LintResult", "lint"]


def lint(
    data: Any = None,
    *,
    config: str | PathLike[str] | None = None,
    model: Any = None,
    select: str | Iterable[str] = (),
    ignore: str | Iterable[str] = (),
    fail_on: Severity = "error",
    static: bool = False,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    trust_code: bool = False,
    **keys: Any,
) -> LintResult:
    """Lint a table, as `featlint check` does. Bad input raises `InputError`.

    `data` is a path, a URL, a query's mapping, or a pandas or polars frame. `keys` are those of a
    config, such as `target`. `model` is an estimator, fitted or not, or the config's mapping.
    With `config`, that file gives the keys; a frame or an estimator replaces the one it names.
    """
    if fail_on not in ("error", "warning"):
        raise InputError(f"`fail_on` must be `error` or `warning`, but it is `{fail_on}`.")
    if jobs is not None and (not isinstance(jobs, int) or jobs < 1):
        raise InputError(f"`jobs` must be a whole number of at least 1, but it is `{jobs}`.")
    if isinstance(data, str | PathLike) or (isinstance(data, Mapping) and "sql" in data):
        keys["data"], data = data, None
    if isinstance(model, Mapping):
        keys["model"], model = model, None
    elif isinstance(model, str | PathLike | type):
        raise InputError(
            "`model` must be an estimator, such as `Ridge()`, or a mapping with `class` or `path`."
        )
    options = RunOptions(
        select=_names(select),
        ignore=_names(ignore),
        fail_on=fail_on,
        static=static,
        jobs=jobs,
        cache=cache,
        scheduler=scheduler,
        trust_code=trust_code,
        charts=True,
        command="featlint.lint(...)",
    )
    loaded = _from_keys(keys, data) if config is None else _from_file(Path(config), keys)
    # An estimator replaces the config's model, which the result must then not describe.
    settings = loaded.settings if model is None else replace(loaded.settings, model=None)
    with session.opened(trusted(trust_code)):
        result = run.lint(replace(loaded, settings=settings), options, data, model)
    return LintResult(result, loaded)


def _names(rules: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(map(str.strip, rules.split(",") if isinstance(rules, str) else rules))


def _from_keys(keys: dict[str, Any], frame: Any) -> Config:
    if frame is None and "data" not in keys:
        raise InputError("Give `lint` a table and its `target`, or else `config`.")
    if Path(str(keys.get("data", ""))).suffix in (".yaml", ".yml"):
        raise InputError("The first argument is a table. Give a config as `lint(config=...)`.")
    return from_keys(keys, declared=keys.get("split") is not None)


def _from_file(path: Path, keys: dict[str, Any]) -> Config:
    if keys:
        raise InputError(f"With `config`, set {listed(list(keys))} in that file.")
    return load(path / DEFAULT if path.is_dir() else path)
