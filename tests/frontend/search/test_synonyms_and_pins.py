"""What `synonyms.txt` and `pins.txt` do to searches."""

import time

import pytest

from frontend import SearchEngine
from tests.publishing import publish_pages

HOST = "https://a.test/"
PROSE = "Bring boots and a warm coat, since the field is muddy and the wind blows hard all afternoon. " * 3
TEXTS = {
    "lunch": "Today the lunch is soup.",
    "lunch2": "Today the lunch is stew.",
    "lunch3": "Today the lunch is fish.",
    "canteen": "Today the canteen is shut.",
    "dinners": "Today the school dinner is free.",
    "apart": "Dinners are eaten in the school.",
    "holidays": "The holidays begin on Monday.",
    "calendar.pdf": "Autumn begins in September.",
    "tutor": "Ask your tutor.",
    "head": "Ask the head of year.",
    **{f"term{n}": f"Term dates, edition {n}. " + "More. " * n for n in range(25)},
}
PAGES = [{"url": HOST + name, "title": "Notice", "text": text} for name, text in TEXTS.items()]
PAGES += [{"url": f"{HOST}{name}/trip", "title": "Trip", "text": PROSE + name} for name in ("v1", "v2")]
PAGES[3]["images"] = [{"url": HOST + "hall.png", "alt": "The canteen"}]
SYNONYMS = "Lunch, canteen, school dinners\nhols => holidays\nhead of year, tutor\n"
PINS = f"term dates, holidays = {HOST}calendar.pdf\nterm date = www.a.test/term20/\nboots = {HOST}v1/trip\n"


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    return publish_pages(tmp_path_factory.mktemp("school"), PAGES)


@pytest.fixture
def opened(output, tmp_path):
    def open_engine(**lists):
        for kind, text in ({"synonyms": SYNONYMS, "pins": PINS} | lists).items():
            (tmp_path / f"{kind}.txt").write_text(text, "utf-8")
        return SearchEngine.open(output, tmp_path)

    return open_engine


def names(engine, query, **options):
    results = engine.search(query, **{"limit": 100} | options)
    return [hit.url.removeprefix(HOST) for hit in results.results]


MEALS = {"lunch", "lunch2", "lunch3", "canteen", "dinners"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("LUNCHES", MEALS),
        ("canteens", MEALS),
        ("School Dinner", MEALS | {"apart"}),
        ("school", {"dinners", "apart"}),
        ('"lunch"', {"lunch", "lunch2", "lunch3"}),
        ("canteen soup", {"lunch"}),
        ("lunch -canteen", MEALS - {"canteen"}),
        ("today -lunch", {"canteen", "dinners"}),
        ("lunch site:b.test", set()),
        ("intitle:lunch", set()),
        ("(canteen stew) OR tutor", {"lunch2", "tutor", "head"}),
        ("head of year", {"tutor", "head"}),
        ("hols begin", {"holidays"}),
    ],
)
def test_synonyms_widen_a_query(opened, query, expected):
    engine = opened()
    assert set(names(engine, query)) == expected
    assert sum(engine.facets(query).sites.values()) == len(expected)


def test_an_arrow_works_one_way(opened):
    engine = opened(synonyms="tutor => canteen")
    assert names(engine, "tutor") == ["tutor", "canteen"] and names(engine, "canteen") == ["canteen"]


@pytest.mark.parametrize("match", ["all", "any", "auto"])
def test_the_typed_word_ranks_first_however_rare_its_synonym(opened, match):
    engine = opened()
    assert set(names(engine, "lunch", match=match)[3:5]) == {"canteen", "dinners"}
    assert names(engine, "canteen", match=match)[0] == "canteen"
    assert names(engine, "school dinners", match=match)[0] == "dinners"


def test_synonyms_are_highlighted_explained_and_not_corrected(opened):
    engine = opened(pins="")
    hits = engine.search("lunch", explain=True).results
    marked = {hit.snippet[start:end] for hit in hits for start, end in hit.highlights}
    assert marked == {"lunch", "canteen", "school", "dinner"}
    assert all(min(hit.explanation.values()) >= 0 == hit.explanation["links"] for hit in hits)
    assert engine.search("lunch", type="images").total == 1
    assert opened(synonyms="soop => canteen").search("soop").suggestion is None


def test_a_blocked_word_has_no_synonyms_and_no_pins_and_is_no_synonym(opened):
    engine = opened(words='"canteens"\nholidays\nschool dinner')
    assert names(engine, "canteens") == names(engine, "holidays") == names(engine, "hols") == []
    assert set(names(engine, "lunch")) == MEALS - {"dinners"}


@pytest.mark.parametrize("options", [{}, {"match": "any"}, {"match": "auto"}, {"sort": "date"}])
def test_pins_come_first_and_once_on_pages_of_any_size(opened, options):
    unpinned = names(opened(pins=""), "term dates", **options)
    engine = opened()
    expected = ["calendar.pdf", "term20", *(name for name in unpinned if name != "term20")]
    for limit in (1, 3, 10):
        pages = [engine.search("term dates", offset=at, limit=limit, **options) for at in range(0, 30, limit)]
        hits = [hit for page in pages for hit in page.results]
        assert [hit.url.removeprefix(HOST) for hit in hits] == expected
        assert [hit.recommended for hit in hits] == [True] * 2 + [False] * 24
        assert {page.total for page in pages} == {26}


@pytest.mark.parametrize(
    ("query", "pinned"),
    [
        ("When are the TERM DATES?", ["calendar.pdf", "term20"]),
        ("holiday", ["calendar.pdf"]),
        ("hols", ["calendar.pdf"]),
        ("term", []),
        ("term dates edition", []),
        ("term OR dates", []),
        ("term dates -september", ["term20"]),
        ("term dates filetype:pdf", ["calendar.pdf"]),
        ("term dates site:b.test", []),
    ],
)
def test_a_pin_needs_the_whole_query_and_obeys_its_filters(opened, query, pinned):
    engine = opened()
    results = engine.search(query)
    assert [hit.url.removeprefix(HOST) for hit in results.results if hit.recommended] == pinned
    assert sum(engine.facets(query).sites.values()) == results.total == engine.lookup(query).total
    assert not engine.search(query, type="images").total


def test_a_pinned_page_stands_for_its_group(opened):
    assert names(opened(pins=""), "boots") == ["v2/trip"]
    assert names(opened(), "boots") == ["v1/trip"]


def test_standing_and_explanations_agree_with_the_results(opened):
    engine = opened()
    hits = engine.search("term dates", limit=100, explain=True).results
    for rank, hit in enumerate(hits, 1):
        standing = engine.standing(hit.url, "term dates")
        assert (standing.rank, standing.total, standing.explanation) == (rank, 26, hit.explanation)
        assert ("pin" in hit.explanation) == (rank < 3)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert engine.standing(HOST + "tutor", "term dates").unmet == ["dates", "term"]


def test_bad_lines_and_pins_without_a_page_are_reported(opened):
    pins = f"{PINS}gone = {HOST}gone\nno address\nsoup,{HOST}?p=1\n"
    engine = opened(urls="*.pdf", pins=pins, synonyms="alone\na = b\n=> b\ntutor, canteen\n")
    assert names(engine, "holidays") == ["holidays"] and len(names(engine, "tutor")) == 2
    lines = [problem.rpartition(".txt, line ")[2][0] for problem in engine.problems]
    assert lines == ["1", "2", "3", "5", "6", "1", "4"]
    assert "is blocked" in engine.problems[-2] and "not in the index" in engine.problems[-1]


def test_an_open_engine_follows_edits_without_the_blacklists_delay(opened, tmp_path):
    engine = opened()
    assert len(names(engine, "hols")) == 2
    (tmp_path / "synonyms.txt").write_text("")  # an emptied blacklist would go on applying
    give_up = time.monotonic() + 30
    while names(engine, "hols") and time.monotonic() < give_up:
        time.sleep(0.05)
    assert not names(engine, "hols")


@pytest.mark.parametrize("options", [{"prefix": True}, {"match": "auto"}, {"prefix": True, "match": "auto"}])
def test_both_hold_for_queries_as_the_page_and_the_widget_send_them(opened, options):
    engine = opened(synonyms=f"{SYNONYMS}soop => tutor", pins=f"{PINS}stews, steww = {HOST}tutor")
    assert set(names(engine, "canteen", **options)) >= MEALS
    assert names(engine, "term dates", **options)[:2] == ["calendar.pdf", "term20"]
    for listed_slip in ("soop", "steww"):
        assert names(engine, listed_slip, **options)[0] == "tutor"
        assert engine.search(listed_slip, **options).corrected is None


def test_a_corrected_query_gets_its_synonyms_and_pins(opened):
    engine = opened()
    assert names(engine, "holidyas", match="auto")[:2] == ["calendar.pdf", "holidays"]
    assert set(names(engine, "canteeen", match="auto")) >= MEALS


def test_the_count_of_hits_with_every_word_includes_pins(opened):
    engine = opened(pins=f"soup stew = {HOST}tutor\nsoup stew = {HOST}lunch")
    widened = engine.search("soup stew", match="auto")
    assert (widened.total, widened.total_all, engine.search("soup stew").total) == (3, 2, 2)
