"""Parses a script or a notebook into cells. A script is one cell."""

import ast
import io
import json
import re
import textwrap
import tokenize
import warnings
from importlib.util import decode_source
from pathlib import Path

from msgspec import Struct

from featlint.code.taints import Place
from featlint.core.errors import InputError
from featlint.core.findings import Location

LARGEST_FILE = 200_000_000  # bytes; a notebook holds its pictures
MOST_CODE = 1_000_000  # characters in one file
IGNORE = re.compile(r"#\s*featlint:\s*ignore\[([^\]]*)\]")
OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun)")
TIMED = re.compile(r"%time +")
MAGIC = re.compile(
    r"^([ \t]*)(?:(?:\w+ *= *)?(?:!(?!=)|%%?[A-Za-z])|\?|[\w.]+\?\??$|(?:pip|conda|cd|ls) +[\w/.~])"
    r"(?:.*\\\n)*.*",
    re.MULTILINE,
)
ASSIGNED = re.compile(r"^([\w, \t]+)=", re.MULTILINE)


class Cell(Struct):
    path: str
    number: int | None
    body: list[ast.stmt] = []
    ignores: dict[int, set[str]] = {}  # by line
    error: tuple[str, Location] | None = None  # why it could not be parsed, and where
    assigned: list[str] = []  # then, the names that it seems to set

    def place(self, statement: ast.stmt, inherited: frozenset[str]) -> Place:
        """A compound statement's own lines end where its body starts."""
        first, body = statement.lineno, getattr(statement, "body", None)
        if not self.ignores:
            return Place(Location(self.path, first, self.number), inherited)
        last = max(first, body[0].lineno - 1) if body else statement.end_lineno or first
        ignored = [rules for line, rules in self.ignores.items() if first <= line <= last]
        return Place(Location(self.path, first, self.number), inherited.union(*ignored))


def texts(path: Path, name: str) -> dict[int | None, str]:
    """The code by cell."""
    top = Location(name, 1)
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"This file is over {LARGEST_FILE:,} bytes. Clear its outputs.", top)
        text = decode_source(path.read_bytes())
    except OSError as error:
        raise InputError(f"This file cannot be read: {error.strerror}.", top) from None
    except (SyntaxError, ValueError, LookupError):
        raise InputError("This file is not UTF-8 text. Save it as UTF-8.", top) from None
    sources: dict[int | None, str]
    sources = _notebook(text, name) if path.suffix == ".ipynb" else {None: text}
    if sum(map(len, sources.values())) > MOST_CODE:
        raise InputError(f"This file has over {MOST_CODE:,} characters of code. Split it.", top)
    return sources


def cells(path: Path, name: str) -> list[Cell]:
    """The cells in order. Some may be broken, but not all."""
    parsed = [_parse(code, Cell(name, number)) for number, code in texts(path, name).items()]
    errors = [cell.error for cell in parsed if cell.error]
    if errors and len(errors) == len(parsed):
        cause, place = errors[0]
        raise InputError(f"This cannot be read as Python: {cause}.", place)
    return parsed


def _notebook(text: str, name: str) -> dict[int | None, str]:
    """The code by cell. Numbers count Markdown cells too, as in ruff."""
    try:
        notebook = json.loads(text)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        if not language.lower().startswith("python"):
            raise InputError("This notebook is not in Python.", Location(name, 1))
        code = {
            number: "".join(cell["source"])
            for number, cell in enumerate(notebook["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except json.JSONDecodeError as error:
        place = Location(name, error.lineno)
        raise InputError(f"This notebook is not valid JSON: {error.msg}.", place) from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise InputError(
            "This is not a notebook in format 4. Open it in Jupyter and save it again.",
            Location(name, 1),
        ) from None
    return {n: text for n, text in code.items() if text.strip() and not OTHER_LANGUAGE.match(text)}


def _parse(code: str, cell: Cell) -> Cell:
    for tidy in (str, _without_magics):  # a script that was exported from a notebook has them too
        text = tidy(code)
        try:
            with warnings.catch_warnings(action="ignore"):  # such as of "\d" in a string
                cell.body = ast.parse(text).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is binary or nested too deeply")
            place = Location(cell.path, getattr(error, "lineno", None) or 1, cell.number)
        else:
            cell.ignores = _ignores(text) if "featlint:" in text else {}
            return cell
    cell.error = cause, place
    cell.assigned = re.findall(r"\w+", " ".join(ASSIGNED.findall(code)))
    return cell


def _without_magics(code: str) -> str:
    """Every line keeps its number."""
    code = TIMED.sub("", textwrap.dedent(code.replace("\r\n", "\n")))
    return MAGIC.sub(lambda line: f"{line[1]}pass" + "\n" * line[0].count("\n"), code)


def _ignores(code: str) -> dict[int, set[str]]:
    return {
        token.start[0]: set(re.findall(r"[\w-]+", found[1]))
        for token in tokenize.generate_tokens(io.StringIO(code).readline)
        if token.type == tokenize.COMMENT and (found := IGNORE.search(token.string))
    }
