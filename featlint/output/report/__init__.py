"""The review report: one set of templates, as an HTML page, a PDF or a notebook's view."""

from pathlib import Path

from featlint.core.errors import InputError
from featlint.core.files import write
from featlint.core.result import Result
from featlint.output.report import printing
from featlint.output.report.document import NOTEBOOK, SCREEN, render

__all__ = ["check", "html", "notebook", "pdf", "save"]


def html(result: Result, templates: Path | None = None) -> str:
    """One file that needs no script and no network. `templates` is a folder of overrides."""
    return render(result, SCREEN, templates)


def pdf(result: Result, templates: Path | None = None) -> bytes:
    """The same report on A4 pages, with the JSON result attached."""
    return printing.pdf(result, templates)


def notebook(result: Result) -> str:
    """The page inside a frame, so that its styles and the notebook's never meet."""
    return render(result, NOTEBOOK, None, "notebook.html", page=render(result, NOTEBOOK, None))


def check(path: Path) -> None:
    """Refuse a report that cannot be made, before any work is spent on it."""
    if path.suffix.lower() == ".pdf":
        printing.weasyprint()
    elif path.suffix.lower() != ".html":
        raise InputError(f"Cannot write a report to {path}: its name must end in .html or .pdf.")


def save(result: Result, path: Path, templates: Path | None = None) -> None:
    check(path)
    is_pdf = path.suffix.lower() == ".pdf"
    write(path, pdf(result, templates) if is_pdf else html(result, templates).encode())
