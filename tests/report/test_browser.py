"""The HTML report in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, reports):
    page, events = browser.new_page(viewport={"width": 1000, "height": 500}), []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", lambda error: events.append(str(error)))
    page.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
    page.goto(reports["html"].as_uri())
    yield page
    assert [each for each in events if not each.startswith("data:")] == [reports["html"].as_uri()]
    page.close()


def shown(page):
    return [each.get_attribute("id") for each in page.locator("#lemmas article:visible").all()]


def test_links_lead_from_the_contents_and_the_graph(page):
    page.click("nav >> text=Dependencies")
    expect(page.locator("#dependencies h2")).to_be_in_viewport()
    expect(page.locator("#l-downstream")).not_to_be_in_viewport()
    page.click(".graph a >> text=downstream")
    expect(page.locator("#l-downstream h3")).to_be_in_viewport()


def test_filters(page):
    page.select_option("select", "failed")
    assert shown(page) == ["l-square"]
    page.select_option("select", "lemma")
    page.fill("input[type=search]", "hoeffding")
    assert shown(page) == ["l-deviation"]
    expect(page.locator("output")).to_have_text("1 of 4")
    page.uncheck("input[type=checkbox]")
    expect(page.locator("#l-deviation .lines").last).to_be_hidden()


def test_a_link_reveals_a_lemma_that_is_filtered_out(page):
    page.select_option("select", "cited")
    page.click("#failures a[href='#l-square']")
    expect(page.locator("#l-square h3")).to_be_in_viewport()


def test_it_fits_a_phone_with_its_own_maths_font(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    fonts = "document.fonts.ready.then(f => [...f].map(face => face.status))"
    assert page.evaluate(fonts) == ["loaded"] * 3
