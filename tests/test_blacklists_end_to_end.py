"""No spelling of a blocked URL or word is requested, recorded or served, and near misses are left alone."""

import json
import re
from pathlib import Path
from random import Random
from urllib.parse import quote

import pytest
from selectolax.lexbor import LexborHTMLParser

from frontend.web.app import ROUTES
from index_builder.text.folding import fold
from tests.commands import orbweb
from tests.frontend.web.serving import serving, wait_for
from tests.scrapy_project.crawling import blacklist, crawl
from tests.site import Site, page, redirect
from tests.spellings import respell_path, respell_word

URLS = "{origin}/vault/*\n{origin}/notes/café.html\n*/trapdoor*\n{other}"
WORDS = "zorblax\nsoggy turnip"
BLOCKED_PATHS = ["/vault/", "/vault/a/b.html", "/notes/café.html", "/any/trapdoors"]
NEAR_PATHS = ["/vaults/a.html", "/my/vault.html", "/notes/cafe.html", "/nottrapdoor"]
NEAR_WORDS = "zorblaxian unzorblax soggy parsnip"
LEAK = re.compile(r"(?<![a-z])zorblax(?!ian)|soggy[\W_]+turnip|contraband")
ADDRESS_FIELDS = {
    "url",
    "image_url",
    "section_url",
    "link",
    "contextLink",
    "thumbnailLink",
    "source",
    "target",
}
QUERIES = ["lantern", "-nothing", "zorblux", "zorbl*", "contra*", "contrabant", "soggy", "inurl:word"]


def build_site(site, other, random):
    """Every page that a rule covers says "contraband"."""

    def word():
        return respell_word(random.choice(WORDS.split("\n")), random)

    def blocked_url():
        if random.random() < 0.2:
            return f"{other.origin}/{random.random()}"
        host = random.choice([site.host, f"me@{site.host}", site.host.replace("127.0.0.1", "0x7f.1")])
        return f"HTTP://{host}{respell_path(random.choice(BLOCKED_PATHS), random)}"

    def secret(handler):
        return page(f"Contraband {handler.path}", text="contraband lantern")

    other.routes["*"] = site.routes["*"] = secret
    site.routes |= {path: page(f"Near {path}", text=f"lantern nearby {NEAR_WORDS}") for path in NEAR_PATHS}
    paths = [f"/word/{number}-{quote(word())}.html" for number in range(8)]
    for number, path in enumerate(paths):
        site.routes[f"/go{number}"] = redirect(quote(blocked_url(), safe="%/:@"))
        site.routes[f"/jump{number}"] = f'<meta http-equiv="refresh" content="0;url={blocked_url()}">'
        site.routes[
            path
        ] = f"""<title>Lantern {word()}</title><meta name="description" content="On {word()}.">
            <h2 id="top">A {word()} lantern</h2><p>Lantern {number}, ({word()}) and <b>{word()}</b>.</p>
            <img src="/pictures/{quote(word())}.png" alt="lantern {word()}">
            <img src="{blocked_url()}" alt="lantern contraband"><iframe src="{blocked_url()}"></iframe>
            <a href="{blocked_url()}">see</a> <a href="/go{number}">to {word()}</a> <a href="/jump{number}">on</a>"""
    site.routes["/"] = page("Home", *paths, *NEAR_PATHS)
    return paths


def shown(value):
    """What a person reads of a JSON answer. Link targets stay whole, so they are not part of it."""
    if isinstance(value, dict):
        return " | ".join(shown(part) for key, part in value.items() if key not in ADDRESS_FIELDS)
    if isinstance(value, list):
        return " | ".join(shown(part) for part in value if not str(part).startswith("http://"))
    return str(value)


def everything_served(client, page_urls):
    asked = [
        {"q": q, **more}
        for q in QUERIES
        for more in ({"limit": 100}, {"type": "images", "searchType": "image"})
    ]
    requests = [
        (route, params) for route in ROUTES for params in (asked if "search" in route else [{"q": "zor"}])
    ]
    requests += [
        ("/api/suggest", {"q": start}) for start in ("zorbla", "soggy ", "soggy t", "lantern ", "contra")
    ]
    requests += [("/browse", {"q": "lantern", "url": url}) for url in page_urls]
    for route, params in requests:
        response = client.get(route, params=params)
        assert response.status_code < 500
        if "json" in response.headers["content-type"]:
            yield route, params, shown(response.json())
        else:
            tree = LexborHTMLParser(response.text)
            labels = [node.attributes.get(name) or "" for node in tree.css("*") for name in ("alt", "title")]
            yield route, params, " | ".join([tree.root.text(), *labels])


def assert_nothing_leaks(client, site, paths):
    served = list(everything_served(client, [site.origin + path for path in paths]))
    assert [
        (route, params, leak.string[leak.start() - 30 : leak.end() + 9])
        for route, params, text in served
        if (leak := LEAK.search(fold(text)))
    ] == []
    assert all(
        any("***" in text for found, _, text in served if found == route) for route in ("/search", "/browse")
    )
    for query, total in {"zorblax": 0, "contraband": 0, NEAR_WORDS: len(NEAR_PATHS)}.items():
        assert client.get("/api/search", params={"q": query}).json()["total"] == total, query
    for what in ("pages", "words", "images", "links"):
        rows = [json.loads(line) for line in orbweb(f"export {what}").splitlines()]
        assert not LEAK.search(fold(shown(rows))), what


@pytest.fixture(params=range(3))
def sites(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Site() as site, Site() as other:
        yield site, other, build_site(site, other, Random(request.param))


def test_with_rules_from_the_start(sites):
    site, other, paths = sites
    blacklist(URLS.format(origin=site.origin, other=other.host), WORDS)
    crawled = crawl([site.url, f"{site.origin}/VAULT/seed"], scope="web")
    assert other.log == []
    assert sorted(site.paths) == sorted(set(site.routes) - {"*"})
    assert sorted(crawled.stored) == sorted(["/", *paths, *NEAR_PATHS])
    records = [json.loads(line) for line in Path("output/pages.jsonl").read_text().splitlines()]
    assert not LEAK.search(fold(shown(records)))
    with serving(Path("output")) as client:
        assert_nothing_leaks(client, site, paths)
        assert client.get("/api/search", params={"q": '"soggy turnip"'}).json()["total"] == 0


def test_with_rules_added_under_a_running_server(sites):
    site, other, paths = sites
    blacklist()
    secrets = [stored.url for stored in crawl(site.url, scope="web").pages if "contraband" in stored.text]
    with serving(Path("output")) as client:
        assert len(secrets) > 10
        assert sum(bool(LEAK.search(fold(text))) for *_, text in everything_served(client, secrets[:1])) > 10
        blacklist(URLS.format(origin=site.origin, other=other.host), WORDS)
        wait_for(lambda: client.get("/api/search?q=zorblax OR contraband").json()["total"] == 0, seconds=2)
        assert_nothing_leaks(client, site, paths)
        assert not any(
            "contraband" in client.get("/browse", params={"url": url}).text.lower() for url in secrets
        )
    orbweb("index")
    assert not LEAK.search(
        fold(shown([json.loads(line) for line in Path("output/pages.jsonl").read_text().splitlines()]))
    )
