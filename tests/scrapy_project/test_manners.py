"""robots.txt, each host's pace, and servers that struggle or die."""

import json
import time
from email.utils import formatdate
from itertools import count, pairwise

import pytest

from index_builder.errors import OrbwebError
from scrapy_project.context import product_token
from scrapy_project.download.robots import Robots
from tests.scrapy_project.crawling import crawl, set_limits
from tests.site import Reply, hang_up, page, redirect


def fan(size, delay=0.0):
    routes = {f"/{n}": Reply(page(f"Page {n}"), delay=delay) for n in range(size)}
    return {"/": page("Home", *routes), **routes}


def test_robots_verdicts_agree_with_the_public_cases(outside_data):
    cases = [
        case
        for case in json.loads((outside_data / "robots-cases.json").read_text())
        if not case["google_specific"]
    ]
    wrong = [
        (case["file"], case["useragent"], case["url"])
        for case in cases
        if case["allowed"]
        != (
            not Robots(case["robotstxt_latin1"].encode("latin1"), case["useragent"]).refusing_rule(
                case["url"]
            )
        )
    ]
    # These three expect a path and its percent-encoded form to differ. RFC 9309, 2.2.2, says that they match.
    differing = [
        ("non-ascii-paths.textproto", "FooBot", f"http://foo.bar/foo/bar/{name}")
        for name in ("ツ", "ツ", "baz")
    ]
    assert (len(cases), wrong) == (124, differing)


@pytest.mark.parametrize(
    ("agent", "text", "is_refused"),
    [
        ("Orbweb", "User-agent: Orbweb/0.1.0\nDisallow: /", True),
        ("SchoolBot", "User-agent: School\nDisallow:\n\nUser-agent: *\nDisallow: /", True),
        ("Orbweb", "User-agent: orbweb\nCrawl-delay: 1\nUser-agent: other\nDisallow: /", True),
        (
            "Orbweb",
            "User-agent: orbweb\nAllow: /b\nUser-agent: *\nAllow: /\nUser-agent: ORBWEB\nDisallow: /",
            True,
        ),
        ("Orbweb", "User-agent: orbweb\nDisallow:\nUser-agent: *\nDisallow: /", False),
        ("Orbweb", "User-agent: orbweb-images\nDisallow: /", False),
    ],
)
def test_the_group_is_chosen_as_the_rfc_says(agent, text, is_refused):
    assert bool(Robots(text.encode(), agent).refusing_rule("http://a.test/a")) == is_refused


def test_a_crawl_delay_for_another_crawler_is_not_ours():
    assert Robots(b"User-agent: other\nCrawl-delay: 9\nUser-agent: *\nDisallow: /a", "Orbweb").delay == 0


def test_a_meta_tag_that_names_our_user_agent_is_obeyed(serve):
    site = serve({"/": page("Home", "a"), "/a": page("A", head='<meta name="schoolbot" content="noindex">')})
    assert crawl(site.url, user_agent="SchoolBot/1.0").stored == ["/"]


def test_the_rule_that_refused_is_named():
    text = "User-agent: other\nDisallow: /a/b\n\nUser-agent: *\nDisallow: /a # ours\nDisallow: */test\nAllow: /a/c"
    rules = [
        Robots(text.encode(), "Orbweb").refusing_rule(f"http://a.test{p}") for p in ("/a/b", "/test", "/a/c")
    ]
    assert rules == ["line 5: Disallow: /a", "line 6: Disallow: */test", None]


@pytest.mark.parametrize(
    ("robots", "cause"),
    [
        (b"\xef\xbb\xbfUser-agent: *\nDisallow: /", "line 2: Disallow: /"),
        (Reply("User-agent: orbweb\nDisallow: /\n" + "#" * 600_000), "line 2: Disallow: /"),
        (redirect("/moved/robots.txt"), "line 2: Disallow: /"),
        (Reply(status=503), "robots.txt answered 503"),
        (hang_up, "the connection broke"),
        (Reply("User-agent: *\nCrawl-delay: 86400"), "Crawl-delay: 86400 is longer than wait_seconds"),
    ],
)
def test_nothing_is_fetched_when_robots_forbids_or_is_unreachable(serve, robots, cause):
    routes = {"/robots.txt": Reply(robots) if isinstance(robots, bytes) else robots}
    site = serve({"/": page("Home"), "/moved/robots.txt": "User-agent: *\nDisallow: /", **routes})
    with pytest.raises(OrbwebError, match=cause):
        crawl(site.url)
    assert site.paths == []


def test_the_body_of_a_missing_robots_file_is_not_obeyed(serve):
    site = serve({"/": page("Home"), "/robots.txt": Reply("User-agent: *\nDisallow: /", 404)})
    assert crawl(site.url).stored == ["/"]


def test_the_user_agent_is_honest_and_can_be_set(serve):
    site = serve({**fan(1), "/robots.txt": "User-agent: Finder\nDisallow: /0"})
    assert crawl(site.url).stored == ["/", "/0"]
    assert {request.headers["User-Agent"][:7] for request in site.log} == {"Orbweb/"}
    assert crawl(site.url, user_agent="Finder/2 (+https://a.test)").stored == ["/"]
    assert site.log[-1].headers["User-Agent"] == "Finder/2 (+https://a.test)"
    assert product_token("Mozilla/5.0 (compatible; Finder/2)") == "Finder"


def test_crawl_delay_is_kept(serve):
    site = serve({**fan(3), "/robots.txt": "User-agent: *\nCrawl-delay: 0.1"})
    start = time.monotonic()
    crawl(site.url, sitemaps=False)
    assert [request.time - start >= 0.1 * n for n, request in enumerate(site.log)] == [True] * 5


def test_a_public_host_s_limits_are_kept(serve):
    set_limits(polite_on_loopback=True, requests_per_second=40)
    site = serve(fan(12, delay=0.2))
    start = time.monotonic()
    crawl(site.url)
    assert site.most_at_once == 4
    assert all(request.time - start >= n / 40 for n, request in enumerate(site.log))


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_kept(serve, status):
    tries = count()

    def busy_once(request):
        wait = "1" if status == 429 else formatdate(time.time() + 2, usegmt=True)
        return page("Home") if next(tries) else Reply(status=status, headers={"Retry-After": wait})

    site = serve({"/": busy_once})
    assert crawl(site.url, sitemaps=False).stored == ["/"]
    assert site.log[2].time - site.log[1].time >= 0.99


def test_a_pause_that_is_too_long_gives_the_host_up(serve):
    site = serve({"/": Reply(status=429, headers={"Retry-After": "86400"})})
    with pytest.raises(OrbwebError, match="asked for a pause of 86400 s"):
        crawl(site.url)
    assert site.paths == ["/"]


def test_a_struggling_server_is_asked_more_and_more_slowly(serve):
    tries = count()
    site = serve({"/": lambda request: page("Home") if next(tries) == 3 else Reply(status=429)})
    assert crawl(site.url, sitemaps=False).stored == ["/"]
    gaps = [later.time - earlier.time for earlier, later in pairwise(site.log[1:])]
    assert gaps[-1] >= 0.3


def test_passing_faults_are_retried(serve):
    faults = [hang_up, lambda request: Reply(status=500), lambda request: page("Home")]
    site = serve({"/": lambda request: faults.pop(0)(request)})
    assert crawl(site.url).stored == ["/"]


def test_other_hosts_keep_downloading_while_one_is_slow(serve):
    quick, slow = serve(fan(40)), serve()

    def after_all_the_others(request):
        deadline = time.monotonic() + 20
        while len(quick.paths) < 41 and time.monotonic() < deadline:
            time.sleep(0.01)
        return page(f"Saw {len(quick.paths)}")

    slow.routes = {"/": page("Slow", "late"), "/late": after_all_the_others}
    assert crawl([slow.url, quick.url]).pages[2].title == "Saw 41"


@pytest.mark.parametrize("fault", [hang_up, Reply(status=503)])
def test_a_dead_host_is_given_up_quickly(serve, fault):
    set_limits(wait_seconds=0.3)

    def die(request):
        site.routes = {"*": fault, "/robots.txt": fault}
        return page("Home", *(f"/{n}" for n in range(300)))

    site = serve({"/": die})
    assert list(crawl(site.url, sitemaps=False).outcomes.values()) == ["stored"] + ["failed"] * 300
    assert len(site.log) < 100


def test_a_short_outage_and_many_broken_urls_lose_no_page(serve):
    broken = dict.fromkeys((f"/broken{n}" for n in range(12)), hang_up)
    good = fan(40)
    outage = []

    def restarting(request):
        if request.path == "/5" and not outage:
            outage.append(time.monotonic() + 0.4)
        return None if outage and time.monotonic() < outage[0] else good.get(request.path, Reply(status=404))

    site = serve({"/": page("Home", *broken, *good), **broken, "*": restarting, "/robots.txt": restarting})
    assert len(crawl(site.url).pages) == 41


def test_scrapys_limit_on_concurrent_requests_holds(serve):
    site = serve(fan(30, delay=0.005))
    assert len(crawl(site.url, {"CONCURRENT_REQUESTS": 2}).pages) == 31
    assert site.most_at_once <= 2


def test_an_extension_sees_every_response_and_can_close_the_crawl(serve):
    site = serve(fan(100))
    with pytest.raises(OrbwebError, match="closed before its end"):
        crawl(site.url, {"CLOSESPIDER_PAGECOUNT": 10, "CONCURRENT_REQUESTS": 2})
    assert len(site.log) < 20
    assert len(crawl(site.url).pages) == 101
