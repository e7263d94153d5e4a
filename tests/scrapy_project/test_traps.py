"""Endless sites end by themselves, and long real ones are crawled whole."""

import calendar
import secrets

import pytest

from tests.scrapy_project.crawling import crawl, set_limits
from tests.site import page


def traps(crawled):
    return {link.detail for visit in crawled.visits for link in visit.left_out if link.reason == "trap"}


@pytest.mark.parametrize(
    ("route", "most", "kind"),
    [
        (page("Same", "more/"), 3, "every address there gives the same page"),
        (page("Same", "a/", "b/", "c/"), 13, "every address there gives the same page"),
        (lambda request: page(request.path, "more/"), 5, "its address keeps repeating itself"),
    ],
)
def test_every_path_answers(serve, capsys, route, most, kind):
    site = serve({"*": route})
    assert traps(crawl(site.url)) == {kind}
    assert len(site.paths) == most
    assert f"({kind})" in capsys.readouterr().out


def test_an_endless_calendar_ends_and_keeps_its_events(serve):
    def month(request):
        year, number = map(int, request.path.partition("=")[2].split("-"))
        index = year * 12 + number - 1
        links = [f"/c?month={i // 12}-{i % 12 + 1}" for i in (index - 1, index + 1)]
        event = "Sports day" * (request.path == "/c?month=2029-6")
        return page(
            f"{calendar.month_name[number]} {year}", *links, text=calendar.month(year, number) + event
        )

    site = serve({"/": page("Home", "/c?month=2027-1"), "*": month})
    crawled = crawl(site.url)
    assert traps(crawled) == {"a calendar whose pages differ only in their dates"}
    assert "/c?month=2029-6" in crawled.stored
    assert len(site.paths) < 150


def numbered(last):
    def route(request):
        number = int(request.path.partition("=")[2] or 1)
        return page(f"Page {number}", *[f"/?page={number + 1}"] * (number < last))

    return {"*": route}


def test_a_real_list_of_500_numbered_pages_is_crawled_whole(serve):
    crawled = crawl(serve(numbered(500)).url)
    assert (len(crawled.pages), traps(crawled)) == (500, set())


def test_an_endless_list_ends(serve):
    set_limits(numbered_pages=30)
    crawled = crawl(serve(numbered(10**9)).url)
    assert (len(crawled.pages), traps(crawled)) == (
        31,
        {"an endless series of pages that differ only in their numbers"},
    )


@pytest.mark.parametrize(
    ("suffix", "most"), [("?PHPSESSID=", 4), (";jsessionid=", 4), ("?sid=", 4), ("?visit=", 25)]
)
def test_session_ids_in_links(serve, suffix, most):
    def route(request):
        token = secrets.token_hex(16)
        return page(request.path[:2].strip("?;"), *(f"/{name}{suffix}{token}" for name in "abc"))

    site = serve({"*": route})
    assert {p.title for p in crawl(site.url).pages} == {"/", "/a", "/b", "/c"}
    assert len(site.paths) <= most


def test_a_fresh_token_in_every_path_ends(serve):
    site = serve({"*": lambda request: page("Same", f"/{secrets.token_hex(8)}")})
    assert traps(crawl(site.url)) == {"every address there gives the same page"}


def test_folders_with_one_and_the_same_index_page_are_no_trap(serve):
    index = page("Manual", "intro", "/v1/", "/v2/")
    site = serve({"/": index, "/v1/": index, "/v2/": index, "*": lambda request: page(request.path)})
    assert crawl(site.url).stored == ["/", "/intro", "/v1/", "/v2/", "/v1/intro", "/v2/intro"]
