"""The PDF, as a reader's software sees it."""

import io
import os
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest
import report_samples as samples
from msgspec.structs import replace
from pypdf import PdfReader

from featlint.core.errors import InputError
from featlint.core.result import Declared
from featlint.output import report

try:
    report.check(Path("report.pdf"))
except InputError as error:
    pytest.skip(str(error), allow_module_level=True)


def read(result, templates=None):
    return PdfReader(io.BytesIO(report.pdf(result, templates)))


def words(page):
    """Without spaces, which a PDF's text does not keep reliably."""
    return "".join(page.extract_text().split())


def python(program, **variables):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parent)} | variables
    return subprocess.check_output([sys.executable, "-c", program], env=environment)


def test_it_has_bookmarks_page_numbers_signatures_and_the_result(caplog):
    result = samples.review()
    pdf = read(result)
    assert not caplog.records  # WeasyPrint understood every style and found every link
    titles = [mark.title for mark in pdf.outline if not isinstance(mark, list)]
    assert titles[:2] == ["Summary", "Findings"]
    assert titles[-1] == "Signatures"
    assert len(pdf.outline[2]) == sum(not each.question for each in result.findings)
    for number, page in enumerate(pdf.pages, 1):
        assert f"Page{number}of{len(pdf.pages)}" in words(page)
    assert "Reviewedby" in words(pdf.pages[-1])
    assert pdf.attachments["featlint.json"] == [msgspec.json.encode(result)]


def test_another_process_writes_the_same_bytes():
    program = (
        "import sys, report_samples; from featlint.output import report;"
        "sys.stdout.buffer.write(report.pdf(report_samples.review()))"
    )
    before = dict(os.environ)
    assert python(program, PYTHONHASHSEED="7", TZ="Asia/Tokyo") == report.pdf(samples.review())
    assert dict(os.environ) == before


@pytest.mark.parametrize("style", ["", "html { font-size: 12px }"])
def test_the_summary_fits_one_page(tmp_path, style):
    (tmp_path / "styles").mkdir()
    (tmp_path / "styles" / "custom.css").write_text(style + "#summary ~ section { display: none }")
    declared = Declared(selection=[{"method": "boruta", "fitted_on": "train"}])
    first = words(read(replace(samples.crowded(), declared=declared), tmp_path).pages[0])
    for part in (
        "Notreadytosign",
        "Openquestions",
        "Onthetestrows",
        "flatterthelist",
        "Notcountedintheverdict",
    ):
        assert part in first


def test_a_wide_table_is_capped_and_keeps_the_accused():
    result = replace(samples.wide(2000), charts={}, recommended=None)
    result.features[-2].timing = "suspected leak"
    pdf = read(result)
    text = "".join(map(words, pdf.pages))
    assert len(pdf.pages) <= 8
    assert "TheHTMLreporthas1,985morefeatures" in text
    assert "sensor_1992" in text.partition("Thoseinusecomefirst")[2].partition("Theothers")[0]


def test_characters_that_no_font_has_are_reported(caplog):
    rare = "\U00031349"  # a rare ideograph
    result = replace(samples.static(), notes=[f"`{rare}` is a date."])
    if subprocess.check_output(["fc-list", ":charset=31349"]):
        pytest.skip("a font has it")
    read(result)
    (record,) = caplog.records
    assert "no installed font" in record.message and rare in record.message


def test_local_files_are_not_embedded(tmp_path):
    private = tmp_path / "private.svg"
    private.write_text('<svg xmlns="http://www.w3.org/2000/svg"><text y="20">hidden</text></svg>')
    folder = tmp_path / "team"
    folder.mkdir()
    (folder / "report.html").write_text(
        f'<link rel="attachment" href="{private.as_uri()}">shown<img src="{private.as_uri()}">'
    )
    pdf = read(samples.static(), folder)
    assert list(pdf.attachments) == ["featlint.json"]
    assert words(pdf.pages[0]) == "shown"


def test_without_pango_the_error_names_the_install_command():
    program = """
import pathlib, cffi
from featlint.core.errors import InputError
from featlint.output import report

def absent(*arguments):
    raise OSError("cannot load library")

cffi.FFI.dlopen = absent
report.check(pathlib.Path("r.html"))
try:
    report.check(pathlib.Path("r.pdf"))
except InputError as error:
    print(error)
"""
    (line,) = python(program).decode().splitlines()
    assert "apt-get install libpango-1.0-0" in line
