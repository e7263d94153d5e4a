import random

import pytest

from frontend import SearchEngine
from index_builder.format import pairs
from index_builder.records import Page
from tests.frontend.search.generating import random_pages, random_query
from tests.frontend.search.plain_matching import Document


@pytest.mark.parametrize(("seed", "size", "queries"), [(1, 5, 200), (2, 64, 300), (3, 700, 150)])
def test_hits_are_those_of_plain_set_logic(publish, seed, size, queries, monkeypatch):
    monkeypatch.setattr(pairs, "_FEWEST_TOKENS", 5000)  # so that the larger ones have lists of pairs
    chance = random.Random(seed)
    pages = random_pages(chance, size)
    engine = SearchEngine.open(publish(pages))
    documents = [Document(page) for page in pages]
    uses = [Document(page, image) for page in pages for image in page.images]
    totals = set()
    for _ in range(queries):
        query, meaning = random_query(chance)
        found = engine.search(query, limit=size, snippets=False)
        expected = sorted(document.page.url for document in documents if document.matches(meaning))
        assert (found.total, sorted(hit.url for hit in found.results)) == (len(expected), expected), query
        totals.add(found.total)

        images = {}
        for use in uses:
            if use.matches(meaning):
                images.setdefault(use.image.url, set()).add(use.page.url)
        found = engine.search(query, type="images", limit=100)
        assert found.total == len(images), query
        assert {hit.image_url: set(hit.pages) for hit in found.results} == images, query
    assert len(totals) > min(size // 2, 40)


@pytest.mark.parametrize("has_pairs", [False, True])
def test_phrases_are_found_in_long_texts_of_every_density(publish, monkeypatch, has_pairs):
    if has_pairs:
        monkeypatch.setattr(pairs, "_FEWEST_TOKENS", 1)
    chance = random.Random(4)
    letters, weights = list("bcdfgh"), [600, 300, 60, 20, 3, 1]
    texts = [" ".join(chance.choices(letters, weights, k=chance.choice([3, 40, 900]))) for _ in range(400)]
    pages = [
        Page(url=f"http://a.test/{number}", text=f"{text} {number}") for number, text in enumerate(texts)
    ]
    engine = SearchEngine.open(publish(pages))
    for _ in range(300):
        phrase = " ".join(chance.choices(letters, k=chance.randint(2, 4)))
        found = engine.search(f'"{phrase}"', limit=400, snippets=False)
        assert {hit.url for hit in found.results} == {page.url for page in pages if phrase in page.text}, (
            phrase
        )


def test_a_phrase_is_found_across_the_blocks_and_batches_of_a_long_page(publish):
    texts = [
        f"{'b ' * size}c, {chr(10) * 70}d {'b ' * 99}" for size in (*range(130), *range(130_990, 131_080, 9))
    ]
    pages = [Page(url=f"http://a.test/{number}", text=text) for number, text in enumerate(texts)]
    engine = SearchEngine.open(publish([*pages, Page(url="http://a.test/", title="c", text="d c b d")]))
    assert engine.search('"c d"').total == engine.search('"c d b"').total == len(pages)
    assert engine.search('"b c"').total == len(pages) - 1


ODD = [
    *"aB_.-/é猫😀\0\t\n\n    ",
    "cat",
    "HashMap",
    "C++",
    "'s",
    ". ",
    "ab" * 40,
    "a-" * 70,
    "aB" * 300,
    "\n" * 300,
]


@pytest.mark.parametrize("seed", range(4))
def test_odd_text_is_found_by_its_own_phrases(publish, monkeypatch, seed):
    monkeypatch.setattr(pairs, "_FEWEST_TOKENS", 1 << 25 * (seed % 2))
    chance = random.Random(seed)
    texts = ["".join(chance.choices(ODD, k=chance.choice([3, 30, 600]))) for _ in range(40)]
    pages = [
        Page(url=f"http://a.test/{n}", title=text[:20], text=f"{text} {n}") for n, text in enumerate(texts)
    ]
    engine, documents = SearchEngine.open(publish(pages)), [Document(page) for page in pages]
    for page in pages:
        pieces = page.text.split(" ")
        phrase = " ".join(pieces[chance.randrange(len(pieces)) :][:2])
        if len(phrase) < 500 and any(map(str.isalnum, phrase)):
            hits = engine.search(f'"{phrase}"', limit=60).results
            expected = {it.page.url for it in documents if it.matches(("words", phrase, True, ""))}
            assert page.url in {hit.url for hit in hits} == expected, phrase
            assert all(0 <= start < end <= len(hit.snippet) for hit in hits for start, end in hit.highlights)
