"""The PDF, by WeasyPrint."""

import gc
import io
import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import UTC, datetime
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from featlint.core.errors import InputError
from featlint.core.result import Result
from featlint.output.report.document import PAPER, render
from featlint.output.safe import visible

NO_PANGO = (
    "A PDF needs the Pango library, which could not be loaded. Install it with "
    "`sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0` (Debian, Ubuntu), "
    "`sudo dnf install pango` (Fedora) or `brew install pango` (macOS), "
    "or ask for an .html report, which needs nothing."
)
NO_FONT = (
    "warning: the PDF shows boxes for characters that no installed font has, such as %s. Install a "
    "font for them (Noto covers most: `fonts-noto-cjk`, `fonts-noto-core`), or use an .html report."
)
FEWER_LINES = [PAPER.summary_lines - fewer for fewer in (3, 6, 10)]
MISSING_GLYPH = re.compile(r"^\.notdef .*\(U\+([0-9A-F]+)\)$")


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

    def laid_out(**changes: int) -> Any:
        source = render(result, msgspec.structs.replace(PAPER, **changes), templates)
        return library.HTML(string=source, url_fetcher=offline).render()

    with _no_collection(), _dated(day), _reporting_missing_glyphs():
        # The summary's length is an estimate, which wide letters or fonts can defeat.
        if _overflows(document := laid_out()):
            trials = (
                n for n in FEWER_LINES if not _overflows(laid_out(summary_lines=n, trial=True))
            )
            document = laid_out(summary_lines=next(trials, 0))
        return document.write_pdf(attachments=[attachment])


def _overflows(document: Any) -> bool:
    return any("summary-end" in page.anchors for page in document.pages[1:])


@contextmanager
def _reporting_missing_glyphs() -> Iterator[None]:
    """WeasyPrint draws a box for a character that no font has, and tells only its own log."""
    missing: dict[str, None] = {}

    def note(record: logging.LogRecord) -> bool:
        if found := MISSING_GLYPH.search(record.getMessage()):
            missing[chr(int(found[1], 16))] = None
        return not found

    log = logging.getLogger("weasyprint")
    log.addFilter(note)
    try:
        yield
    finally:
        log.removeFilter(note)
    if missing:
        logging.getLogger("featlint").warning(NO_FONT, visible(" ".join(list(missing)[:10])))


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
