import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from frontend import SearchEngine
from index_builder.records import Anchor, Heading, Page
from tests.frontend.search.generating import random_pages, random_query

FILLER = "Nothing much happens in this sentence at all. " * 40


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


def only_hit(publish, query, **fields):
    (hit,) = SearchEngine.open(publish([Page(url="http://a.test/", **fields)])).search(query).results
    return hit


@pytest.mark.parametrize(
    ("text", "query", "words"),
    [
        ("İİ ß ﬁ 😀 Straße, ﬁne cafe\u0301s", "strasse fine café", ["Straße", "ﬁne", "cafe\u0301s"]),
        ("Cats scatter the catalog cat", "the cat", ["Cats", "cat"]),
        ("os.path.join and a path", "path", ["path", "path"]),
        ("Call os.path.join on a path", "os.path.join", ["os.path.join"]),
        ("A cat, a black cat, black", '"black cat"', ["black", "cat"]),
        ("我的小猫很小", "小猫", ["小猫"]),
        ("cat dog", "cat -fish", ["cat"]),
        ("catalog, category, dog", "cata* OR categ*", ["catalog", "category"]),
    ],
)
def test_exactly_the_matching_words_are_marked(publish, text, query, words):
    hit = only_hit(publish, query, text=text)
    assert (hit.snippet, marked(hit)) == (text, words)


def test_the_passage_with_most_of_the_query_is_shown_with_its_section(publish):
    lines = [
        "Guide",
        f"A lone otter. {FILLER}",
        "Feeding",
        f"{FILLER}Each otter eats mussels daily. {FILLER}",
    ]
    hit = only_hit(
        publish,
        "mussels otter",
        text="\n".join(lines),
        headings=[Heading("Guide", 1, 0), Heading("Feeding", 2, 2)],
        anchors=[Anchor("top", 0), Anchor("feeding time", 2)],
    )
    assert hit.snippet.startswith("Each otter eats mussels daily. Nothing")
    assert hit.snippet.endswith(" …")
    assert len(hit.snippet) < 250
    assert (hit.section_url, hit.section) == ("http://a.test/#feeding%20time", "Feeding")


def test_a_heading_is_set_off_from_its_text(publish):
    hit = only_hit(
        publish, "feeding mussels", text="Feeding\nThey eat mussels.", headings=[Heading("Feeding", 2, 0)]
    )
    assert (hit.snippet, marked(hit)) == ("Feeding · They eat mussels.", ["Feeding", "mussels"])


def test_boilerplate_gives_the_snippet_only_when_nothing_else_matches(publish):
    text = "Home Otters Contact\nRivers are home to many animals.\nCopyright"
    page = Page(url="http://a.test/", title="Otters", text=text, boilerplate=[(0, 1), (2, 3)])
    engine = SearchEngine.open(publish([page]))
    snippets = [engine.search(query).results[0].snippet for query in ("home", "otters", "copyright")]
    assert snippets == ["Rivers are home to many animals."] * 2 + ["Copyright"]


def test_a_huge_word_or_title_is_cut(publish):
    hit = only_hit(publish, "otter", title="é" * 50_000, text="otter " + "猫x" * 9 + "x" * 100_000)
    assert hit.title == "é" * 1001 + " …"
    assert hit.snippet.startswith("otter 猫x")
    assert len(hit.snippet) < 1010


def test_a_page_with_more_occurrences_than_the_buffer_holds_still_shows_its_rare_word(publish):
    page = Page(url="http://a.test/", text="The cat sat. " * 150_000 + "\nThe zebra ran.")
    engine = SearchEngine.open(publish([page]))
    engine.warm_up()
    tracemalloc.start()
    with ThreadPoolExecutor(1) as pool:  # a new thread has no buffers yet
        for query in ("the zebra", '"the zebra"'):
            (hit,) = pool.submit(engine.search, query, explain=True).result().results
            assert "zebra" in marked(hit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20


def test_snippets_are_the_pages_own_text_and_both_ways_of_marking_agree(publish):
    chance = random.Random(5)
    pages = {page.url: page for page in random_pages(chance, 150)}
    engine = SearchEngine.open(publish(list(pages.values())))
    for _ in range(150):
        query, _ = random_query(chance)
        for hit in engine.search(query).results:
            page = pages[hit.url]
            assert (hit.title, hit.description) == (page.title, page.description)
            for piece in hit.snippet.replace("·", "…").split("…"):
                assert piece.strip() in f"{page.description}|{page.text}".replace("\n", " "), query
            if "…" not in hit.snippet and len(hit.snippet) < 100 and '"' not in query and "猫" not in query:
                in_english = page.lang.startswith("en") and query.isascii()
                assert set(hit.highlights) <= set(engine.highlights(query, hit.snippet)) or not in_english, (
                    query
                )


@pytest.mark.parametrize(
    ("first", "last", "snippet"),
    [
        ("Ties cost £3.", "3 comments", "Ties cost £3."),
        ("Ties cost £3.", "More ties came today.", "Ties cost £3. … More ties came today."),
        ("Ties for sale", "They cost £3.", "Ties for sale … They cost £3."),
    ],
)
def test_after_a_sentence_a_snippet_passes_a_menu_only_for_a_match(publish, first, last, snippet):
    hit = only_hit(publish, "ties", text=f"{first}\nShare this\n{last}", boilerplate=[(1, 2)])
    assert hit.snippet == snippet


def test_a_heading_that_asks_is_followed_by_its_answer_beyond_a_menu(publish):
    text, heading = "Where are ties sold?\nShare this\nIn the hall.", Heading("Where are ties sold?", 2, 0)
    hit = only_hit(publish, "ties", text=text, boilerplate=[(1, 2)], headings=[heading])
    assert hit.snippet == "Where are ties sold? … In the hall."
