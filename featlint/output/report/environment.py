"""Finding and running templates: the packaged ones, and a team's overrides in a sandbox."""

import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

import featlint.templates
from featlint.core import text
from featlint.core.errors import InputError
from featlint.core.findings import Location
from featlint.output.formats import wording
from featlint.output.report import layout, phrases

PACKAGED = Path(featlint.templates.__file__).parent
SUFFIXES = {".html", ".css", ".js", ".svg"}
FILTERS: dict[str, Callable[..., Any]] = {
    "action": wording.action,
    "arranged": layout.arranged,
    "clipped": phrases.clipped,
    "counted": text.counted,
    "fixed": phrases.fixed,
    "listed": text.listed,
    "percent": text.percent,
    "prose": phrases.prose,
    "sentence": phrases.sentence,
    "short": phrases.short,
    "unnamed": wording.unnamed,
}


def render(name: str, context: dict[str, Any], overrides: Path | None) -> str:
    if overrides is None:
        return _packaged().get_template(name).render(context)
    if not overrides.is_dir():
        raise InputError("`templates` must name a folder.")
    packaged = jinja2.FileSystemLoader(PACKAGED)
    originals = jinja2.PrefixLoader({"featlint": packaged})
    loader = jinja2.ChoiceLoader([originals, _Overrides(overrides), packaged])
    try:
        return _build(ImmutableSandboxedEnvironment, loader).get_template(name).render(context)
    except Exception as error:  # a template can raise anything that an expression can
        missing = isinstance(error, jinja2.TemplateNotFound)
        cause = f"there is no template `{error}`" if missing else str(error).rstrip(".")
        # The folder goes unnamed, since its path may come from an environment variable.
        message = f"The report's `templates` failed: {cause}."
        raise InputError(message, _place(error, overrides)) from error


@cache
def _packaged() -> jinja2.Environment:
    return _build(jinja2.Environment, jinja2.FileSystemLoader(PACKAGED))


def _build(kind: type[jinja2.Environment], loader: jinja2.BaseLoader) -> jinja2.Environment:
    built = kind(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: phrases.visible(value) if type(value) is str else value,
    )
    built.filters.update(FILTERS)
    return built


def _place(error: Exception, folder: Path) -> Location | None:
    """The last line of an override that ran. Jinja puts template lines in the traceback."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if path.suffix in SUFFIXES and path.is_relative_to(folder.resolve()):
            return Location(path.relative_to(folder.resolve()).as_posix(), frame.lineno or 1)
    return None


class _Overrides(jinja2.BaseLoader):
    """Reads templates inside one folder. Jinja's own loader would follow a link out of it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:
        path = (self.folder / template).resolve()
        if not path.is_relative_to(self.folder):
            raise jinja2.TemplateError(f"`{template}` leads outside that folder")
        # The folder may be a whole repository, so its data and settings stay out of reach.
        if path.suffix not in SUFFIXES or not path.is_file():
            raise jinja2.TemplateNotFound(template)
        return path.read_text("utf-8-sig"), str(path), None
