"""The report in Chromium."""

import shutil

import numpy as np
import pytest
from pages import AWKWARD
from playwright.sync_api import sync_playwright

import shrinkpath as sh
from shrinkpath.report import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
LONG = "a_name_without_spaces_" * 12
NAMES = [*AWKWARD, LONG]

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no Chromium is on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report. It must log nothing, and ask for nothing but itself."""
    page, file, events = browser.new_page(), tmp_path / "report.html", []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))

    def show(cv, title="A fit", **options):
        file.write_text(render(cv, title=title, **options), "utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert events == [file.as_uri()]


@pytest.fixture(scope="module")
def regression():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((80, 6))
    y = X @ [5, -4, 3, -2, 1.5, -1] + rng.standard_normal(80)
    return sh.cross_validate(X, y, folds=3, n_lambdas=20, feature_names=NAMES)


def readouts(page):
    return page.locator(".readout:visible > :first-child").all_text_contents()


def test_pointing_at_a_line_names_its_feature(show, regression):
    """The pointer goes where the numbers on the axis say that each coefficient is."""
    page = show(regression)
    page.locator("#path figure").scroll_into_view_if_needed()
    assert readouts(page) == []
    height = {
        tick.text_content(): (box := tick.bounding_box())["y"] + box["height"] / 2
        for tick in page.locator("#path text.left").all()
    }
    x = page.evaluate("document.querySelector('#path .frame .rule-min path').getBoundingClientRect().x")
    for name, _, effect in regression.model().to_frame().rows():
        page.mouse.move(x, height["0"] + effect * (height["2"] - height["0"]) / 2)
        assert readouts(page) == [name]
    page.mouse.move(0, 0)
    assert readouts(page) == []


def test_the_keyboard_reaches_the_lines(show, regression):
    page = show(regression)
    page.locator(".named").first.focus()
    seen = readouts(page)
    for _ in NAMES[1:]:
        page.keyboard.press("Tab")
        seen += readouts(page)
    assert sorted(seen) == sorted(NAMES)


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_names_stay_text_and_the_page_fits_a_phone(show, family, rng):
    X = rng.standard_normal((90, 6))
    classes = np.array(AWKWARD[1 : 3 + (family == "multinomial")])
    y = classes[(X[:, : len(classes)] + rng.standard_normal((90, len(classes)))).argmax(axis=1)]
    cv = sh.cross_validate(
        X, y, family, sh.Ridge(), folds=3, n_lambdas=5, feature_names=NAMES, penalty_factor={1: 0}
    )
    title = " ".join(NAMES)
    page = show(cv, title, summary={name: name for name in NAMES}, notes=NAMES, command=title)
    assert page.title() == page.text_content("h1") == page.text_content("pre") == title
    assert page.locator("script, img, b").count() == 0
    for selector in (
        "#data dt",
        "#data dd",
        ".notes li",
        ".effects bdi",
        ".named title",
        "#path .legend bdi",
    ):
        assert set(NAMES) <= set(page.locator(selector).all_text_contents()), selector
    assert all(label in page.text_content("#data") for label in classes)
    assert NAMES[1] in page.text_content("#methods p")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
