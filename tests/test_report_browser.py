"""The HTML report in a real browser."""

import shutil

import pytest
import report_samples as samples

from featlint.output import report

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on the PATH")

# Labels of one chart that touch each other, or that leave the chart.
COLLISIONS = """() => [...document.querySelectorAll(".plot")].flatMap((plot) => {
  const labels = [...plot.querySelectorAll(".name, .value, .tick, .cell")].flatMap((label) => {
    const range = document.createRange();
    range.selectNodeContents(label);
    const box = range.getBoundingClientRect();
    return box.width ? [[label, box]] : [];
  });
  const frame = plot.getBoundingClientRect();
  const right = plot.closest(".grid") ? Infinity : frame.right;
  return labels.filter(([label, a], index) => a.left < frame.left - 1 || a.right > right + 1 ||
    !label.matches(".slanted") && labels.slice(0, index).some(([, b]) =>
      a.left < b.right && b.left < a.right && a.top < b.bottom - 2 && b.top < a.bottom - 2)
  ).map(([label]) => label.textContent);
})"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    def opened(source, **settings):
        (tmp_path / "report.html").write_text(source, "utf-8")
        page = browser.new_page(**settings)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return opened


def luminance(colour):
    parts = [int(part) / 255 for part in colour[4:-1].split(",")]
    linear = [part / 12.92 if part < 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("result", [samples.wide(40), samples.crowded()], ids=["wide", "crowded"])
def test_nothing_overflows_or_overlaps_at_any_width(show, result):
    page = show(report.html(result))
    for width in (360, 730, 900, 1400):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(COLLISIONS) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_both_schemes(show, scheme):
    page = show(report.html(samples.review()), color_scheme=scheme)
    ground = luminance(page.evaluate("getComputedStyle(document.documentElement).backgroundColor"))
    assert (ground > 0.5) == (scheme == "light")
    inks = page.evaluate(
        "[...document.querySelectorAll('main *')].map(e => getComputedStyle(e).color)"
    )
    for ink in map(luminance, set(inks)):
        assert (max(ink, ground) + 0.05) / (min(ink, ground) + 0.05) >= 4.5


def test_the_feature_table_sorts(show):
    result = samples.review()
    page = show(report.html(result))
    names = page.locator(".methods tbody code")
    falling = [row.name for row in sorted(result.features, key=lambda row: -row.pearson)]
    for expected in (falling, falling[::-1]):
        page.get_by_role("button", name="Pearson").click()
        assert names.all_inner_texts() == expected
    for _ in range(2):
        page.get_by_role("button", name="Permutation").click()
        assert names.last.inner_text() == "cancel_fee"  # not measured


def test_it_reads_without_scripts(show):
    page = show(report.html(samples.review()), java_script_enabled=False)
    assert page.locator("h1").inner_text().startswith("Fail.")
    assert page.locator("figure svg").first.is_visible()
    assert page.locator(".methods tbody tr").count() == len(samples.NAMES)


def test_the_notebook_view_leaves_its_host_alone(show):
    host = "<!doctype html><meta charset=utf-8><h1>Notebook</h1>"
    look = """[...document.querySelectorAll("h1, body")].map(e => getComputedStyle(e))
      .map(style => [style.font, style.color, style.margin])"""
    page = show(host + report.notebook(samples.review(samples.AWKWARD)))
    assert page.evaluate(look) == show(host).evaluate(look)
    inside = page.frame_locator("iframe")
    inside.get_by_role("link", name="Provenance").click()
    assert inside.locator("h1").inner_text().startswith("Fail.")
