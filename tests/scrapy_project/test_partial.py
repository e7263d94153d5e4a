"""`--page`, `--only` and `--remove` change part of a collection, and leave the rest as it was."""

import json
from pathlib import Path

import pytest

from frontend.operations.sites import sites
from index_builder.collection import Collection
from index_builder.collection.manifest import find_damage, is_private, read_options
from index_builder.errors import OrbwebError, UsageError
from scrapy_project.run.run import Run
from tests.commands import found, orbweb
from tests.scrapy_project.crawling import Crawled, blacklist, crawl
from tests.site import Reply, page, redirect

SIGN_IN = '<title>Sign in</title><form><input name="user"><input type="password"></form>'


def school(word, size=6, folder=""):
    routes = {f"{folder}/{n}": page(f"Lesson {n}", text=f"{word} {'abcdefghij'[n] * 5}") for n in range(size)}
    return {f"{folder}/": page("Home", *routes, text=f"{word} home"), **routes}


def texts():
    return {each.url: each.text for each in Crawled().pages}


def states():
    return [(site.pages, site.state) for site in sites(Collection())]


@pytest.fixture
def pair(serve):
    first, second = serve(school("otter")), serve(school("heron", 3))
    crawl([first.url, second.url])
    first.log.clear()
    second.log.clear()
    return first, second


def asked(site):
    return sorted(path for path in site.paths if path != "/robots.txt")


def stop_before_publishing(monkeypatch, **arguments):
    def stop(run):
        raise OrbwebError("Stopped")

    with monkeypatch.context() as patch, pytest.raises(OrbwebError, match="Stopped"):
        patch.setattr(Run, "publish", stop)
        crawl(**arguments)


def test_page_fetches_only_those_pages_and_adds_no_seed(pair):
    first, second = pair
    before, fetched = texts(), [site.last_fetch for site in sites(Collection())]
    first.routes |= {"/snow": page("Closed", "/other", text="snowfall"), "/1": page("One", text="revised")}
    del first.routes["/2"]
    crawl(page=[f"{first.host}/snow", f"{first.url}1/", f"{first.url}2#top"])
    assert (asked(first), asked(second)) == (["/1", "/2", "/snow"], [])
    changed = {url for url, _ in texts().items() ^ before.items()}
    assert changed == {f"{first.url}{name}" for name in ("snow", "1", "2")}
    assert (found("snowfall"), found("revised")) == ([f"{first.url}snow"], [f"{first.url}1"])
    assert read_options(Path("output/current")).seeds == [first.url, second.url]
    assert [site.last_fetch for site in sites(Collection())] == fetched
    assert f"linked from {first.url}" in orbweb(f"why {first.url}1")
    assert "on request" in orbweb(f"why {first.url}snow")
    assert not find_damage(Crawled().generation)


@pytest.mark.parametrize("answer", [Reply(status=500), Reply(status=403), SIGN_IN, redirect("/login")])
def test_a_page_that_fails_or_asks_for_a_sign_in_keeps_its_copy(pair, answer):
    first, _ = pair
    before = texts()
    first.routes |= {"/1": answer, "/login": SIGN_IN, "/2": page("Two", text="revised")}
    with pytest.raises(OrbwebError, match=f"Not updated: {first.url}1"):
        crawl(page=[f"{first.url}1", f"{first.url}2"])
    assert {url for url, _ in texts().items() ^ before.items()} == {f"{first.url}2"}


def test_page_refuses_what_a_crawl_would(pair, serve):
    first, _ = pair
    other, generation = serve(school("stoat")), Crawled().generation
    blacklist(f"{first.host}/secret")
    first.routes["*"] = page("Any", text="anything")
    with pytest.raises(UsageError, match="not on any of the collection's sites"):
        crawl(page=other.url)
    with pytest.raises(UsageError, match="keep its X, Y"):
        crawl(page=first.url, Y=1)
    with pytest.raises(OrbwebError, match=r"(?s)blacklist.*could change the site.*old index stays"):
        crawl(page=[f"{first.url}secret", f"{first.url}post?action=delete&id=1"])
    assert (asked(first), asked(other), Crawled().generation) == ([], [], generation)


def test_a_stopped_refresh_outlives_a_page_update_and_does_not_undo_it(pair, monkeypatch):
    first, second = pair
    second.routes |= school("egret", 3)
    stop_before_publishing(monkeypatch)
    first.routes |= {"/snow": page("Closed", text="snowfall"), "/1": page("One", text="revised")}
    crawl(page=[f"{first.url}snow", f"{first.url}1"])
    assert states() == [(8, "unfinished"), (4, "unfinished")]
    second.log.clear()
    crawl()
    assert (len(found("egret")), len(found("snowfall OR revised")), asked(second)) == (4, 2, [])
    assert len(Crawled().pages) == 12


def test_only_refreshes_one_site_and_ends_as_a_whole_refresh_would(serve):
    host, other = serve(), serve(school("heron", 2))
    host.routes = school("otter", 3) | school("badger", 2, "/wiki") | {"/lone": page("Lone", text="hermit")}
    host.routes["/"] = page("Home", "/0", "/1", "/2", "/wiki/0")
    other.routes["/"] = page("Other", "/0", "/1", f"{host.url}lone")
    crawl([host.url, f"{host.url}wiki/", other.url])
    host.routes |= {"/": page("Home", "/0", "/1", "/new", "/wiki/0"), "/new": page("New", text="fresh")}
    host.log.clear()
    other.log.clear()
    crawl(only=host.host)
    assert (asked(host), asked(other)) == (["/", "/0", "/1", "/lone", "/new"], [])
    partial = texts()
    assert states() == [(5, "ok"), (3, "ok"), (3, "ok")]
    crawl()
    assert texts() == partial


@pytest.fixture
def sharing(serve):
    """Two sites that both link to a file outside their folders, and to a page of the first."""
    site = serve(school("otter", 4, "/a") | school("heron", 1, "/b"))
    site.routes["/rules.csv"] = Reply(b"uniform,blazer", type="text/csv")
    site.routes["/a/"] = page("A", "/a/0", "/a/1", "/a/2", "/a/3", "/rules.csv")
    site.routes["/b/"] = page("B", "/b/0", "/a/3", "/rules.csv")
    crawl([f"{site.url}a/", f"{site.url}b/"])
    return site


def test_only_keeps_what_another_site_still_links_to(sharing):
    before = texts().keys()
    sharing.routes["/a/"] = page("A", "/a/0", "/a/1", "/a/2")
    crawl(only=f"{sharing.url}a/")
    assert texts().keys() == before


def test_remove_leaves_a_shared_file_to_the_other_site(sharing):
    orbweb(f"crawl --remove {sharing.url}a/")
    assert (found("blazer"), found("otter"), states()) == ([f"{sharing.url}rules.csv"], [], [(3, "ok")])
    sharing.routes["/b/"] = page("B", "/b/0")
    crawl(only=f"{sharing.url}b/", force=True)
    assert found("blazer") == []


def test_a_held_back_site_is_shown_and_can_be_accepted(pair):
    first, second = pair
    first.routes = {"/": page("Home", text="rebuilt")}
    with pytest.raises(OrbwebError, match="held back"):
        crawl(only=first.url)
    assert states() == [(7, "held back"), (4, "ok")]
    assert "held back: it would lose 6 of the 7 pages" in orbweb("status")
    second.routes = {"*": Reply(status=503)}
    with pytest.raises(OrbwebError):
        crawl(only=second.url)
    crawl(only=first.url, force=True)
    assert [(site["pages"], site["state"]) for site in json.loads(orbweb("status --json"))["seeds"]] == [
        (1, "ok"),
        (4, "failed"),
    ]


def test_a_site_is_added_without_a_refresh_of_the_others_and_that_resumes(pair, serve, monkeypatch):
    third = serve(school("stoat", 2))
    stop_before_publishing(monkeypatch, seed=third.url, add=True, only=third.url)
    crawl(only=pair[1].url)
    assert states() == [(7, "ok"), (4, "ok"), (0, "unfinished")]
    third.log.clear()
    crawl()
    assert (states(), asked(pair[0]), asked(third)) == ([(7, "ok"), (4, "ok"), (3, "ok")], [], [])


def test_a_stopped_addition_does_not_undo_a_later_refresh_of_one_site(pair, serve, monkeypatch):
    first, third = pair[0], serve(school("stoat", 2))
    stop_before_publishing(monkeypatch, seed=third.url, add=True)
    del first.routes["/1"]
    crawl(only=first.url)
    crawl()
    assert states() == [(6, "ok"), (4, "ok"), (3, "ok")]


def test_remove_takes_out_a_site_with_its_redirect_and_a_rollback_undoes_it(serve, monkeypatch):
    first, moved = serve(school("otter")), serve(school("heron", 3))
    old = serve({"/": redirect(moved.url)})
    monkeypatch.setenv("ORBWEB_CREDENTIALS", f"{first.host} cookie a=b")
    crawl([first.url, old.url])
    before = texts()
    stop_before_publishing(monkeypatch)
    assert "not one of the collection's sites" in orbweb("crawl --remove nowhere.test", status=2)
    assert "leave no site" in orbweb(f"crawl --remove {first.url} {old.url}", status=2)
    assert "4 pages" in orbweb(f"crawl --remove {old.host}")
    assert (found("heron"), len(found("otter")), is_private(Crawled().generation)) == ([], 7, True)
    orbweb("rollback")
    assert (texts(), states()) == (before, [(7, "ok"), (4, "ok")])
    orbweb(f"crawl --remove {old.url}")
    crawl()
    assert (found("heron"), states()) == ([], [(7, "ok")])


@pytest.mark.parametrize("is_form_indexed", [False, True])
def test_pages_that_all_lead_to_one_sign_in_form_keep_their_copies(serve, is_form_indexed):
    site = serve(school("otter", 3) | {"/members": SIGN_IN})
    crawl([site.url, *[f"{site.url}members"] * is_form_indexed])
    before = texts()
    site.routes |= {"/1": redirect("/members"), "/2": redirect("/members")}
    with pytest.raises(OrbwebError, match=rf"(?s){site.url}1.*{site.url}2"):
        crawl(page=[f"{site.url}1", f"{site.url}2"])
    assert texts() == before


@pytest.fixture
def shortcut(serve):
    """An outer site whose `/short` is the first link to reach a page of the inner site."""
    site = serve(school("badger", 2, "/wiki") | school("otter", 2) | {"/short": redirect("/wiki/0")})
    site.routes["/"] = page("Home", "/0", "/1", "/short")
    crawl([site.url, f"{site.url}wiki/"])
    return site


@pytest.mark.parametrize(("option", "path"), [("page", "short"), ("only", "")])
def test_a_page_outlives_the_redirect_that_led_to_it(shortcut, option, path):
    before = texts()
    del shortcut.routes["/short"]
    crawl(**{option: shortcut.url + path})
    assert texts() == before


def test_a_page_that_is_gone_is_taken_out_by_the_address_that_led_to_it(shortcut):
    del shortcut.routes["/short"], shortcut.routes["/wiki/0"]
    crawl(page=f"{shortcut.url}short")
    assert f"{shortcut.url}wiki/0" not in texts()


def test_a_page_that_was_updated_through_a_redirect_keeps_its_copy_when_it_fails(pair):
    first, _ = pair
    first.routes["/2"] = redirect("/1")
    crawl(page=f"{first.url}2")
    before = texts()
    first.routes |= {"/1": Reply(status=500), "/2": Reply(status=404)}
    crawl()
    assert texts() == before


def test_remove_takes_out_the_pages_that_index_took_from_a_stopped_crawl(pair, monkeypatch):
    first, second = pair
    second.routes |= school("heron", 5)
    stop_before_publishing(monkeypatch)
    orbweb("index")
    assert "6 pages" in orbweb(f"crawl --remove {second.url}")
    assert all(url.startswith(first.url) for url in texts())


def test_only_says_that_it_drops_a_stopped_refresh(pair, monkeypatch, capsys):
    stop_before_publishing(monkeypatch)
    capsys.readouterr()
    crawl(only=pair[0].url)
    assert "unfinished" in "".join(capsys.readouterr())


def test_a_page_that_another_site_links_to_keeps_its_depth_and_may_be_withdrawn(serve):
    site = serve(school("otter", 3) | {"/": page("Home"), "/0": page("Zero", "/deep"), "/deep": page("Deep")})
    other = serve({"/": page("Other", *(f"{site.url}{n}" for n in range(3)))})
    crawl([site.url, other.url], depth=1)
    site.routes |= {"/1": Reply(status=404), "/2": Reply(status=404), "/0": page("Zero", "/deep", text="new")}
    crawl(only=site.url)
    assert set(texts()) == {site.url, f"{site.url}0", other.url}


def test_a_page_behind_a_redirect_of_the_inner_site_outlives_a_refresh_of_each(serve):
    site = serve({"/": page("Home", "/wiki/old"), "/wiki/": page("Wiki"), "/moved": page("Moved")})
    site.routes["/wiki/old"] = redirect("/moved")
    crawl([site.url, f"{site.url}wiki/"])
    for seed in (f"{site.url}wiki/", site.url):
        assert "/moved" in crawl(only=seed).stored


def test_index_does_not_bring_back_from_a_stopped_refresh_what_page_took_out(pair, monkeypatch):
    first, _ = pair
    stop_before_publishing(monkeypatch)
    del first.routes["/1"]
    crawl(page=f"{first.url}1")
    orbweb("index")
    assert f"{first.url}1" not in texts()
