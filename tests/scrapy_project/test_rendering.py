"""Pages that need JavaScript, in a real Chromium."""

import socket
from contextlib import suppress

import psutil
import pytest

from frontend import SearchEngine
from index_builder.errors import OrbwebError, UsageError
from scrapy_project.download import address_guard
from scrapy_project.download.address_guard import address_class
from scrapy_project.download.browser import installation
from tests.scrapy_project.crawling import Crawled, blacklist, crawl, set_limits
from tests.site import Reply, page, redirect

WORDS = "and enough other words to make a whole page"
ROUTER = """
const show = async () => {
  const route = location.hash.slice(1).split("?")[0].replace(/^[/]?$/, "/home");
  if (route === "/old") return history.replaceState(null, "", "#/guide");
  document.body.innerHTML = await (await fetch(`/text${route}`)).text();
  document.title = route;
};
window.$docsify = {};
setTimeout(show, 50);
"""


def app(script):
    return f'<title>App</title><div id="root">Loading…</div><script>{script}</script>'


def showing(text):
    return f"document.body.innerText = `{text} {WORDS}`;"


def test_routes_are_pages_of_their_own_and_a_refresh_renders_them_again(serve):
    links = "".join(
        f'<a href="#/{route}">{route}</a> ' for route in ("guide", "guide?id=boots", "old", "posts/7/delete")
    )
    site = serve(
        {
            "/": '<script src="/app.js"></script><link rel="stylesheet" href="/a.css">',
            "/app.js": Reply(ROUTER, type="text/javascript"),
            "/text/home": f'Welcome {WORDS} {links} <a href="/plain">Plain</a><img src="/a.png" alt="Crest">',
            "/text/guide": f'<h2 id="boots"><a href="#/guide?id=boots">Boots</a></h2>{WORDS} <h2 id="hats">Hats</h2>',
            "/plain": page("Plain"),
        }
    )
    home, guide, _ = first = crawl(site.url).pages
    assert [(p.url, p.title) for p in first] == [
        (site.url, "/home"),
        (site.url + "#/guide", "/guide"),
        (site.url + "plain", "Plain"),
    ]
    assert ([anchor.fragment for anchor in guide.anchors], home.images[0].alt) == (
        ["/guide?id=boots"],
        "Crest",
    )
    assert sorted(site.paths) == ["/", "/", "/", "/app.js", "/plain", "/text/guide", "/text/home"]
    hit = SearchEngine.open().search("boots enough").results[0]
    assert (hit.url, hit.section_url) == (site.url + "#/guide", site.url + "#/guide?id=boots")
    site.routes["/text/guide"] += "<p>Gloves"
    assert crawl().pages[1].text.endswith("Gloves")


def test_a_script_passes_every_guard(serve, monkeypatch):
    """All sites are on loopback; the inner one is only made to look private."""
    inner, other = serve({"*": "Inner"}, address="127.0.0.2"), serve({"*": "Secret of another site"})
    with socket.create_server(("127.0.0.1", 0)) as listener:
        closed = f"127.0.0.1:{listener.getsockname()[1]}"
        urls = [
            "/blocked",
            "/via-blocked",
            inner.url,
            "/via-inner",
            "/node/7/delete",
            "/logout",
            other.url,
            "/via-other",
        ]
        script = f"""
            new WebSocket("ws://{closed}/"); navigator.sendBeacon("/beacon");
            open("/popup"); new Image().src = "/a.png";
            const work = `fetch("http://{closed}/blocked"); new WebSocket("ws://{closed}/")`;
            new Worker(URL.createObjectURL(new Blob([work])));
            document.write('<iframe src="/frame"></iframe><link rel="preconnect" href="//{closed}">');
            const read = (url, method) => fetch(url, {{method}}).then((answer) => answer.text(), () => "refused");
            Promise.all([...{urls}.map((url) => read(url)), read("/form", "POST"), read("/fine")])
                .then((texts) => {{ {showing("${texts}")} }});"""
        routes = {
            "/via-blocked": redirect("/blocked"),
            "/via-inner": redirect(inner.url),
            "/via-other": redirect(other.url),
        }
        site = serve({"/": app(script), "/fine": "Fine", **routes})
        monkeypatch.setattr(
            address_guard, "address_class", lambda a: "private" if a == "127.0.0.2" else address_class(a)
        )
        monkeypatch.setenv("ORBWEB_CREDENTIALS", f"{site.host} cookie a=b")
        blacklist("*/blocked")
        assert crawl(site.url).pages[0].text == "refused," * 9 + f"Fine {WORDS}"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (set(site.paths), inner.log) == ({"/", "/fine", *routes}, [])
    assert [{request.headers["Cookie"] for request in each.log} for each in (site, other)] == [
        {"a=b"},
        {None},
    ]


def test_a_page_that_hangs_never_settles_or_crashes_the_browser_costs_only_itself(serve):
    def crash(request):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "~NOTFOUND" in " ".join(process.cmdline()):  # only the crawl's browser
                    process.kill()
        return "Killed"

    set_limits(render_seconds=2)
    routes = {
        "/hang": app("while (true);"),
        "/restless": app(f"setInterval(() => {{ {showing('${Math.random().toString(36)}')} }}, 5)"),
        "/broken": app("fetch('/missing')"),
        "/short": '<p>Closed today</p><script src="/missing"></script>',
        "/moved": app("location.href = '/plain'"),
    }
    site = serve({"/": page("Home", *routes), **routes, "/plain": page("Plain", "crash")})
    site.routes |= dict.fromkeys(("/robots.txt", "/sitemap.xml"), Reply(status=404))
    site.routes |= {
        "/crash": app("fetch(`/kill/${Math.random()}`)"),
        "*": crash,
        "/missing": Reply(status=404),
    }
    crawled = crawl(site.url)
    assert crawled.stored == ["/", "/restless", "/short", "/plain"]
    assert "did not stop within 2 s" in crawled.details["/hang"]
    assert ("answered 404" in crawled.details["/broken"], crawled.outcomes["/crash"]) == (True, "unreadable")


def test_a_script_that_failed_for_one_page_is_asked_for_again_by_the_next(serve):
    def mend(request):
        site.routes["/a.js"] = Reply(showing("Rendered"), type="text/javascript")
        return empty

    empty = '<body><script src="/a.js"></script>'
    site = serve({"/": page("Home", "first", "second"), "/first": empty, "/second": mend})
    site.routes["/a.js"] = Reply(status=500)
    assert crawl(site.url, order="depth", Y=3).stored == ["/", "/second"]


def test_always_and_never(serve, capsys):
    added = page("Home", "app") + f"<script>document.body.append('{WORDS}')</script>"
    site = serve({"/": added, "/app": app(showing("Rendered"))})
    assert [WORDS in p.text for p in crawl(site.url, render="never").pages] == [False, False]
    assert [WORDS in p.text for p in crawl(site.url, render="always").pages] == [True, True]


def test_without_the_extra_the_error_says_what_to_install(serve, monkeypatch):
    plain, site = serve({"/": page("Plain")}), serve({"/": app(showing("Rendered"))})
    first = crawl(plain.url).generation
    monkeypatch.setattr(installation, "find_spec", lambda name: None)
    with pytest.raises(OrbwebError, match=r"is empty without JavaScript.*pip install 'orbweb\[browser\]'"):
        crawl(site.url)
    assert Crawled().generation == first
    with pytest.raises(UsageError, match="Rendering needs a browser"):
        crawl(site.url, render="always")
    with pytest.raises(OrbwebError, match="is empty without JavaScript"):
        crawl(site.url, add=True)
    assert len(Crawled().pages) == 2


def test_a_page_is_waited_for_while_its_tasks_run_and_finds_nothing_of_the_page_before(serve):
    def numbered(number):
        return app(f"""
            const left = [localStorage.a, sessionStorage.a, document.cookie, window.name].join("");
            localStorage.a = sessionStorage.a = document.cookie = window.name = "a=1";
            document.body.innerHTML = `<a href="/{min(number + 1, 2)}">A menu, {WORDS}</a>`;
            const [channel, end] = [new MessageChannel(), performance.now() + 200];
            channel.port1.onmessage = () =>
                performance.now() < end ? channel.port2.postMessage(0) : document.body.append(`[${{left}}]`);
            channel.port2.postMessage(0);""")

    site = serve({"/": numbered(0), "/1": numbered(1), "/2": numbered(2)})
    assert [each.text[-2:] for each in crawl(site.url).pages] == ["[]"] * 3
