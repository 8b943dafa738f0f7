"""The PDF, by WeasyPrint."""

import gc
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType

import msgspec

from featlint.core.errors import InputError
from featlint.core.result import Result
from featlint.output.report.document import PAPER, render

NO_PANGO = (
    "A PDF needs the Pango library, which could not be loaded. Install it with "
    "`sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu), "
    "`sudo dnf install pango` (Fedora) or `brew install pango` (macOS), "
    "or ask for an .html report, which needs nothing."
)


def weasyprint() -> ModuleType:
    try:
        # Without Pango, the import prints a banner where the results go.
        with redirect_stdout(io.StringIO()), _no_collection():
            import weasyprint
    except OSError as error:
        raise InputError(NO_PANGO) from error
    return weasyprint


def pdf(result: Result, templates: Path | None) -> bytes:
    library = weasyprint()
    offline = library.URLFetcher(allowed_protocols={"data"})
    day = datetime.fromisoformat(result.provenance.date or "2000-01-01").replace(tzinfo=UTC)
    attachment = library.Attachment(
        file_obj=io.BytesIO(msgspec.json.encode(result)),
        name="featlint.json",
        description="The full result that this report was made from",
        created=day,
        modified=day,
        relationship="Source",
    )
    with _no_collection(), _dated(day):
        # The summary's length is an estimate, which wide letters or fonts can defeat.
        for lines in (PAPER.summary_lines, PAPER.summary_lines - 6, 0):
            medium = msgspec.structs.replace(PAPER, summary_lines=lines)
            source = render(result, medium, templates)
            document = library.HTML(string=source, url_fetcher=offline).render()
            if not any("summary-end" in page.anchors for page in document.pages[1:]):
                break
        return document.write_pdf(attachments=[attachment])


@contextmanager
def _no_collection() -> Iterator[None]:
    """Layout makes many objects and keeps them, so searching them for garbage is wasted time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def _dated(day: datetime) -> Iterator[None]:
    """fontTools stamps embedded fonts with the clock unless this variable names a time."""
    name = "SOURCE_DATE_EPOCH"
    before = os.environ.get(name)
    os.environ[name] = str(int(day.timestamp()))
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
