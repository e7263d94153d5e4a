import json
import re

from tests.commands import orbweb
from tests.scrapy_project.crawling import blacklist


def test_it_shows_the_stem_its_number_and_its_postings(school):
    [term] = map(json.loads, orbweb("inspect CATS --json").splitlines())
    assert (term["stem"], {school, f"{school}cats"} <= {it["url"] for it in term["postings"]}) == (
        "cat",
        True,
    )
    text = orbweb("inspect cats")
    assert f"Number     {term['number']} in the dictionary" in text
    rows = re.findall(r"(?m)^ +(\d+) +(\d+)  (\S+)", text)
    assert rows == [(str(it["page"]), str(it["score"]), it["url"]) for it in term["postings"]]
    assert f"and {len(rows) - 1} more" in orbweb("inspect cats --limit 1")
    assert orbweb("inspect zebra") == "No page has zebra.\n"
    assert "Give a word" in orbweb("inspect ' '", status=2)


def test_it_obeys_both_blacklists(school):
    blacklist(words="cats")
    assert orbweb("inspect cats") == "It is blocked by blacklists/words.txt:1: cats\n"
    assert orbweb("inspect cats --json") == ""
    assert orbweb("inspect purrs").endswith(f"{school}***  ***\n")
    blacklist(urls="*/dogs/*")
    assert orbweb("inspect barks") == "No page has barks.\n"
    assert "dogs/" not in orbweb("inspect dog") + orbweb("inspect dog --json")
