"""Which links are taken, and under which URL a page is stored."""

import gzip
from pathlib import Path

import pytest

from index_builder.collection.journal import Reason, aliases, trace
from index_builder.errors import OrbwebError
from index_builder.records import Link
from index_builder.urls import tidy
from scrapy_project.frontier.scope import Scope
from scrapy_project.options import Plan
from scrapy_project.workers.links import tidy_links
from tests.scrapy_project.crawling import blacklist, crawl
from tests.site import Reply, page, redirect


def test_the_server_sees_links_as_they_were_written(serve):
    written = [
        "/f.php?variable",
        "/a%2376",
        "/Dia%25",
        "/q?b=2&a=1",
        "/x%2Fy",
        "/a|b?c=[1]",
        "/100%",
        "/e?",
        "//x",
    ]
    site = serve({"*": lambda request: page(request.requestline)})
    site.routes["/"] = page("Home", *(site.origin + path for path in written))
    assert len(crawl(site.url).stored) == 1 + len(written)
    assert sorted(site.paths) == sorted(["/", *written[:-1], "/x"])  # http.server itself drops the slash


def test_untidy_links_and_a_base_in_a_comment(serve):
    site = serve({"/d.html": page("D", "./"), "/x": page("X", "/a/"), "/a/x": page("AX")})
    site.routes["/"] = page(
        "Home", f"\n {site.url}x\n", "d.html#top", "mailto:a@a.test", "file:///etc/passwd"
    )
    site.routes["/a/"] = page("A", "x", head='<!-- <base href="/old/"> -->')
    assert crawl(site.url).stored == ["/", "/x", "/d.html", "/a/", "/a/x"]
    assert len(site.paths) == 5


def test_every_link_that_is_left_out_has_its_reason(serve):
    other = serve()
    long = "/d/" + "x" * 4096
    home = page("Home", other.url + "away", "/outside", "/report.pdf", "a.png", "secret", long, "1", "2", "3")
    site = serve({"/d/": home + '<a rel="nofollow" href="no">no</a>', "/d/1": page("One", "deep")})
    blacklist("*/secret")
    crawled = crawl(site.url + "d/", X=3, Y=3, depth=1)
    assert crawled.left_out == {
        "/away": "out_of_scope",
        "/outside": "out_of_scope",
        "/d/a.png": "file_type",
        "/d/secret": "blocked",
        long: "too_long",
        "/d/no": "nofollow",
        "/d/3": "pool_full",
        "/d/deep": "too_deep",
    }
    assert (sorted(site.paths), other.log) == (["/d/", "/d/1", "/report.pdf"], [])
    assert trace(crawled.generation, site.url + "d/2").left_out.reason is Reason.PAST_Y
    assert trace(crawled.generation, site.url + "d/secret").left_out.detail.endswith("urls.txt:1: */secret")
    assert trace(crawled.generation, site.url + "d/deep").parent == site.url + "d/1"
    assert trace(crawled.generation, site.url + "report.pdf").visit.status == 404
    assert trace(crawled.generation, site.url + "d") is None


def test_redirects(serve):
    other = serve()

    def cookie_wall(request):
        return (
            page("P") if request.headers["Cookie"] == "seen=1" else redirect("/p", **{"Set-Cookie": "seen=1"})
        )

    site = serve(
        {
            "/": page("Home", "away", "banned", "robot", "p", "stub", "loop", "file", "old", "new", "plain"),
            "/robots.txt": "User-agent: *\nDisallow: /private",
            "/away": redirect(other.url),
            "/banned": redirect("/secret"),
            "/robot": redirect("/private"),
            "/p": cookie_wall,
            "/stub": '<meta content="0;url=n.html" http-equiv="refresh">',
            "/n.html": page("N", "n.html", "stub"),
            "/loop": redirect("/loop"),
            "/file": redirect("file:///etc/passwd"),
            "/old": redirect("/new#part", 301),
            "/new": page("New"),
            "/plain": page("Plain"),
        }
    )
    blacklist("*/secret")
    crawled = crawl(site.url)
    assert crawled.stored == ["/", "/p", "/n.html", "/new", "/plain"]
    assert {path: outcome for path, outcome in crawled.outcomes.items() if outcome != "stored"} == {
        "/away": "out_of_scope",
        "/banned": "blocked",
        "/robot": "robots",
        "/loop": "failed",
        "/file": "failed",
        "/new": "duplicate",
    }
    assert (other.log, {"/secret", "/private"} & set(site.paths), site.paths.count("/loop")) == (
        [],
        set(),
        11,
    )
    assert [request.path for request in site.log if request.headers["Cookie"]] == ["/p"]
    assert aliases(crawled.generation) == {
        site.url + "stub": site.url + "n.html",
        site.url + "old": site.url + "new",
    }


def test_a_seed_s_redirect_may_change_the_host_but_never_narrows_the_folder(serve):
    new = serve({"/en/home": page("Home", "/fr/accueil"), "/fr/accueil": page("Accueil")})
    old = serve({"/": redirect(new.url + "en/home", 301)})
    assert crawl(old.url).stored == ["/en/home", "/fr/accueil"]


def test_a_seed_on_localhost_without_a_scheme(serve):
    site = serve({"/": page("Home", "/a"), "/a": page("A")})
    seed = site.host.replace("127.0.0.1", "localhost")
    assert [p.url for p in crawl(seed).pages] == [f"http://{seed}/", f"http://{seed}/a"]


def test_a_blacklisted_seed_is_never_requested(serve):
    site = serve({"/": page("Home")})
    blacklist(site.host)
    with pytest.raises(OrbwebError, match=r"No page was stored: .* blocked by the blacklist .*urls.txt:1"):
        crawl(site.url)
    assert site.log == []


@pytest.mark.parametrize(
    ("reach", "inside", "outside"),
    [
        (
            "site",
            ["http://a.test/docs/x", "https://www.a.test/docs", "https://a.test/files/r.pdf"],
            [
                "http://a.test/docs2/",
                "http://a.test:81/docs/",
                "http://b.a.test/docs/",
                "http://b.test/r.pdf",
            ],
        ),
        ("domain", ["http://a.test/", "http://x.y.a.test/"], ["http://mya.test/", "http://a.test.b.test/"]),
        ("web", ["http://b.test/"], []),
    ],
)
def test_scopes(reach, inside, outside):
    scope = Scope(Plan(["https://www.a.test/docs/index.html"], scope=reach))
    assert [url for url in inside + outside if url in scope] == inside


def test_robots_directives(serve):
    def tagged(value, *links):
        return Reply(page(value, *links), headers={"X-Robots-Tag": value})

    site = serve(
        {
            "/": page("Home", "meta", "header", "none", "theirs", "ours", "nofollow"),
            "/meta": page("Meta", "a", head='<META NAME="ROBOTS" CONTENT="NOINDEX, FOLLOW">'),
            "/header": tagged("max-snippet: 20, NoIndex", "b"),
            "/none": tagged("none", "c"),
            "/theirs": tagged("otherbot: noindex, nofollow", "d"),
            "/ours": tagged("Orbweb: noindex"),
            "/nofollow": page("Nofollow", "e", head='<meta name="robots" content="nofollow">'),
            "*": lambda request: page(request.path),
        }
    )
    crawled = crawl(site.url)
    assert crawled.stored == ["/", "/theirs", "/nofollow", "/a", "/b", "/d"]
    assert crawled.left_out == {"/c": "nofollow", "/e": "nofollow"}


def test_canonical_links_neither_loop_nor_merge_pages_that_differ(serve):
    home = '<link rel="canonical" href="/">'
    site = serve(
        {
            "/": page("Home", "a", "a.html", "b", "c", "index.html", head=home),
            "/index.html": page("Home", "a", "a.html", "b", "c", "index.html", head=home),
            "/a": page("A", head='<link rel="canonical" href="/a.html">'),
            "/a.html": redirect("/a"),
            "/b": page("Timetable", text="Monday: Ada", head=home),
            "/c": page("Timetable", text="Monday: Grace", head=home),
        }
    )
    crawl(site.url)
    from frontend import SearchEngine

    hits = SearchEngine.open("output").search("-nothing").results
    assert sorted(hit.url for hit in hits) == [site.url + path for path in ("", "a", "b", "c")]


@pytest.mark.parametrize(
    ("url", "tidied"),
    [
        ("/a?utm_source=x&id=3&fbclid=y", "/a?id=3"),
        ("/a;jsessionid=0F3A?PHPSESSID=abc", "/a"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        ("/a?variable&&b=%20&gclids=1", "/a?variable&&b=%20&gclids=1"),
        ("/a?", "/a?"),
    ],
)
def test_tidying_drops_only_clutter_and_twice_equals_once(url, tidied):
    assert tidy("http://me:pw@a.test" + url) == tidy("http://a.test" + tidied) == "http://a.test" + tidied


def test_an_id_is_a_session_only_where_one_value_goes_to_several_paths():
    kept = ["/story?sid=a1b2c3d4", "/story?sid=e5f6a7b8", "/x?sid=123456", "/y?sid=123456"]
    links = [Link("http://a.test" + path) for path in ["/a?sid=9f8e7d6c", "/b?p=2&sid=9f8e7d6c", *kept]]
    tidy_links(links)
    assert [link.url.removeprefix("http://a.test") for link in links] == ["/a", "/b?p=2", *kept]


def urlset(*urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>\n {url} </loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?>\n<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_sitemaps_are_offered_in_file_order_after_the_seed_s_links(serve):
    other, site = serve(), serve({"/": page("Home", "linked"), "*": lambda request: page(request.path)})
    files = [site.url + name for name in ("z.xml.gz", "index.xml", "missing/sitemap.xml")]
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}s.xml?from=1\nSitemap: /index.xml\nSitemap: /list\nSitemap: {other.url}",
        "/s.xml?from=1": urlset(site.url + "b?x=1&amp;y=2", site.url + "linked", other.url + "away"),
        "/index.xml": Reply(urlset(*files, root="sitemapindex", entry="sitemap"), type="text/xml"),
        "/z.xml.gz": Reply(gzip.compress(urlset(site.url + "a").encode()), type="application/gzip"),
        "/list": Reply(f"{site.url}c\r\n", type="text/plain"),
    }
    crawled = crawl(site.url)
    assert crawled.stored == ["/", "/linked", "/b?x=1&y=2", "/a", "/c"]
    assert ([p.depth for p in crawled.pages], other.log) == ([0, 1, 1, 1, 1], [])
    assert crawl(site.url, sitemaps=False).stored == ["/", "/linked"]


def test_the_usual_sitemap_is_found_and_may_be_the_seed(serve):
    site = serve({"/": page("Home"), "/orphan": page("Orphan")})
    site.routes["/sitemap.xml"] = Reply(urlset(site.url + "orphan"), type="application/xml")
    assert crawl(site.url).stored == ["/", "/orphan"]
    assert crawl(site.url + "sitemap.xml", sitemaps=False).stored == ["/orphan"]


def test_several_seeds_of_one_site_read_each_sitemap_once(serve):
    site = serve({"*": lambda request: page(request.path)})
    site.routes["/b/sitemap.xml"] = "<!-- a > b -->" + urlset(site.url + "b/orphan").partition("\n")[2]
    assert crawl([site.url + path for path in ("a/", "a/2", "b/")]).stored == [
        "/a/",
        "/a/2",
        "/b/",
        "/b/orphan",
    ]
    assert sorted(r.path for r in site.log if "sitemap" in r.path) == [
        "/a/sitemap.xml",
        "/b/sitemap.xml",
        "/sitemap.xml",
    ]


def test_a_folder_is_crawled_as_if_it_were_published(serve):
    live = serve()
    links = [
        "guide",
        "about",
        "caf%C3%A9 menu.txt",
        "leak.html",
        ".git/config.txt",
        "%2e%2e%2fsecret.html",
        "/r.pdf",
    ]
    files = {
        "build/index.html": page("Home", *links, "notes/"),
        "build/guide/index.html": page("Guide", "../"),
        "build/about.html": page("About"),
        "build/café menu.txt": "Soup",
        "build/notes/a.html": page("Note"),
        "build/.git/config.txt": "hidden",
        "secret.html": page("Secret"),
    }
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    Path("build/leak.html").symlink_to("../secret.html")
    paths = ["", "guide/", "about", "caf%C3%A9%20menu.txt", "notes/a.html"]
    assert [p.url for p in crawl("./build", public_url=live.url + "docs").pages] == [
        f"{live.url}docs/{p}" for p in paths
    ]
    Path("build/about.html").write_text(page("About us"))
    assert [v.url for v in crawl().visits if v.change not in ("", "unchanged")] == [live.url + "docs/about"]
    assert live.log == []
