"""Whatever was crawled stays text on every route, and what is blocked shows on none."""

from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

from scrapy_project.extraction import extract
from tests.frontend.web.serving import parse, serving, texts, wait_for
from tests.publishing import publish_pages

MARKUP = "\"'><x-injected onfocus=alert(1) autofocus></x-injected><script>alert(1)</script>{{7*7}}"
ESCAPED = MARKUP.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;")
CRAWLED = f"""<title>otter {ESCAPED}</title><meta name="description" content="otter {ESCAPED}">
<h1>Otters</h1><p>They swim.<h2 id="{ESCAPED}">otter holt {ESCAPED}</h2><p>otter holt {ESCAPED}
<a href="/{ESCAPED}">otter {ESCAPED}</a> <img src="/otter{ESCAPED}.png" alt="otter {ESCAPED}">"""
IMPORTED = [
    {
        "url": url,
        "title": f"otter {number} {MARKUP}",
        "text": f"first\notter holt {MARKUP}\nclick",
        "filetype": MARKUP,
        "lang": MARKUP,
        "headings": [{"text": f"otter holt {MARKUP}", "level": 2, "line": 1}],
        "anchors": [{"fragment": MARKUP, "line": 1}],
        "links": [{"url": link, "text": "click", "line": 2} for link in ("javascript:alert(1)", url)],
        "images": [
            {"url": image, "alt": f"otter {MARKUP}"}
            for image in ("javascript:alert(1)", "http://127.0.0.1:1/x")
        ],
    }
    for number, url in enumerate(
        ["javascript:alert(1)", " JaVa\nScript:alert(2)", f"http://127.0.0.1:1/{MARKUP}"]
    )
]


def page_routes(query, urls):
    query = quote(query)
    return [
        "/",
        "/about",
        "/browse",
        *(
            f"/search?q={query}{more}"
            for more in ("", "&explain=1", "&type=images&explain=1", "+zzzz", "&page=9")
        ),
        *(f"/browse?q={query}&url={quote(url)}" for url in urls),
    ]


def assert_only_text(tree):
    assert not tree.css("x-injected, script:not([src]), [onfocus]")
    for name in ("href", "src", "action"):
        for node in tree.css(f"[{name}]"):
            assert node.attributes[name].startswith(("./", "#results", "http://127.0.0.1:1/"))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    crawled = extract(f"http://127.0.0.1:1/{quote(MARKUP)}/", CRAWLED.encode(), "text/html").page
    with serving(publish_pages(tmp_path_factory.mktemp("hostile"), [crawled, *IMPORTED])) as client:
        yield client, [crawled.url, *(page["url"] for page in IMPORTED)]


@pytest.mark.parametrize("query", ["otter holt", "otter", MARKUP])
def test_markup_stays_text_on_every_page(hostile, query):
    client, urls = hostile
    for route in [*page_routes(query, [*urls, MARKUP]), f"/search?q=otter&site={quote(MARKUP)}"]:
        response = client.get(route)
        assert response.status_code == 200
        assert_only_text(parse(response))
    assert f"otter {MARKUP}" in texts(parse(client.get("/search?q=otter")), "[data-result]")


@pytest.mark.parametrize("more", ["", "&searchType=image"])
def test_markup_stays_text_in_googles_html_fields(hostile, more):
    items = hostile[0].get(f"/customsearch/v1?q=otter{more}").json()["items"]
    for item in items:
        for field in ("Title", "Snippet"):
            tree = LexborHTMLParser(f"<p>{item[f'html{field}']}")
            assert_only_text(tree)
            assert tree.css_first("p").text() == item[field.lower()]
        assert item["link"].startswith("http://")


def test_markup_stays_text_in_completions_and_the_widget(hostile, tab):
    tab.goto(str(hostile[0].base_url))
    tab.get_by_role("combobox").fill("otter")
    tab.get_by_role("option").first.wait_for()
    tab.add_script_tag(url="/widget.js")
    tab.keyboard.press("Control+k")
    tab.keyboard.insert_text("otter holt")
    tab.get_by_text("4 results").wait_for()
    links = tab.locator("#results a")
    assert f"otter {MARKUP}" in links.locator("b").all_text_contents()
    assert links.evaluate_all("links => links.map(link => link.protocol)") == ["http:"] * 4
    assert tab.locator("x-injected").count() == 0


def test_new_rules_reach_every_route_of_a_running_server(publish, tmp_path):
    page = {
        "url": "https://turnip.test/turnips/t%75rnip",
        "title": "Otter turnip",
        "description": "An otter with a Turnip",
        "text": "Otters\nThey swim.\nTurnip holt\nAn otter holt of turnips, and a secret.",
        "headings": [{"text": "Turnip holt", "level": 2, "line": 2}],
        "anchors": [{"fragment": "turnip", "line": 2}],
        "links": [{"url": "https://hidden.test/", "text": "secret", "line": 3}],
        "images": [
            {"url": f"https://{host}.test/turnip.png", "alt": "otter turnip"} for host in ("a", "hidden")
        ],
    }
    hidden = {
        "url": "https://hidden.test/",
        "title": "Otter den",
        "text": "otter holt",
        "images": page["images"],
    }
    other = {"url": "https://a.test/turnip", "text": "otter", "images": page["images"]}
    routes = page_routes("otter", [page["url"], hidden["url"], "https://a.test/turnip/more"])
    routes += ["/search?q=holt", "/search?q=turnipp"]

    def leaks(client):
        trees = [parse(client.get(route)) for route in routes]
        shown = [tree.text() for tree in trees] + [
            node.attributes[name] or ""
            for tree in trees
            for selector, name in [("img", "alt"), ("input[type=text]", "value")]
            for node in tree.css(selector)
        ]
        shown += client.get("/api/suggest?q=tur").json()[1] + client.get("/api/suggest?q=otter+").json()[1]
        for more in ("", "&searchType=image"):
            for item in client.get(f"/customsearch/v1?q=otter{more}").json()["items"]:
                shown += [str(value) for name, value in item.items() if name not in ("link", "image")]
        whole = [tree.html for tree in trees] + [
            client.get(route).text
            for route in ("/api/about", "/api/search?q=otter", "/api/search?q=otter&type=images")
        ]
        return "turnip" in " ".join(shown).lower().replace("turnipp", ""), "hidden.test" in " ".join(whole)

    with serving(publish([page, hidden, other])) as client:
        assert leaks(client) == (True, True)
        (tmp_path / "blacklists/words.txt").write_text("turnip\n")
        (tmp_path / "blacklists/urls.txt").write_text("hidden.test\n")
        wait_for(lambda: client.get("/api/search?q=turnip+OR+den").json()["total"] == 0)
        assert leaks(client) == (False, False)
