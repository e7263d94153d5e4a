"""Back, and a widget that is opened again, show nothing that was blocked meanwhile."""

import pytest
from playwright.sync_api import expect

from tests.frontend.web.serving import chromium_path, serving, wait_for

PAGES = [
    {"url": f"https://a.test/{n}", "title": f"Heron {n}", "text": f"heron poppycock {n}\n" * 200}
    for n in range(10)
]


@pytest.fixture(scope="module", params=["HTTP cache", "back-forward cache"])
def browser(browser, request):
    """Playwright turns the back-forward cache off, and only some browsers use it for a `no-store` page."""
    if request.param == "HTTP cache":
        yield browser
        return
    options = {"executable_path": chromium_path(), "ignore_default_args": ["--disable-back-forward-cache"]}
    with pytest.MonkeyPatch.context() as patch, browser.browser_type.launch(**options) as launched:
        patch.setattr("frontend.web.gate.CACHE_CONTROL", b"no-cache")
        yield launched


@pytest.fixture
def site(publish):
    output = publish(PAGES)

    def block():
        (output.parent / "blacklists/words.txt").write_text("poppycock\n")
        wait_for(lambda: client.get("/api/search?q=poppycock").json()["total"] == 0)

    with serving(output) as client:
        yield str(client.base_url), block


def leave_and_come_back(tab, home, meanwhile):
    tab.evaluate("url => location.href = url", f"{home}about")
    tab.wait_for_url(f"{home}about")
    meanwhile()
    tab.evaluate("history.back()")


@pytest.mark.parametrize(
    ("route", "width", "place"),
    [
        ("search?q=heron", 1280, ".hits li >> nth=5"),
        ("browse?q=heron&url=a.test/1#here", 1280, "article p >> nth=120"),
        ("browse?q=heron&url=a.test/1#here", 400, "article p >> nth=120"),
    ],
)
def test_back_shows_no_blocked_text_and_keeps_the_place(tab, site, route, width, place):
    home, block = site
    tab.set_viewport_size({"width": width, "height": 500})
    tab.goto(home + route)
    expect(tab.locator(place)).to_contain_text("poppycock")
    tab.locator(place).evaluate("element => element.scrollIntoView()")
    top = tab.locator(place).bounding_box()["y"]
    leave_and_come_back(tab, home, block)
    expect(tab.locator(place)).to_contain_text("***")
    tab.wait_for_load_state()
    assert "poppycock" not in tab.content()
    assert tab.locator(place).bounding_box()["y"] == pytest.approx(top, abs=30)  # masking may shorten a line


def test_back_shows_no_blocked_completion(tab, site):
    home, block = site
    tab.goto(home)
    tab.get_by_role("combobox").fill("popp")
    expect(tab.get_by_role("option").first).to_have_text("poppycock")
    leave_and_come_back(tab, home, block)
    expect(tab.locator("body.home")).to_be_visible()
    expect(tab.locator("body")).not_to_contain_text("poppycock")


@pytest.mark.parametrize("way", ["reopened", "left open"])
def test_the_widget_searches_again_and_keeps_its_selection(tab, site, way):
    home, block = site
    tab.goto(f"{home}healthz")  # a page of the same origin that has no script of its own
    tab.add_script_tag(url=f"{home}widget.js")
    tab.keyboard.press("Control+k")
    tab.keyboard.insert_text("heron")
    expect(tab.get_by_role("option").first).to_contain_text("poppycock")
    tab.keyboard.press("ArrowDown")
    if way == "reopened":
        tab.keyboard.press("Escape")
        block()
        tab.keyboard.press("Control+k")
    else:
        tab.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
        expect(tab.get_by_role("option")).to_have_count(0)
        block()
        tab.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(tab.get_by_role("option").first).to_contain_text("***")
    expect(tab.get_by_role("option").nth(1)).to_have_attribute("aria-selected", "true")
