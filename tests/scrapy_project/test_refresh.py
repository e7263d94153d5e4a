"""A refresh asks only for what changed, keeps what failed for now, and is held back if it would do harm."""

import gzip
import random
from pathlib import Path

import pytest
from msgspec.structs import replace

from index_builder.collection.journal import encode_visit
from index_builder.errors import OrbwebError, UsageError
from tests.scrapy_project.crawling import Crawled, blacklist, crawl, set_limits, short
from tests.site import Reply, hang_up, page, redirect

SIGN_IN = '<title>Sign in</title><form><input name="user"><input type="password"></form>'


def three_pages():
    return {"/": page("Home", "a"), "/a": page("Apple", "b"), "/b": page("Banana")}


def many_pages(size=12):
    routes = {f"/{n}": page(f"Page {n}") for n in range(size)}
    return {"/": page("Home", *routes), **routes}


def changes(crawled):
    return {short(visit.url): visit.change for visit in crawled.visits if visit.change}


def found(query):
    from frontend import SearchEngine

    return sorted(short(hit.url) for hit in SearchEngine.open("output").search(query).results)


def test_an_unchanged_site_costs_no_page_and_no_build(serve, monkeypatch):
    site = serve({**three_pages(), "/a": redirect("/moved"), "/moved": page("Apple", "b")})
    first = crawl(site.url, depth=5)
    site.statuses.clear()
    monkeypatch.setattr("index_builder.build.build_index", None)
    second = crawl()
    assert [(path, status) for path, status in site.statuses if status != 404] == [
        ("/", 304),
        ("/a", 302),
        ("/moved", 304),
        ("/b", 304),
    ]
    assert (second.result, second.generation.name, found("banana")) == (first.result, "2", ["/b"])


def test_last_modified_is_used_without_an_etag(serve):
    stamp = "Wed, 01 Jan 2025 00:00:00 GMT"

    def home(request):
        status = 304 if request.headers["If-Modified-Since"] == stamp else 200
        return Reply(page("Home") * (status == 200), status, {"ETag": "", "Last-Modified": stamp})

    site = serve({"/": home})
    crawl(site.url, sitemaps=False)
    assert (changes(crawl()), site.statuses[-1]) == ({"/": "unchanged"}, ("/", 304))


def test_a_last_modified_of_this_very_second_is_not_trusted(serve):
    def home(request):
        request.date_time_string = lambda: stamp
        return Reply(page("Home"), headers={"ETag": "", "Last-Modified": stamp})

    stamp = "Wed, 01 Jan 2025 00:00:00 GMT"
    assert crawl(serve({"/": home}).url).visits[0].last_modified == ""


def test_a_noindex_header_counts_though_the_file_is_unchanged(serve):
    site = serve({**three_pages(), "/a": Reply(page("Apple", "b"), headers={"ETag": '"1"'})})
    crawl(site.url)
    headers = {"ETag": '"1"', "X-Robots-Tag": "noindex"}
    site.routes["/a"] = lambda request: (
        Reply("", 304, headers)
        if request.headers["If-None-Match"]
        else Reply(page("Apple", "b"), 200, headers)
    )
    assert crawl().stored == ["/", "/b"]


def test_pages_added_changed_and_gone(serve, capsys):
    site = serve(many_pages(16))
    crawl(site.url)
    site.routes |= {
        "/": page("Home", "new", *(f"/{n}" for n in range(1, 16))),
        "/new": page("New"),
        "/1": Reply(status=404),
        "/2": Reply(status=410),
        "/3": page("Page 3", head='<meta name="robots" content="noindex">'),
        "/robots.txt": "User-agent: *\nDisallow: /4",
        "/6": page("Page 6", text="Rewritten"),
    }
    blacklist("*/5")
    refreshed = crawl()
    assert refreshed.stored == ["/", "/new", *(f"/{n}" for n in range(6, 16))]
    assert "Pages: 1 added, 2 changed, 6 gone, 9 unchanged." in capsys.readouterr().out
    assert refreshed.result == crawl(site.url, output="fresh").result


@pytest.mark.parametrize("fault", [Reply(status=503), Reply(status=500), Reply(delay=5), hang_up])
def test_a_page_that_fails_for_now_keeps_its_copy_and_its_links(serve, capsys, fault):
    set_limits(download_seconds=0.5)
    site = serve(three_pages())
    crawl(site.url)
    site.routes |= {"/a": fault, "/b": page("Blueberry")}
    assert changes(crawl()) == {"/": "unchanged", "/a": "kept", "/b": "changed"}
    assert "Kept the last good copy of 1 page" in capsys.readouterr().out
    assert found("apple OR blueberry") == ["/a", "/b"]
    site.routes = three_pages()
    assert changes(crawl())["/a"] == "unchanged"


def test_what_hangs_on_a_failing_sitemap_redirect_or_noindex_page_stays(serve):
    site = serve(
        {"*": lambda request: page(request.path), "/": page("Home", "go", "list"), "/go": redirect("/there")}
    )
    site.routes["/list"] = page("List", "listed", head='<meta name="robots" content="noindex">')
    site.routes["/sitemap.xml"] = f"<urlset><url><loc>{site.url}orphan</loc></url></urlset>"
    stored = crawl(site.url).stored
    site.routes |= dict.fromkeys(["/go", "/list", "/sitemap.xml"], Reply(status=500))
    assert crawl().stored == crawl().stored == stored == ["/", "/there", "/orphan", "/listed"]


@pytest.mark.parametrize("outage", ["pages", "robots", "refused"])
def test_an_outage_leaves_every_page_searchable(serve, outage):
    site = serve(three_pages())
    crawl(site.url)
    site.routes = {"*" if outage == "pages" else "/robots.txt": Reply(status=503)}
    if outage == "refused":
        site.close()
    with pytest.raises(OrbwebError, match=r"No page was stored: .*(503|refused).* The old index stays"):
        crawl()
    assert found("home OR apple OR banana") == ["/", "/a", "/b"]
    assert not Path("output/draft/journal").exists()


def test_a_small_site_may_withdraw_most_of_its_pages(serve):
    site = serve({**three_pages(), "/": page("Home", "a", "b")})
    crawl(site.url)
    site.routes |= {"/a": Reply(status=404), "/b": Reply(status=410)}
    assert crawl().stored == ["/"]


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        (three_pages(), {"*": SIGN_IN}, "it now asks for a sign-in"),
        (
            three_pages(),
            {"*": lambda r: redirect(f"/in?to={r.path}") if "?" not in r.path else SIGN_IN},
            "sign-in",
        ),
        (three_pages(), {"*": page("Down for maintenance")}, "it would lose 3 of the 3 pages"),
        (many_pages(), {"/": many_pages()["/"]}, r"it would lose 12 of the 13 pages .*HTTP 404"),
        (
            many_pages(),
            {"/": many_pages()["/"], "*": lambda request: page("Error", text=f"No {request.path}")},
            "12 of its 13 pages have lost their own content",
        ),
    ],
)
def test_a_bad_refresh_is_held_back_until_it_is_forced(serve, before, after, why):
    site = serve(before)
    first = crawl(site.url)
    site.routes = after
    with pytest.raises(OrbwebError, match=f"held back: .*{why}.* --force"):
        crawl()
    assert Crawled().generation == first.generation
    assert crawl(force=True).result != first.result


def test_a_rule_may_remove_any_share_of_the_pages(serve):
    site = serve(many_pages())
    crawl(site.url)
    blacklist("\n".join(f"{site.url}{n}" for n in range(12)))
    assert crawl().stored == ["/"]


def test_a_new_word_rule_masks_unchanged_pages_and_lifting_it_fetches_them_whole(serve):
    site = serve(three_pages())
    blacklist()
    first = crawl(site.url).result
    blacklist(words="apple")
    assert [p.title for p in crawl().pages] == ["Home", "***", "Banana"]
    blacklist()
    site.statuses.clear()
    assert crawl().result == first
    assert [path for path, status in site.statuses if status == 200] == ["/a"]


def test_a_damaged_record_is_fetched_again(serve):
    site = serve(three_pages())
    first = crawl(site.url).result
    records = Path("output/pages.jsonl")
    records.write_bytes(records.read_bytes().replace(b"Apple", b"Ample"))
    assert crawl().result == first


@pytest.mark.parametrize("length", ["", None])
def test_a_gzip_body_that_is_cut_short_keeps_the_good_copy(serve, length):
    def cut_short(request):
        request.close_connection = True
        body = gzip.compress(page("Apple", text=random.randbytes(5000).hex()).encode())[:-2000]
        return Reply(
            body, headers={"Content-Encoding": "gzip", "Content-Length": len(body) if length is None else ""}
        )

    site = serve(three_pages())
    first = crawl(site.url).pages
    site.routes["/a"] = cut_short
    assert (crawl().pages, changes(Crawled())["/a"]) == (first, "kept")


def test_records_of_an_older_reader_are_fetched_whole(serve):
    site = serve(three_pages())
    visits = crawl(site.url).visits
    for visit in visits:
        visit.traits = replace(visit.traits, reader="")
    Path("output/current/journal").write_bytes(b"".join(map(encode_visit, visits)))
    crawl()
    assert 304 not in {status for _, status in site.statuses}


def test_restart_fetches_every_page_whole(serve):
    site = serve(three_pages())
    crawl(site.url)
    assert set(changes(crawl(restart=True)).values()) == {"unchanged"}
    assert 304 not in {status for _, status in site.statuses}


def test_add_joins_seeds_and_any_other_crawl_replaces(serve, capsys):
    first, second = (
        serve(three_pages()),
        serve({"/": page("Second", "deep"), "/deep": page("Deep", "deeper")}),
    )
    with pytest.raises(UsageError, match="--add joins"):
        crawl(second.url, add=True)
    crawl(first.url, depth=1)
    assert [p.title for p in crawl(second.url, add=True).pages] == ["Home", "Second", "Apple", "Deep"]
    with pytest.raises(OrbwebError, match=r"Nothing was added: .*mistyped failed"):
        crawl(second.url + "mistyped", add=True)
    assert len(crawl().visits) == 4
    assert "rollback" not in capsys.readouterr().out
    assert [p.title for p in crawl(second.url, depth=0).pages] == ["Second"]
    assert "`orbweb rollback` brings that back" in capsys.readouterr().out
