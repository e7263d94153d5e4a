"""What real servers and sites do that a plain manual does not."""

import gzip
import html
import ssl
import subprocess
import time
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
import trustme

from index_builder.collection.journal import aliases
from index_builder.errors import OrbwebError
from tests.commands import orbweb
from tests.scrapy_project.crawling import blacklist, crawl
from tests.site import Reply, page, redirect


def named_by_path(request):
    return page(request.path)


def test_pages_on_the_noindex_list_are_followed_and_come_back_when_it_is_lifted(serve):
    tags = [f"/tag/{n}" for n in range(8)]
    site = serve(
        {"/": page("Home", *tags), "/post": page("Post"), "*": lambda request: page(request.path, "/post")}
    )
    blacklist()
    first = crawl(site.url).result
    Path("blacklists/noindex.txt").write_text("*/tag/*\n")
    assert crawl().stored == crawl(site.url, output="fresh").stored == ["/", "/post"]
    assert "noindex.txt" in orbweb(f"why {site.url}tag/1")
    Path("blacklists/noindex.txt").write_text("# none\n")
    assert crawl().result == first


def test_a_temporary_redirect_passes_no_credit(serve):
    routes = {"/random": redirect("/a"), "/old": redirect("/b", 301), "/chain": redirect("/random", 301)}
    site = serve({"/": page("Home", *routes), **routes, "*": named_by_path})
    generation = crawl(site.url).generation
    assert aliases(generation, lasting=True) == {site.url + "old": site.url + "b"}
    assert len(aliases(generation)) == 3


@pytest.mark.parametrize("escape", [quote, lambda query: quote(html.escape(query), safe="")])
def test_a_pager_that_escapes_its_query_again_ends_early(serve, escape):
    def pager(request):
        query, _, number = request.path.partition("?q=")[2].rpartition("&p=")
        query = query if escape is quote else unquote(query)
        return page(f"Page {number} for {query}", f"/s?q={escape(query)}&p={int(number) + 1}")

    assert len(crawl(serve({"/": page("Home", "/s?q=a%26b&p=1"), "*": pager}).url).pages) <= 5


def test_no_language_is_asked_for(serve):
    site = serve({"/": lambda request: page("Hello" if request.headers["Accept-Language"] else "Hallo")})
    assert crawl(site.url).pages[0].title == "Hallo"


def test_apaches_etag_of_a_compressed_page_gives_a_304(serve):
    def apache(request):
        is_current = '"7"' in (request.headers["If-None-Match"] or "").split(", ")
        body = b"" if is_current else gzip.compress(page("Home").encode())
        return Reply(body, 304 if is_current else 200, {"ETag": '"7-gzip"', "Content-Encoding": "gzip"})

    site = serve({"/": apache})
    crawl(site.url, sitemaps=False)
    assert (crawl().stored, site.statuses[-1]) == (["/"], ("/", 304))


def test_sitemaps_with_a_bare_ampersand_and_feeds_named_as_sitemaps(serve):
    site = serve({"*": named_by_path, "/robots.txt": "Sitemap: /rss\nSitemap: /atom"})
    locations = ["a?x=1&y=2", "b?x=1&amp;y=2", "<![CDATA[c?x=1&y=2]]>"]
    site.routes |= {
        "/sitemap.xml": "<urlset>"
        + "".join(f"<url><loc>{each}</loc></url>" for each in locations)
        + "</urlset>",
        "/rss": "<rss><channel><link>/no</link><item><link>/d</link></item></channel></rss>",
        "/atom": '<feed><entry><link rel="edit" href="/no"/><link href="/e"/></entry></feed>',
    }
    assert crawl(site.url).stored == ["/", "/d", "/e", "/a?x=1&y=2", "/b?x=1&y=2", "/c?x=1&y=2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plain_list_as_the_seed(serve, encoding):
    site = serve({"*": named_by_path})
    site.routes["/urls.txt"] = Reply(
        f"\r\n{site.url}a \r\n\r\n{site.url}b".encode(encoding), type="text/plain"
    )
    assert crawl(site.url + "urls.txt").stored == ["/a", "/b"]


def test_unusual_headers(serve):
    routes = {
        "/packed": Reply(gzip.compress(page("Packed").encode()), headers={"Content-Encoding": "x-gzip"}),
        "/many": Reply(page("Many"), headers={f"X-{n}": "1" for n in range(140)}),
    }
    assert [p.title for p in crawl(serve({"/": page("Home", *routes), **routes}).url).pages] == [
        "Home",
        "Packed",
        "Many",
    ]


def test_a_retry_after_without_a_zone_is_in_utc(serve, monkeypatch, request):
    monkeypatch.setenv("TZ", "XXX+10")
    request.addfinalizer(lambda: (monkeypatch.undo(), time.tzset()))
    time.tzset()
    answers = [page("Home"), Reply(status=503, headers={"Retry-After": time.asctime(time.gmtime())})]
    assert crawl(serve({"/": lambda request: answers.pop()}).url).stored == ["/"]


def test_no_proxy_takes_a_network(serve, monkeypatch):
    """The site is on loopback, and is only made to look as if it were not."""
    site, proxy = serve({"/": page("Direct")}), serve()
    monkeypatch.setattr("scrapy_project.download.handler.is_loopback", lambda hostname: False)
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "a.test, 127.0.0.0/8")
    assert (crawl(site.url).stored, proxy.log) == (["/"], [])


def test_a_missing_intermediate_certificate_is_named(serve):
    root, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    leaf = root.create_child_ca().issue_cert("127.0.0.1")
    Path("leaf.pem").write_bytes(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes())
    context.load_cert_chain("leaf.pem")
    root.cert_pem.write_to_path("ca.pem")
    with pytest.raises(OrbwebError, match="leaves out an intermediate"):
        crawl(serve({"/": page("Home")}, tls=context).url, ca_bundle="ca.pem")


def test_an_authority_without_extensions_is_accepted_where_python_is_strict(serve, monkeypatch):
    def strict(usual=ssl.create_default_context):
        context = usual()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    for rest in (
        "-subj /CN=CA -keyout ca.key -out ca.pem",
        "-subj /CN=site -keyout site.key -out site.pem -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1",
    ):
        subprocess.run(f"{request} {rest}".split(), check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("site.pem", "site.key")
    monkeypatch.setattr(ssl, "create_default_context", strict)
    assert crawl(serve({"/": page("Home")}, tls=context).url, ca_bundle="ca.pem").stored == ["/"]


def test_a_sitemap_dates_a_page_that_states_no_date_unless_the_day_is_that_of_a_build(serve):
    dates = {"/a": "2026-03-09", "/own": "2026-03-10"} | {f"/{n}": "2026-05-01T10:00:00Z" for n in range(5)}
    site = serve({path: page(f"Page {path}") for path in ["/", *dates]})
    site.routes["/own"] = page("Own", head='<meta property="article:published_time" content="2024-01-02">')
    entries = (
        f"<url><loc>{site.origin}{path}</loc><lastmod>{day}</lastmod></url>" for path, day in dates.items()
    )
    site.routes["/sitemap.xml"] = f"<urlset>{''.join(entries)}</urlset>"
    for _ in ("first", "refresh"):
        assert [each.date for each in crawl(site.url).pages] == ["", "2026-03-09", "2024-01-02", *[""] * 5]
