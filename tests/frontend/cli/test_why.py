import json
from pathlib import Path

import pytest

from tests.commands import orbweb
from tests.scrapy_project.crawling import blacklist, crawl
from tests.site import Site, page


@pytest.mark.parametrize(
    ("path", "phrases"),
    [
        (
            "cats",
            [
                "Indexed: Cats",
                "as URL 2 at depth 1, linked from SITE\n",
                "PageRank   0.",
                "cat (2)",
                "SITEprint/cats",
            ],
        ),
        ("", ["Indexed: Home", "a seed"]),
        ("dogs", ["Indexed: Dogs"]),
        ("dogs/index.html?utm_source=mail#top", ["Indexed: Dogs"]),
        ("print/cats", ["It is a copy of SITEcats,"]),
        ("old", ["It leads to SITEdogs/,", "Indexed: Dogs"]),
        ("banned/x", ["blocked by line 1 of", "blacklists/urls.txt: */banned/*"]),
        ("to-banned", ["blocked by the blacklist", "redirects to SITEbanned/y", "*/banned/*"]),
        ("staff/pay", ["refused by robots.txt", "Disallow: /staff", "linked from SITE\n"]),
        ("gone", ["failed", "404"]),
        ("hidden", ["asked not to be indexed"]),
        ("deep3", ["too deep", "linked from SITEdeep2", "--depth"]),
        ("film.mp4", ["type of file that cannot be read"]),
        ("orphan", ["never linked to"]),
    ],
)
def test_each_fate_of_a_url_has_its_answer(school, path, phrases):
    for typed in (school + path, school.removeprefix("http://") + path):
        answer = orbweb(f"why '{typed}'").replace(school, "SITE")
        assert [phrase for phrase in phrases if phrase not in answer] == [], answer


def test_scope_lifted_rules_and_nonsense(school):
    assert "out of scope" in orbweb("why localhost:1/elsewhere")
    blacklist()
    assert "That rule no longer applies" in orbweb(f"why {school}banned/x")
    assert "is not a URL" in orbweb("why 'http://a b/'", status=2)


def test_a_full_pool_and_the_end_of_the_budget():
    with Site({"/": page("Home", "a", "b", "c"), "/a": page("A")}) as site:
        crawl(site.url, X=2, Y=2)
    assert "past Y" in orbweb(f"why {site.url}b")
    assert "dropped by a full pool" in orbweb(f"why {site.url}c")


def test_with_a_query_it_gives_the_rank_or_what_is_missing(school):
    answer = orbweb(f"why {school} cat")
    assert "For cat it ranks 2 of 2.\n  Its score" in answer
    assert f"The first is {school}cats\n  Its score" in answer
    blacklist(words="turnip")
    answer = orbweb(f"why {school}cats purrs zebra -naps turnip")
    assert "excludes.\n  turnip is blocked by blacklists/words.txt:1: turnip\n" in answer
    assert "It has naps, which the query excludes." in answer
    assert answer.endswith("  Missing: zebra\n")


def test_status_sums_up_the_collection(school):
    host = school.split("/")[2]
    text = orbweb("status").replace(school, "/")
    assert text.startswith("5 pages, ")
    assert f"      5  {host}  (6 stored, 2 failed, 1 duplicate, 1 robots, 1 noindex, 1 blocked)\n" in text
    assert "Rules that blocked most\n        2  blacklists/urls.txt:1: */banned/*\n" in text
    assert "      on /\n      on /cats\n      on /print/cats\n  /broken  (" in text
    summary = json.loads(orbweb("status --json"))
    assert [(link["url"], link["status"]) for link in summary["broken_links"]] == [
        (f"{school}gone", 404),
        (f"{school}broken", 403),
    ]
    assert summary["left_out"] == {"blocked": 1, "file_type": 1, "out_of_scope": 1, "too_deep": 1}


def test_status_counts_pages_that_a_newer_rule_removes(school):
    blacklist(urls="*/deep*")
    summary = json.loads(orbweb("status --json"))
    assert summary["pages"] == 3
    assert summary["rules"][f"{Path.cwd()}/blacklists/urls.txt:1: */deep*"] == 2


def test_advice_names_the_same_collection(school):
    orbweb("index")
    Path("output").rename("my data")
    Path("my data/generations/1/journal").unlink()
    where = "--output 'my data'"
    assert f"`orbweb crawl --add URL {where}`" in orbweb(f"why {school}orphan {where}")
    assert f"`orbweb prune {where}` deletes it" in orbweb(f"verify {where}", status=1)
    assert f"`orbweb status {where}` lists" in orbweb(f"rollback 9 {where}", status=2)
    assert f"`orbweb index {where}` purges" in orbweb(f"block '*/dogs/*' {where}")
