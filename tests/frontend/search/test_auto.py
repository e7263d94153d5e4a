"""`match=auto`, with the real model and without one."""

import shutil

import pytest

from frontend import SearchEngine
from frontend.operations.embed import embed
from index_builder.collection import Collection
from index_builder.meaning.settings import MeaningSettings
from index_builder.meaning.vector_file import VECTORS
from tests.commands import orbweb
from tests.publishing import publish_pages

SITE = "http://school.test/"
ILLNESS = "If your child is unwell, telephone the absence line before nine each day."
HOURS = (
    "The library opens at eight and closes at five on weekdays. Pupils may borrow four books for three weeks."
)
TEASER = "Our swimming pool and diving boards are open to families every Saturday morning…"


def page(name, title, text, **fields):
    return {"url": SITE + name, "title": title, "text": text, "lang": "en", **fields}


PAGES = [
    page(
        "attendance",
        "Attendance",
        f"Holidays\nLeave in term time is rarely granted.\nIllness\n{ILLNESS}",
        headings=[{"text": "Holidays", "level": 2, "line": 0}, {"text": "Illness", "level": 2, "line": 2}],
        anchors=[{"fragment": "holidays", "line": 0}, {"fragment": "illness", "line": 2}],
    ),
    page(
        "canteen",
        "Canteen",
        "The canteen serves hot meals at noon. A meal costs three pounds.",
        date="2024-01-01",
    ),
    page(
        "menu.pdf",
        "Canteen menu",
        "Monday: curry. Tuesday: lasagne. Friday: fish and chips.",
        date="2023-01-01",
    ),
    page("cafeteria", "Cafeteria", "Staff buy lunch, snacks and coffee in the cafeteria.", date="2026-01-01"),
    page("transport", "Transport", "Buses stop at the gate. Cycle racks are behind the hall."),
    page("v1/library", "Library", HOURS),
    page("v2/library", "Library", f"{HOURS} Laptops too."),
    page("concert-2025", "Summer concert 2025", "The choir sang in the hall in July.", date="2025-07-01"),
    page("concert-2026", "Summer concert 2026", "The band played in the hall in July.", date="2026-07-01"),
    page("ferien", "Ferien", "Die Sommerferien beginnen im Juli und dauern sechs Wochen.", lang="de"),
    page("pool", "Swimming pool", "Lanes can be booked for Sundays."),
    page(
        "notices",
        "Notices",
        "The governors met on Tuesday, approved the budget for next year, and thanked the treasurer.\n"
        f"Weekend swimming\n{TEASER}",
        headings=[{"text": "Weekend swimming", "level": 2, "line": 1}],
        links=[{"url": SITE + "pool", "text": "Weekend swimming", "line": 1}],
    ),
]


@pytest.fixture(scope="module")
def without_vectors(tmp_path_factory):
    return publish_pages(tmp_path_factory.mktemp("words"), PAGES)


@pytest.fixture(scope="module")
def output(tmp_path_factory, model):
    output = publish_pages(tmp_path_factory.mktemp("meaning"), PAGES)
    embed(Collection(output), MeaningSettings())
    return output


@pytest.fixture(scope="module")
def engine(output):
    return SearchEngine.open(output)


def names(results):
    return [hit.url.removeprefix(SITE) for hit in results.results]


def found(engine, query, **options):
    return names(engine.search(query, match="auto", **options))


def under_rules(output, folder, **lists):
    for name, text in lists.items():
        (folder / f"{name}.txt").write_text(text)
    return SearchEngine.open(output, folder)


def test_a_question_shows_the_passage_that_answers_it_and_what_it_lacks(engine):
    results = engine.search("My son is Sick, who do I phone?", match="auto")
    hit = results.results[0]
    assert (hit.section_url, hit.section) == (SITE + "attendance#illness", "Illness")
    assert hit.snippet == f"Illness · {ILLNESS}"
    assert (hit.missing, hit.related, results.total_all) == (["son", "Sick", "phone"], False, 0)
    assert engine.search("My son is Sick, who do I phone?").total == 0


def test_keyword_hits_come_first_as_they_are_and_related_pages_follow(engine):
    strict, results = (
        engine.search("canteen", explain=True),
        engine.search("canteen", match="auto", explain=True),
    )
    assert results.results[:2] == strict.results
    assert [(hit.url, hit.related, hit.missing) for hit in results.results[2:]] == [
        (SITE + "cafeteria", True, ["canteen"])
    ]
    assert (results.total, results.total_all) == (3, 2)
    assert found(engine, "canteen", sort="date") == ["canteen", "menu.pdf", "cafeteria"]
    assert found(engine, "canteen", prefix=True) == names(strict)


@pytest.mark.parametrize(
    "query",
    ['"school" dinners', "dinners -bus", "dinners OR supper", "hot AND dinners", "intitle:dinners", "dinn*"],
)
def test_an_operator_or_quotes_are_read_strictly(engine, query):
    assert found(engine, "hot dinners")
    assert found(engine, query) == []


@pytest.mark.parametrize(
    "query", ["qqqq", "xqzvb kjhgf", "how do I change a guitar string", "mortgage rates", "?"]
)
def test_nonsense_and_absent_topics_find_nothing(engine, query):
    assert engine.search(query, match="auto").total == 0


def test_filters_hold_and_facets_count_what_is_listed(engine):
    query = "what food is there for lunch"
    assert {*found(engine, query)} == {"canteen", "menu.pdf", "cafeteria"}
    assert engine.facets(query, match="auto").filetypes == {"html": 2, "pdf": 1}
    assert found(engine, f"filetype:pdf {query}") == ["menu.pdf"]
    assert found(engine, f"{query} (after:2025 OR filetype:pdf) -site:school.test/menu.pdf") == ["cafeteria"]
    assert found(engine, query, sort="oldest") == ["menu.pdf", "canteen", "cafeteria"]


@pytest.mark.parametrize(
    "query", ["canteen", "what food is there for lunch", "when is the summer concert this time"]
)
def test_paging_explanations_and_standings_agree(engine, query):
    hits = engine.search(query, match="auto", explain=True).results
    assert len(hits) > 1
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for rank, hit in enumerate(hits, 1):
        assert engine.search(query, match="auto", explain=True, limit=1, page=rank).results == [hit]
        assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.001)
        standing = engine.standing(hit.url, query, match="auto")
        assert (standing.rank, standing.total, standing.explanation) == (rank, len(hits), hit.explanation)


def test_a_group_is_listed_once_and_the_newest_of_a_series_first(engine):
    listed = found(engine, "how many novels can I take home")
    assert [name for name in listed if "library" in name] == ["v2/library"]
    assert found(engine, "when is the summer concert this time")[:2] == ["concert-2026", "concert-2025"]


def test_a_page_in_another_language_is_found_by_its_words(engine):
    assert found(engine, "Sommerferien beginnen wann")[0] == "ferien"


def test_nothing_blocked_is_found_by_meaning(engine, output, tmp_path):
    assert {"pool", "notices"} <= {*found(engine, "where can we go for a swim at the weekend")}
    blocking = under_rules(output, tmp_path, urls="school.test/pool\n", words="dinners\nhot food\n")
    assert {"pool", "notices"}.isdisjoint(found(blocking, "where can we go for a swim at the weekend"))
    for query in ("hot dinners", "where is hot food sold"):
        assert found(engine, query)
        assert found(blocking, query) == []


def test_without_a_model_most_of_the_words_are_enough(without_vectors):
    engine = SearchEngine.open(without_vectors)
    (hit,) = engine.search("how much does a hot meal cost", match="auto").results
    assert (hit.url, hit.missing) == (SITE + "canteen", ["much"])
    assert found(engine, "cheap hot air balloon flights") == []


def test_vectors_are_used_once_they_arrive_and_damaged_ones_are_reported(
    without_vectors, model, tmp_path, monkeypatch
):
    monkeypatch.setattr("index_builder.collection.watcher.CHECK_SECONDS", 0)
    output = shutil.copytree(without_vectors, tmp_path / "output", symlinks=True)
    engine = SearchEngine.open(output, follow=False)
    assert found(engine, "bicycle parking") == []
    embed(Collection(output), MeaningSettings())
    engine.reload()
    assert found(engine, "bicycle parking")[0] == "transport"
    (output / "current" / VECTORS).unlink()
    engine.reload()
    assert found(engine, "bicycle parking") == []
    assert "Search works by words alone" in engine.problems[-1]


def test_the_commands_go_by_meaning_and_json_by_every_word(output):
    said = orbweb(f"search canteen --output {output}")
    assert "Related pages\n\n3. Cafeteria" in said
    assert "Missing: canteen" in said
    assert "--match all for the 2 pages with every word" in said
    assert '"total":2' in orbweb(f"search canteen --json --output {output}")
    assert "Showing results for library." in orbweb(f"search libary --output {output}")
    said = orbweb(f"why {SITE}transport bicycle parking --output {output}")
    assert "ranks 1 of" in said
    assert "= meaning 0." in said
    assert "too little of the query's words and meaning" in orbweb(
        f"why {SITE}canteen bicycle parking --output {output}"
    )
