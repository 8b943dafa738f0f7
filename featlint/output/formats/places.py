"""Where a code host should pin a finding."""

import os
from pathlib import Path

from featlint.core.findings import Location
from featlint.core.result import Result
from featlint.output.formats.wording import subject


def pin(location: Location | None, result: Result) -> Location | None:
    """A line of a file, with its path from the repository's root.

    Hosts know nothing of cells, so a notebook's findings go on its first line. A finding with no
    place goes on the first line of what was linted.
    """
    path = location.path if location else subject(result)
    if not path:
        return None
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    line = location.line if location and not location.cell else 1
    if (here / path).anchor == root.anchor:  # Windows has no relative path to another drive
        path = os.path.relpath(here / path, root)
    return Location(Path(path).as_posix(), max(line, 1))
