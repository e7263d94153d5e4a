"""A refresh is judged site by site, against each site's last sound state."""

import random
import string
from pathlib import Path

import pytest

from index_builder.collection.manifest import find_damage, is_private
from index_builder.errors import OrbwebError
from tests.commands import found, orbweb
from tests.scrapy_project.crawling import Crawled, blacklist, crawl
from tests.site import Reply, page, redirect

SIGN_IN = '<title>Sign in</title><form><input name="user"><input type="password"></form>'
MENU = "".join(
    f"<p>Our school has a {word} which visitors may see</p>" for word in ("library", "pool", "hall")
)


def prose(seed, words=40):
    rng = random.Random(seed)
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=7)) for _ in range(words))


def school(size, edition="first", folder=""):
    routes = {f"{folder}/{n}": MENU + page(f"Lesson {n}", text=prose(f"{edition}{n}")) for n in range(size)}
    return {f"{folder}/": page("Home", *routes, text=f"The {edition} edition"), **routes}


def error_page(number):
    def route(request):
        return MENU + page(
            f"Lesson {number}", text=f"Database unavailable. Request id {random.randbytes(8).hex()}"
        )

    return route


def urls(site):
    return sum(page.url.startswith(site.url) for page in Crawled().pages)


@pytest.mark.parametrize("expiry", ["form", "redirect", "elsewhere", 401, 403])
def test_a_site_whose_cookie_has_expired_keeps_its_pages_while_the_other_is_updated(
    serve, monkeypatch, expiry
):
    public, private = serve(school(20)), serve(school(3, "secret"))
    monkeypatch.setenv("ORBWEB_CREDENTIALS", f"{private.host} cookie a=b")
    crawl([public.url, private.url])
    monkeypatch.delenv("ORBWEB_CREDENTIALS")
    public.routes, working = school(21, "second"), private.routes
    answers = {
        "form": SIGN_IN,
        "redirect": redirect("/in"),
        "elsewhere": redirect("http://127.0.0.1:1/sso/login"),
    }
    private.routes = {"/": redirect("/0") if expiry == "elsewhere" else None, "/in": SIGN_IN}
    private.routes |= {"*": answers.get(expiry) or Reply(status=expiry)}
    private.routes["/"] = private.routes["*"] if expiry != "elsewhere" else working["/"]
    for _ in range(2):
        with pytest.raises(OrbwebError, match=f"{private.host} was held back: it now asks for a sign-in"):
            crawl()
        assert (urls(public), urls(private)) == (22, 4)
        assert (found("second"), found("secret")) == ([public.url], [private.url])
        assert [page.position for page in Crawled().pages] == [
            v.position for v in Crawled().visits if v.checksum
        ]
        assert (find_damage(Crawled().generation), is_private(Crawled().generation)) == ([], True)
        assert not Path("output/draft/journal").exists()
    private.routes = working
    assert crawl().result == crawl([public.url, private.url], output="fresh").result
    assert not is_private(Crawled().generation)


def test_two_folders_of_one_host_are_two_sites_and_kept_pages_obey_new_rules(serve):
    site = serve(school(20, folder="/news") | school(3, "staff", folder="/staff"))
    crawl([site.url + "news/", site.url + "staff/"])
    site.routes = school(20, folder="/news") | {"*": Reply(status=404)}
    blacklist(f"{site.url}staff/1")
    with pytest.raises(OrbwebError, match=f"{site.host}/staff was held back: .*404"):
        crawl()
    assert sorted(url for url in Crawled().stored if "staff" in url) == ["/staff/", "/staff/0", "/staff/2"]
    assert len(crawl(force=True).pages) == len(crawl().pages) == 21


def test_a_site_that_is_down_is_named_and_the_other_is_updated(serve):
    first, second = serve(school(3)), serve(school(3, "other"))
    crawl([first.url, second.url])
    first.routes, second.routes = school(3, "second"), {"*": Reply(status=500)}
    with pytest.raises(OrbwebError, match=f"No page of {second.host} answered: HTTP 500"):
        crawl()
    assert (found("second"), urls(second)) == ([first.url], 4)


@pytest.mark.parametrize("fault", ["message", "blank", "redirect"])
def test_error_pages_under_their_own_titles_are_held_back(serve, fault):
    site = serve(school(40))
    first = crawl(site.url).generation
    for n in range(40):
        site.routes[f"/{n}"] = {
            "message": error_page(n),
            "blank": MENU + f"<title>Lesson {n}</title>",
            "redirect": redirect(f"/error?id={n}"),
        }[fault]
    site.routes["*"] = error_page(0)
    with pytest.raises(OrbwebError, match=r"held back: 40 of its 41 pages have lost their own content"):
        crawl()
    assert Crawled().generation == first


@pytest.mark.parametrize("change", ["rewritten", "redesigned", "stamped", "moved"])
def test_a_site_may_change_every_page(serve, change):
    site = serve(school(12))
    crawl(site.url)
    footer = {"redesigned": f"<p>{prose('menu', 200)}</p>", "stamped": "<p>Served at 10:31</p>"}.get(
        change, ""
    )
    routes = school(12, "second") if change == "rewritten" else site.routes
    site.routes = {path: html.replace(MENU, "") + footer for path, html in routes.items()}
    if change == "moved":
        site.routes = school(12, folder="/new") | {"/": page("Home", "/new/")}
    assert len(crawl().pages) >= 13


@pytest.mark.parametrize("fault", [403, 404, "error page"])
def test_a_fault_that_spreads_is_judged_against_the_last_sound_state(serve, fault):
    site = serve(school(40))
    whole = crawl(site.url).generation

    def spread(pages):
        site.routes |= {
            f"/{n}": error_page(n) if fault == "error page" else Reply(status=fault) for n in range(pages)
        }

    spread(18)
    crawl()
    orbweb("index")
    for pages in (28, 34):
        spread(pages)
        with pytest.raises(OrbwebError, match=r"held back: .* (the|its) 41 pages"):
            crawl()
    assert whole.is_dir()
    site.routes = school(40)
    assert len(crawl().pages) == 41


def test_a_site_may_shrink_a_little_at_a_time(serve):
    site = serve(school(14))
    crawl(site.url)
    for size in (10, 6, 3):
        site.routes = school(size)
        assert len(crawl().pages) == size + 1


def test_a_redirect_loop_keeps_the_good_copy(serve):
    site = serve(school(3))
    first = crawl(site.url).pages
    site.routes |= {"/1": redirect("/again"), "/again": redirect("/1")}
    assert crawl().pages == first


def test_a_refresh_never_resumes_an_abandoned_crawl_over_an_imported_collection(serve):
    Path("in.jsonl").write_text('{"url": "https://a.test/", "text": "heron"}')
    orbweb("index in.jsonl")
    crawl(serve({"/": page("Other")}).url, output="other").generation.rename("output/draft")
    with pytest.raises(OrbwebError, match="no saved crawl"):
        crawl()
    assert found("heron") == ["https://a.test/"]


def test_a_seed_that_redirects_to_another_host_is_held_back_with_the_pages_there(serve):
    site = serve(school(8))
    crawl(serve({"/": redirect(site.url)}).url)
    site.routes["/"] = page("Home", text=prose("We are moving to a new server"))
    with pytest.raises(OrbwebError, match="held back: it would lose 8 of the 9 pages"):
        crawl()
    assert urls(site) == 9
