"""Finds the files under `code:` and reports what they do."""

from pathlib import Path

from featlint.code import source
from featlint.code.ledger import Ledger
from featlint.code.statements import Reader
from featlint.config.paths import scripts, shown
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.practices import Practice


def scan(config: Config) -> list[Practice]:
    """In the order of files and lines. The code is parsed and never run."""
    ledger = Ledger()
    for name, path in files(config).items():
        Reader(ledger, config.settings.target).read(source.cells(path, name))
    return ledger.practices()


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
