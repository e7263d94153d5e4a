import random

import pytest

from frontend import SearchEngine
from frontend.search.query.parser import parse
from frontend.search.ranking.ranker import POINT
from index_builder.format.index import Index
from index_builder.records import Heading, Image, Link, Page
from tests.frontend.search.generating import random_pages, random_query, words
from tests.frontend.search.plain_scoring import PlainRanker


@pytest.mark.parametrize(("seed", "size", "queries"), [(1, 40, 120), (2, 600, 70)])
def test_scores_totals_and_paging_equal_exhaustive_scoring(publish, seed, size, queries):
    chance = random.Random(seed)
    pages = random_pages(chance, size)
    output = publish(pages)
    engine, plain = SearchEngine.open(output), PlainRanker(pages, Index(output / "index").pageranks.tolist())
    for _ in range(queries):
        query, meaning = random_query(chance)
        if "hash" in query.lower():  # the plain ranker knows no variants
            continue
        expected = plain.ranked(parse(query, 16), meaning)
        for page in (1, 2, 3, 4, 9):
            found = engine.search(query, page=page, snippets=False)
            wanted = expected[10 * page - 10 : 10 * page]
            assert found.total == len(expected)
            assert [hit.url for hit in found.results] == [url for url, _ in wanted], query
            assert [hit.score for hit in found.results] == pytest.approx(
                [score / POINT for _, score in wanted], abs=2e-4
            )


def test_pruning_never_changes_the_best_hits(publish):
    chance = random.Random(3)
    pages = [
        Page(url=f"http://a.test/{number}", text=f"{words(chance, chance.choice([2, 9]))} {number}")
        for number in range(20_000)
    ]
    engine = SearchEngine.open(publish(pages))
    for _ in range(40):
        query, _ = random_query(chance)
        everything = engine.search(query, limit=10_000, snippets=False).results
        assert engine.search(query, limit=40, snippets=False).results == everything[:40], query


def test_explanations_add_up_and_name_the_right_signals(publish):
    chance = random.Random(4)
    pages = random_pages(chance, 100)
    linked = {link.url for page in pages for link in page.links}
    engine = SearchEngine.open(publish(pages))
    for _ in range(60):
        query, _ = random_query(chance)
        for kind in ("web", "images"):
            for hit in engine.search(query, type=kind, limit=35, explain=True).results:
                assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=1e-3)
                assert min(hit.explanation.values()) >= 0, query
                assert hit.explanation["links"] == 0 or (kind == "web" and hit.url in linked), query


PLAIN = "some words about a river otter and other things"
BETTER = {
    "title": {"title": "Otter"},
    "headings": {"text": f"Otter facts\n{PLAIN}", "headings": [Heading("Otter facts", 2, 0)]},
    "url": {"url": "http://a.test/otter"},
    "body": {"text": PLAIN.replace("words", "otter")},
}


@pytest.mark.parametrize("signal", BETTER)
def test_each_signal_lifts_a_page(publish, signal):
    better = Page(**{"url": "http://a.test/better", "text": f"{PLAIN} too"} | BETTER[signal])
    engine = SearchEngine.open(publish([Page(url="http://a.test/plain", text=PLAIN), better]))
    first, second = engine.search("otter", explain=True).results
    assert first.url == better.url
    assert first.explanation[signal] > second.explanation[signal]


def test_link_text_lifts_a_hit_but_makes_none(publish):
    links = [
        Link("http://a.test/2", "otter"),
        Link("http://a.test/3", "otter"),
        Link("http://a.test/1", "here"),
    ]
    texts = ["home", f"{PLAIN} one", f"{PLAIN} two", "nothing"]
    pages = [
        Page(url=f"http://a.test/{number}", text=text, links=links * (number == 0))
        for number, text in enumerate(texts)
    ]
    assert [hit.url[-1] for hit in SearchEngine.open(publish(pages)).search("otter").results] == ["2", "1"]


def test_close_words_and_exact_words_come_first(publish):
    texts = ["a river far from any otter", "a far from any otter river", "a far from any otters rivers"]
    engine = SearchEngine.open(
        publish([Page(url=f"http://a.test/{number}", text=text) for number, text in enumerate(texts)])
    )
    assert [hit.url[-1] for hit in engine.search("river otter").results] == ["1", "2", "0"]
    assert engine.search("rivers otters").results[0].url[-1] == "2"


def test_a_line_that_a_third_of_a_site_has_counts_for_very_little(publish):
    pages = [
        Page(url=f"http://a.test/{number}", text="Admissions admissions\n" * (number < 9) + f"Page {number}")
        for number in range(25)
    ]
    pages[5].text += f"\n{PLAIN} such as admissions"
    first, second, *rest = SearchEngine.open(publish(pages)).search("admissions").results
    assert (first.url, len(rest)) == ("http://a.test/5", 7)
    assert first.score > 4 * second.score
    assert first.snippet.endswith("such as admissions")


def test_an_image_is_shown_once_and_a_logo_ranks_below_a_picture(publish):
    pages = [
        Page(url=f"http://a.test/{number}", text=str(number), images=[Image("http://a.test/l.png", "Otter")])
        for number in range(9)
    ]
    pages[4].images.append(Image("http://a.test/p.png", "Otter"))
    picture, logo = SearchEngine.open(publish(pages)).search("otter", type="images").results
    assert (picture.image_url, picture.pages) == ("http://a.test/p.png", ["http://a.test/4"])
    assert (logo.page_count, logo.pages) == (9, [page.url for page in pages])
