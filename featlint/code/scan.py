"""Finds the files under `code:` and reports what they do."""

from pathlib import Path

from featlint.code import source, verdicts
from featlint.code.reader import Reader
from featlint.code.trace import Trace
from featlint.config.paths import scripts, shown
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.findings import Location
from featlint.core.practices import Practice


def scan(config: Config) -> list[Practice]:
    """In the order of files and lines. The code is parsed and never run."""
    trace = Trace(config.settings)
    parsed = {name: source.cells(path, name) for name, path in files(config).items()}
    Reader(trace, parsed).read()
    if not config.declared and not trace.trains:  # the code is all there is, and shows nothing
        what = "no split and no fit of a model was recognised, so there was nothing to check"
        trace.skip(what, Location(next(iter(parsed)), 1))
    return verdicts.practices(trace)


def files(config: Config) -> dict[str, Path]:
    """Each file once, by the name under which it is shown."""
    found: dict[Path, str] = {}
    for index, text in enumerate(config.settings.code):
        matches = scripts(config, text)
        if not matches:
            raise InputError(
                f"`{text}` under `code` names no Python script or notebook. Give the path of a "
                "`.py` or `.ipynb` file from the config's folder, or a pattern such as `src/*.py`.",
                config.where("code", index),
            )
        for name, path in matches:
            found.setdefault(path.resolve(), shown(config, name))
    return {name: path for path, name in found.items()}
