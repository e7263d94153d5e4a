"""The results and the reading pane as people use them, in Chromium, on a site that was really crawled."""

from contextlib import chdir

import pytest
from playwright.sync_api import expect

from tests.frontend.web.accessibility import violations
from tests.frontend.web.serving import attributes, parse, serving, texts
from tests.scrapy_project.crawling import blacklist, crawl
from tests.site import Reply, Site, page, redirect

PHONE = {"width": 360, "height": 700}
PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="500" height="400"/>'
SHELVES = "".join(f"<p>Shelf {n} is " + "long and dusty, " * 30 for n in range(100))
GUIDE = f"""<title>Guide</title><h1>Guide</h1><p>Welcome. See <a href="#loans">loans</a>.
{SHELVES}<p>A rare well-kept atlas, in folio, lies here.{SHELVES.replace("Shelf", "Rack")}
{"".join(f'<p>Plan {n}</p><img src="/plan{n}.svg" alt="Floor {n}">' for n in range(3))}
<h2 id="loans">Loans</h2><p>Borrow six books.{SHELVES[:9000]}"""
JOINING = """<title>Joining</title><h1>Joining</h1>
<p>Adults register here, and children register <a href="guide#loans">here</a>. See <a href="guide">the guide</a>.
<table><tr><th>Day<th>Hours<tr><td>Monday<td>9 to 5<tr><td colspan="2">Shut on Sunday</table>
<ol start="3"><li>Fill in the form<ol type="a"><li>in ink</ol><li>Run this:<pre>if member:
    borrow(&lt;book&gt;)</pre></ol>"""
ROOMS = f"""<title>Rooms</title><h1>Rooms</h1>{"".join(f'<p>Room {n}</p><img src="/plan{n}.svg">' for n in (3, 4, 5))}
<h2 id="hire">Hire</h2><p>A piano can be hired."""
NEWS = [f"news/{n}" for n in range(25)]
LINKS = [
    "library/",
    "library/guide",
    "library/joining",
    "library/rooms",
    "old",
    "to-banned",
    "gone",
    "staff",
    "hidden",
    "notes.txt",
]


@pytest.fixture(scope="module")
def site():
    routes = {
        "/robots.txt": Reply("User-agent: *\nDisallow: /staff\n", type="text/plain"),
        "/": page("Home", *LINKS, *NEWS),
        "/library/": page("Library", text="The library has a heron."),
        "/library/guide": GUIDE,
        "/library/joining": JOINING,
        "/library/rooms": ROOMS,
        "/old": redirect("/library/"),
        "/to-banned": redirect("/banned/x"),
        "/hidden": page("Hidden", head='<meta name="robots" content="noindex">'),
        "/notes.txt": Reply("A heron, herons and a hedge.", type="text/plain"),
        **{f"/plan{n}.svg": Reply(PICTURE, type="image/svg+xml", delay=0.1) for n in range(6)},
        **{
            f"/{path}": page(f"Story {chr(97 + n) * 3}", "/library/", text=f"A heron saw {chr(97 + n) * 5}.")
            for n, path in enumerate(NEWS)
        },
    }
    with Site(routes) as site:
        yield site


@pytest.fixture(scope="module", autouse=True)
def client(site, tmp_path_factory):
    """It is made first, since Scrapy's event loop cannot run within Playwright's."""
    folder = tmp_path_factory.mktemp("library")
    with chdir(folder):
        blacklist(urls="*/banned/*")
        crawl(site.url)
    (logo := folder / "wide.svg").write_text(PICTURE.replace("400", "60"))
    with serving(folder / "output", name="Northumberland Metropolitan Libraries", logo=str(logo)) as client:
        yield client


@pytest.fixture
def home(client):
    return str(client.base_url)


def test_a_title_and_a_picture_open_at_their_place(tab, home):
    tab.goto(f"{home}search?q=atlas")
    tab.get_by_role("link", name="Guide", exact=True).click()
    expect(tab.get_by_text("A rare well-kept atlas")).to_be_in_viewport()
    tab.goto(f"{home}search?q=floor&type=images")
    assert sorted(tab.locator(".caption").all_text_contents()) == ["Floor 0", "Floor 1", "Floor 2"]
    tab.get_by_role("link", name="Floor 0").click()
    expect(tab.get_by_alt_text("Floor 0")).to_be_in_viewport()


def test_a_new_word_keeps_the_filter_and_a_tab_keeps_the_word(tab, home, site):
    tab.goto(f"{home}search?q=heron")
    expect(tab.get_by_role("navigation", name="Folder").get_by_role("link")).to_have_text(
        ["All folders", "news/ 25", "library/ 1"]
    )
    tab.get_by_role("link", name="TXT").click()
    tab.get_by_role("combobox").fill("he")
    expect(tab.get_by_role("option")).to_contain_text(["hedge"])
    tab.get_by_role("combobox").fill("heron hedge")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(f"{home}search?q=heron+hedge&filetype=txt")
    tab.get_by_role("combobox").fill("floor")
    tab.get_by_role("link", name="Images").click()
    expect(tab.locator("h1")).to_have_text("3 images")


def test_down_waits_for_the_current_completions(tab, home):
    tab.goto(home)
    box, held = tab.get_by_role("combobox"), []
    box.fill("he")
    expect(tab.get_by_role("option").first).to_have_text("heron")
    tab.route("**/api/suggest?*", lambda route: held.append(route))
    with tab.expect_request("**/api/suggest?*"):
        box.press("d")
    box.press("ArrowDown")
    expect(box).to_have_value("hed")
    held.pop().continue_()
    expect(box).to_have_value("hedge")


def test_on_a_phone_the_filter_is_in_view_and_targets_are_large(tab, home):
    tab.set_viewport_size(PHONE)
    tab.goto(f"{home}search?q=heron")
    for _ in range(8):
        tab.keyboard.press("Tab")
    expect(tab.get_by_role("button", name="Folder")).to_be_focused()
    tab.keyboard.press("Enter")
    assert violations(tab) == []
    tab.get_by_role("link", name="news/ 25").click()
    expect(tab.get_by_role("button", name="Folder: news/")).to_be_in_viewport(ratio=1)
    heights = (
        "all => all.filter(each => each.getBoundingClientRect().height < 43.5).map(each => each.outerHTML)"
    )
    assert (
        tab.locator("a:visible, button:visible, input:visible, summary:visible").evaluate_all(heights) == []
    )
    words = """name => [...name.textContent.matchAll(/\\S+/g)].map(word => {
        const range = new Range();
        range.setStart(name.firstChild, word.index);
        range.setEnd(name.firstChild, word.index + word[0].length);
        return new Set([...range.getClientRects()].map(box => box.top)).size;
    })"""
    assert tab.locator(".brand span").evaluate(words) == [1, 1, 1], "no word of the name is broken"
    assert tab.locator(".brand span").evaluate("name => name.scrollWidth <= name.clientWidth")
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_j_goes_on_after_back(tab, home, site):
    tab.goto(f"{home}search?q=heron+site:{site.host}/news")
    for key in ("j", "j", "j", "Enter"):
        tab.keyboard.press(key)
    tab.wait_for_url(f"{site.url}news/*")
    tab.go_back()
    tab.keyboard.press("j")
    expect(tab.locator("[data-result]").nth(3)).to_be_focused()


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("SITElibrary", "The library has a heron."),
        ("/library", "The library has a heron."),
        ("SITEold", "The library has a heron."),
        ("SITElibrary/?utm_source=mail", "The library has a heron."),
        ("SITEgone", "The site answered with error 404."),
        ("SITEstaff", "robots.txt keeps crawlers from it."),
        ("SITEhidden", "It asks not to be indexed."),
        ("SITEorphan", "The crawl did not come to it"),
        ("SITEto-banned", "That address is blocked"),
        ("hours", "There is no such page"),
        ("2024", "There is no such page"),
        ("3.14", "There is no such page"),
    ],
)
def test_fetch_gives_the_page_or_the_reason(client, site, typed, expected):
    response = client.get("/browse", params={"url": typed.replace("SITE", site.url)})
    assert expected in texts(parse(response), ".pane")[0]
    assert "banned" not in response.text
    assert 'href="https:' not in response.text


def test_the_pane_keeps_links_tables_lists_and_code(client, site):
    tree = parse(client.get("/browse", params={"url": f"{site.url}library/joining"}))
    link, _ = tree.css("article a")
    assert link.prev.text() == "Adults register here, and children register "
    assert [href.rpartition("/")[2] for href in attributes(tree, "article a", "href")] == [
        "guide%23loans#here",
        "guide#here",
    ]
    rows = [texts(row, "th, td") for row in tree.css("article tr")]
    assert rows == [["Day", "Hours"], ["Monday", "9 to 5"], ["Shut on Sunday"]]
    assert attributes(tree, "[colspan]", "colspan") == ["2"]
    assert attributes(tree, "article > ol > li", "value") == ["3", "4"]
    assert texts(tree, "li ol[type=a] li") == ["in ink"]
    assert tree.css_first("li pre").text() == "if member:\n    borrow(<book>)"


def test_a_link_or_a_hit_opens_its_section_although_pictures_load_above_it(tab, home, site):
    tab.goto(f"{home}browse?url={site.url}library/joining")
    assert violations(tab) == []
    tab.get_by_role("link", name="the guide").click()
    tab.get_by_role("link", name="loans").click()
    expect(tab.get_by_role("heading", name="Loans")).to_be_in_viewport()
    tab.goto(f"{home}browse?q=piano")
    tab.get_by_role("link", name="Rooms").click()
    for picture in range(3):
        expect(tab.locator("article img").nth(picture)).to_have_js_property("naturalWidth", 500)
    expect(tab.get_by_role("heading", name="Hire")).to_be_in_viewport()


def test_the_list_keeps_its_place_and_each_page_has_its_title(tab, home, site):
    tab.goto(f"{home}browse?q=heron&page=2")
    chosen, scroller = tab.locator("[data-result]").nth(7), tab.locator(".choices .scroller")
    title = chosen.text_content()
    chosen.click()
    expect(tab).to_have_title(f"{title} · Northumberland Metropolitan Libraries")
    tab.wait_for_load_state()
    top = scroller.evaluate("list => list.scrollTop")
    assert top > 0
    tab.locator("article a").dispatch_event("click")
    expect(tab.locator("article")).to_contain_text("The library has")
    tab.get_by_label("URL").fill(f"{site.url}library/joining")
    tab.get_by_role("button", name="Fetch").click()
    expect(tab.locator("article h2")).to_have_text("Joining")
    expect(tab.locator(".pager [aria-current]")).to_have_text("2")
    expect(scroller).to_have_js_property("scrollTop", top)

    tab.set_viewport_size(PHONE)
    expect(tab.locator("article h2")).to_be_in_viewport()
    tab.get_by_role("link", name="Back to the results").click()
    expect(chosen).to_have_text(title)
    expect(chosen).to_be_in_viewport()


def test_a_page_stays_open_while_the_list_changes_but_a_phone_shows_the_list(tab, home, site):
    tab.goto(f"{home}browse?q=heron&url={site.url}library/joining#here")
    tab.get_by_role("link", name="Next").click()
    expect(tab.locator(".pager [aria-current]")).to_have_text("2")
    expect(tab.locator("article h2")).to_be_visible()
    tab.set_viewport_size(PHONE)
    expect(tab.locator("article h2")).to_be_hidden()
    tab.locator("[data-result]").first.click()
    expect(tab.locator("article")).to_be_in_viewport()
