"""What `--format` prints: one module a format, each with a `render(results)`."""

from importlib import import_module

from featlint.core.errors import InputError, suggestion
from featlint.core.result import Result

FORMATS = ("text", "json", "markdown", "sarif", "junit", "github")


def render(results: list[Result], format: str, *, color: bool = False) -> str:
    """The results in this format, with no final line break. Only `text` has colour."""
    if format not in FORMATS:
        raise InputError(f"There is no format `{format}`.{suggestion(format, FORMATS)}")
    # Imported on demand, so that a commit does not wait for the XML and URL libraries.
    module = import_module(f"{__name__}.{format}")
    return module.render(results, color) if format == "text" else module.render(results)
