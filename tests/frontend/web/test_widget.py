"""The widget on a page of another origin, which has a strict CSP and overbearing styles."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.frontend.web.accessibility import violations
from tests.frontend.web.serving import serving

PAGE = """<!doctype html><html lang="en"><title>Docs</title><link rel="stylesheet" href="style.css">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'self' {server}; require-trusted-types-for 'script'">
<script src="{server}widget.js" {attributes}></script><main><h1>Docs</h1>{body}</main>"""
STYLE = """* { font: 40px serif !important; letter-spacing: 9px !important; color: #000 !important }
dialog, input, a, body > :not(main) { display: none !important }"""


@pytest.fixture(scope="module")
def sites(demo_output, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    (folder / "style.css").write_text(STYLE)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as docs:
        threading.Thread(target=docs.serve_forever, args=[0.05]).start()
        origin = f"http://127.0.0.1:{docs.server_port}"
        try:
            with serving(demo_output, allow_origins=[origin], token="t0ken") as client:
                yield folder, origin, client.base_url
        finally:
            docs.shutdown()


@pytest.fixture
def embed(tab, sites):
    folder, origin, server = sites

    def embed(attributes='data-token="t0ken"', body="", host="127.0.0.1"):
        (folder / "index.html").write_text(PAGE.format(server=server, attributes=attributes, body=body))
        tab.goto(origin.replace("127.0.0.1", host))

    return embed


def test_it_is_under_15_kb(client):
    assert len(client.get("/widget.js").content) < 15_000


def test_ctrl_k_searches_and_enter_goes_to_the_section(tab, embed, demo_site):
    embed()
    tab.keyboard.press("Control+k")
    tab.keyboard.type("waggle")
    expect(tab.get_by_role("option").locator("mark")).to_have_text(["waggle"])
    style = tab.get_by_role("option").locator("b").evaluate("title => ({...getComputedStyle(title)})")
    assert (style["fontSize"], style["letterSpacing"]) == ("15px", "normal")
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        assert violations(tab) == []
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(f"{demo_site}garden/bee.html#the-waggle-dance")


def test_it_finds_half_typed_and_misspelt_queries(tab, embed):
    embed()
    tab.get_by_role("button", name="Search").click()
    for query, status in [
        ("puffli", "1 result"),
        ("xqzxqz", "No results for “xqzxqz”"),
        ("pufflnig", "1 result · Showing results for “puffling”"),
    ]:
        tab.get_by_role("combobox").fill(query)
        expect(tab.get_by_role("status")).to_have_text(status)
    tab.get_by_role("button", name="Search instead for “pufflnig”").click()
    expect(tab.get_by_role("status")).to_have_text("No results for “pufflnig”")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("dialog")).to_be_hidden()


def test_a_site_may_have_its_own_button_and_its_own_folder(tab, embed, demo_site):
    embed(f'data-token="t0ken" data-site="{demo_site}shore/"', "<button data-orbweb>Find</button>")
    expect(tab.get_by_role("button")).to_have_text(["Find"])
    tab.get_by_role("button").click()
    tab.keyboard.insert_text("mussel")
    expect(tab.get_by_role("option")).to_have_count(2)
    tab.keyboard.press("ArrowDown")
    expect(tab.get_by_role("option").last).to_have_attribute("aria-selected", "true")
    tab.get_by_role("combobox").fill("waggle")
    expect(tab.get_by_role("status")).to_have_text("No results for “waggle”")


@pytest.mark.parametrize(
    ("options", "status"),
    [({"host": "localhost"}, "Search cannot be reached from this page."), ({"attributes": ""}, "is private")],
)
def test_it_says_when_it_is_not_let_in(tab, embed, options, status):
    embed(**options)
    tab.keyboard.press("Control+k")
    tab.keyboard.insert_text("moon")
    expect(tab.get_by_role("status")).to_contain_text(status)


def test_a_hung_server_leaves_no_stale_results_and_times_out(tab, embed):
    tab.clock.install()
    embed()
    tab.keyboard.press("Control+k")
    tab.keyboard.insert_text("waggle")
    expect(tab.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    tab.route("**/api/search?*", lambda route: None)
    tab.get_by_role("combobox", name="Search").fill("moon")
    for status in ("Searching…", "Search is not answering. Press Enter to try again."):
        tab.clock.fast_forward(5000)
        expect(tab.get_by_role("status")).to_have_text(status)
        expect(tab.get_by_role("listbox")).to_be_hidden()
    tab.unroute_all(behavior="ignoreErrors")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("listbox")).to_contain_text("The Moon")


def test_it_holds_up_as_a_module_in_a_page_that_swaps_its_body_and_has_shortcuts(tab, embed):
    embed('type="module" data-token="t0ken" data-lang="fr"')
    dialog, box = tab.get_by_role("dialog"), tab.get_by_role("combobox", name="Rechercher")
    tab.evaluate("""() => {
        window.seen = [];
        for (const type of ["keydown", "keypress", "keyup"])
            document.addEventListener(type, event => seen.push(event.key), true);
        document.body.replaceWith(document.createElement("body"));
    }""")
    expect(tab.get_by_role("button", name="Rechercher")).to_be_visible()
    russian_k = {"key": "л", "code": "KeyK", "ctrlKey": True, "bubbles": True}
    tab.locator("body").dispatch_event("keydown", russian_k)
    tab.keyboard.type("the")
    assert tab.evaluate("seen") == []

    box.hover()
    tab.mouse.down()
    tab.mouse.move(2, 2)
    tab.mouse.up()
    expect(dialog).to_be_visible()

    # The search page would refuse this visitor, so the rest of the results come here.
    expect(dialog.locator("b")).to_have_count(8)
    assert dialog.locator("a[href*='/search?']").count() == 0
    tab.get_by_role("button", name="Plus de résultats").click()
    expect(dialog.locator("b")).to_have_count(16)
    tab.mouse.click(2, 2)
    expect(dialog).to_be_hidden()
