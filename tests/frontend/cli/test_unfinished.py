"""What `orbweb index` does with an unfinished crawl."""

import shutil
from pathlib import Path

import pytest

from tests.commands import exported, found, leave_unfinished, on_disk, orbweb, write_records
from tests.scrapy_project.crawling import crawl
from tests.site import Site, page, redirect


@pytest.fixture
def first_crawl(school):
    """The school's crawl is in `whole`, and there is no collection yet."""
    shutil.move("output", "whole")
    Path("output").mkdir()
    return school


def test_a_first_crawl_becomes_searchable_and_can_still_go_on(first_crawl):
    draft = leave_unfinished("whole", 2)
    assert "Its first crawl is unfinished" in orbweb("status", status=1)
    assert "An unfinished crawl gave 2 pages" in orbweb("index")
    assert (found("purrs"), found("barks"), len(exported("visits"))) == ([f"{first_crawl}cats"], [], 2)
    assert {path: path.read_bytes() for path in draft} == draft
    assert "A crawl is unfinished" in orbweb("status")
    leave_unfinished("whole", 3)
    assert "An unfinished crawl gave 1 page" in orbweb("index")
    assert (len(found("purrs OR barks")), len(exported("visits"))) == (2, 3)
    assert orbweb("prune --unfinished").endswith("Deleted the unfinished crawl.\n")


def test_a_first_crawl_with_damaged_options_is_named(first_crawl):
    leave_unfinished("whole", 2)
    Path("output/draft/options.json").write_text("{")
    assert "draft/options.json is missing or damaged" in orbweb("index", status=1)


def test_a_crawl_of_other_seeds_never_replaces_the_collection(school):
    with Site({"/": page("Other", text="zebra")}) as other:
        crawl(other.url, output="other")
    draft = leave_unfinished("other", 1)
    orbweb(f"block {school}dogs/")
    assert f"An unfinished crawl of {other.url} was left alone" in orbweb("index")
    orbweb("prune")
    assert (found("purrs OR barks OR zebra"), on_disk("barks")) == ([f"{school}cats"], [])
    assert {path: path.read_bytes() for path in draft} == draft
    assert f"a crawl of {other.url}, and would replace this collection" in orbweb("status")


@pytest.mark.parametrize("options", [{"plan": {"Y": 1}}, {"plan": "damaged"}])
def test_a_crawl_with_other_or_unknown_options_is_left_alone(school, options):
    before = orbweb("export pages")
    leave_unfinished("output", 1, **options)
    assert "was left alone" in orbweb("index")
    assert orbweb("export pages") == before


def test_a_refresh_of_a_replaced_collection_is_left_alone(school):
    leave_unfinished("output", 2, refreshes=True)
    orbweb(f"index {write_records(Path('in.jsonl'), {'url': 'http://a.test/', 'text': 'zebra'})}")
    assert "was left alone" in orbweb("index")
    assert found("zebra OR purrs") == ["http://a.test/"]


def test_a_refresh_only_adds_pages():
    routes = {"/": page("Home", "a", "b"), "/a": page("A", text="apple"), "/b": page("B", text="berry")}
    with Site(routes) as site:
        crawl(site.url)
        site.routes |= {
            "/": page("Home", "a", "b", "c"),
            "/a": page("A", text="Database unavailable"),
            "/b": redirect("/gate"),
            "/gate": page("Gate", text="unavailable to guests"),
            "/c": page("C", text="cherry"),
        }
        crawl(site.url, output="later")
    leave_unfinished("later", 4, refreshes=True)
    assert "An unfinished crawl gave 1 page" in orbweb("index")
    assert "has no new pages" in orbweb("index")
    assert sorted(found("apple OR berry OR cherry")) == [site.url + name for name in "abc"]
    assert (found("unavailable"), len(exported("visits"))) == ([], 3)


def test_advice_to_prune_names_a_replaced_collection_that_would_go_too(school):
    records = [{"url": f"http://a.test/{name}", "text": name} for name in ("cat", "dog")]
    orbweb(f"index {write_records(Path('in.jsonl'), *records)}")
    orbweb("block http://a.test/dog")
    assert "also deletes the replaced collection in generation 1 (5 pages" in orbweb("index")
