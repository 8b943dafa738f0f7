"""Finds the files under `code:` and reports what they do."""

import glob
import re
from pathlib import Path, PurePath

from featlint.code import source
from featlint.code.ledger import Ledger
from featlint.code.statements import Reader
from featlint.config.paths import resolve, shown
from featlint.config.schema import Config
from featlint.core.errors import InputError
from featlint.core.practices import Practice

SUFFIXES = (".py", ".ipynb")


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
        matches = _matches(config, text)
        if not matches:
            raise InputError(
                f"`{text}` under `code` names no Python script or notebook. Give the path of a "
                "`.py` or `.ipynb` file from the config's folder, or a pattern such as `src/*.py`.",
                config.where("code", index),
            )
        for name, path in matches:
            found.setdefault(path.resolve(), shown(config, name))
    return {name: path for path, name in found.items()}


def _matches(config: Config, text: str) -> list[tuple[str, Path]]:
    found = [(text, resolve(config, text))]
    parts = PurePath(text).parts
    wild = [index for index, part in enumerate(parts) if re.search(r"[*?\[]", part)]
    if wild and not _is_code(found[0][1]):
        # The search starts at the first wildcard, so a variable before it stays unexpanded.
        start, pattern = PurePath(*parts[: wild[0]]), PurePath(*parts[wild[0] :])
        folder = resolve(config, str(start))
        # Unlike `Path.glob`, this leaves out hidden folders such as .ipynb_checkpoints.
        names = glob.glob(str(pattern), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [((start / name).as_posix(), folder / name) for name in sorted(names)]
    return [(name, path) for name, path in found if _is_code(path)]


def _is_code(path: Path) -> bool:
    try:
        return path.suffix in SUFFIXES and path.is_file()
    except OSError:  # a name that is too long, or a folder that may not be entered
        return False
