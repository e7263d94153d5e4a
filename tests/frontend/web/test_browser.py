"""The pages in Chromium, on the demo site."""

import re

import pytest
from playwright.sync_api import expect

from tests.frontend.web.accessibility import violations
from tests.frontend.web.serving import serving


@pytest.fixture(scope="module")
def home(demo_output):
    with serving(demo_output) as client:
        yield str(client.base_url)


def test_search_and_open_a_result_with_the_keyboard(tab, home, demo_site):
    tab.goto(home)
    tab.get_by_role("combobox").fill("tadpoles")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    results = tab.locator("[data-result]")
    for key, focused in [("j", results.first), ("ArrowDown", results.nth(1)), ("/", tab.locator("#q"))]:
        tab.keyboard.press(key)
        expect(focused).to_be_focused()
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(f"{demo_site}pond/frog.html#from-spawn-to-frog")


def test_completions(tab, home):
    tab.goto(home)
    box, options = tab.get_by_role("combobox"), tab.get_by_role("option")
    box.press_sequentially("betel")
    expect(options.first.locator("b")).to_have_text("geuse")
    box.press("ArrowDown")
    expect(box).to_have_value("betelgeuse")
    assert violations(tab) == []
    box.press("Escape")
    expect(box).to_have_value("betel")
    expect(options).to_have_count(0)
    box.fill("puffl")
    options.first.click()
    expect(tab).to_have_url(f"{home}search?q=puffling")


def test_paging_by_link_and_by_key(tab, home):
    tab.goto(f"{home}search?q=the")
    tab.get_by_role("link", name="Next").click()
    tab.wait_for_url(f"{home}search?q=the&page=2")
    with tab.expect_navigation():
        tab.keyboard.press("p")
    expect(tab.locator(".pager [aria-current]")).to_have_text("1")


def test_pictures_show_and_a_broken_one_keeps_its_tile(tab, home, demo_site):
    referrers = []
    tab.on(
        "request",
        lambda sent: sent.url.startswith(demo_site) and referrers.append(sent.headers.get("referer")),
    )
    tab.goto(f"{home}search?q=bird")
    tab.get_by_role("link", name="Images").click()
    expect(tab.locator("h1")).to_have_text("3 images")
    expect(tab.locator(".pictures [data-result]:has(.icon:visible)")).to_have_text(["bird"])
    widths = "all => Promise.all(all.map(each => each.decode().then(() => each.naturalWidth)))"
    assert sorted(tab.locator(".pictures img:visible").evaluate_all(widths)) == [300, 400]
    assert len(referrers) >= 3
    assert not any(referrers)


def test_browse(tab, home, demo_site):
    tab.goto(f"{home}browse")
    tab.get_by_role("combobox").fill("waggle")
    tab.get_by_role("button", name="Search").click()
    tab.get_by_role("link", name="Honey bee").click()
    expect(tab.locator("article mark")).to_have_text(["waggle"])
    expect(tab.locator("article mark")).to_be_in_viewport()
    tab.get_by_label("URL").fill(f"{demo_site}myths.html")
    tab.get_by_role("button", name="Fetch").click()
    expect(tab.locator("article")).to_contain_text("in our sleep. ***! There is")
    tab.locator("article").get_by_role("link", name="ladybird").click()
    expect(tab.locator("article h2")).to_have_text("Seven-spot ladybird")
    expect(tab.get_by_role("combobox")).to_have_value("waggle")


def test_it_works_without_javascript(browser, home):
    with browser.new_page(java_script_enabled=False) as tab:
        tab.goto(home)
        tab.get_by_label("Query").fill("puffling")
        tab.get_by_role("button", name="Search").click()
        tab.get_by_role("link", name="Why this result").click()
        expect(tab.locator(".signals caption")).to_have_text(re.compile("Why this result"))


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_state_is_accessible_and_fits_the_screen(tab, home, demo_site, tmp_path, scheme, width):
    tab.emulate_media(color_scheme=scheme)
    tab.set_viewport_size({"width": width, "height": 800})
    routes = [
        "",
        "search?q=the+pond&explain=1",
        "search?q=pond&type=images",
        "search?q=hedgehgo+puffin",
        "search?q=moon&page=9",
        f"browse?q=spider&url={demo_site}garden/spider.html",
        f"browse?url={demo_site}elsewhere",
        "about",
        "nothing",
    ]
    with serving(tmp_path) as empty:
        for url in [*(home + route for route in routes), str(empty.base_url)]:
            tab.goto(url)
            tab.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
            assert violations(tab) == [], url
            assert tab.evaluate("document.documentElement.scrollWidth") == width, url
