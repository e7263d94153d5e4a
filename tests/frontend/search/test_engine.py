"""The cache, suggestions, reports, and rules that change while an engine is open."""

import gc
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from frontend import SearchEngine
from frontend.search import searcher
from frontend.search.deadline import Deadline, TimeLimitError
from frontend.search.matching import corpus_reader
from frontend.search.matching.memo import Memo
from frontend.search.results import WordEntry, WordUse
from tests.frontend.search.generating import random_pages


def pages(*texts):
    return [{"url": f"http://a.test/{number}", "text": text} for number, text in enumerate(texts)]


def until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_cache_is_blind_to_order_but_not_to_meaning(publish):
    engine = SearchEngine.open(publish(pages("x y", "x z", "y z")))
    answers = [engine.search(query) for query in ("x y OR z", "z OR y X", "y x OR z", '"x y"', '"y x"')]
    assert [answer.cached for answer in answers] == [False, True, False, False, False]
    assert answers[1].query == "z OR y X"
    assert answers[0].results == answers[1].results != answers[2].results


def test_the_cache_is_bounded_and_can_be_off(publish):
    output = publish(pages("x y z"))
    engine = SearchEngine.open(output, cache_size=2)
    assert [engine.search(query).cached for query in "xyxzxy"] == [False, False, True, False, True, False]
    engine = SearchEngine.open(output, cache_size=0)
    assert [engine.search("x").cached for _ in range(2)] == [False, False]


def test_the_cache_ends_with_its_generation(publish):
    engine = SearchEngine.open(publish(pages("cat")))
    assert engine.search("cat").total == 1
    publish(pages("cat", "cats"))
    until(lambda: engine.search("cat").total == 2)


def test_a_new_word_rule_holds_for_inflections_prefixes_and_snippets(publish, tmp_path):
    engine = SearchEngine.open(publish(pages("heroin trade", "heroine story", "shooting star", "we shoot")))
    assert engine.search("heroine").total == 2
    (tmp_path / "blacklists" / "words.txt").write_text('heroin\n"shooting"\n')
    until(lambda: engine.search("heroin").total == 0)
    for query, url in [("heroine", "1"), ("hero*", "1"), ("shoots", "3")]:
        assert [hit.url for hit in engine.search(query).results] == [f"http://a.test/{url}"]
    (hit,) = engine.search("trade").results
    assert (hit.snippet, hit.highlights) == ("*** trade", [(4, 9)])
    assert engine.suggest("her") == ["heroine"]
    assert engine.search("herion").suggestion == "heroine"


def test_a_masked_word_does_not_join_its_neighbours(publish):
    engine = SearchEngine.open(publish(pages("black turnip cat"), words="turnip\n"))
    assert [engine.search(query).total for query in ('"black cat"', "black cat")] == [0, 1]


@pytest.mark.parametrize(
    ("typed", "suggestion"),
    [
        ("recieve pakage", "receive package"),
        (
            'intitle:Librery OR "pakage manager" -wrods site:a.tset',
            'intitle:library OR "package manager" -wrods site:a.tset',
        ),
        ("max_retires", "max_retries"),
        ("modéle parfiat", "modéle parfait"),
        ("receive", None),
        ("wods:", None),
        ("packages", None),
        ("begining", "beginning"),
        ("qqqqqq", None),
    ],
)
def test_did_you_mean(publish, typed, suggestion):
    engine = SearchEngine.open(
        publish(pages("receive the package manager", "library beginning words max_retries modèle parfait"))
    )
    assert engine.search(typed).suggestion == suggestion


def test_completions_follow_the_words_before_and_offer_titles(publish):
    collection = pages(
        "regular expressions", "regular expressions, an example", "example, regular", "example exit"
    )
    collection[0]["title"] = "Regular expressions in brief"
    engine = SearchEngine.open(publish(collection))
    assert engine.suggest("Regular ex") == [
        "Regular expressions",
        "Regular example",
        "Regular expressions in brief",
    ]
    assert engine.suggest("exi") == ["exit"]
    assert engine.suggest("zebra ex") == engine.suggest("") == []


def test_words_are_listed_as_written(publish):
    engine = SearchEngine.open(publish(pages("The Résumé, résumé and resume", "resumes HashMap")))
    first, second = (lambda count, url=url: [WordUse(f"http://a.test/{url}", "", count)] for url in "01")
    assert list(engine.words()) == [
        WordEntry("hashmap", second(1)),
        WordEntry("resume", first(1)),
        WordEntry("résumé", first(2)),
        WordEntry("resumes", second(1)),
    ]
    assert {"the", "and"} < {entry.word for entry in engine.words(noise=True)}


def test_standing_gives_the_rank_or_what_is_missing(publish):
    engine = SearchEngine.open(publish(pages("cat cat dog", "cat and a bird and a fish")))
    assert engine.standing("http://a.test/1", "cat").rank == 2
    assert engine.standing("http://a.test/1", 'cat dog -fish "a cat"').unmet == ['"a cat"', "-fish", "dog"]


def test_inspect_gives_each_term_with_its_posting_list_under_both_blacklists(publish, tmp_path):
    collection = pages("dog", "a cat runs", "running RunTime", "run run run", "runs away", "runs")
    collection[3]["title"], collection[5]["lang"] = "Run, dog", "de"
    engine = SearchEngine.open(publish(collection))
    english, german = engine.inspect("Runs", 3)
    assert (english.stem, english.language, english.document_frequency) == ("run", "en", 4)
    assert (english.spellings, german.language) == (["run", "running", "runs"], "de")
    assert english.number < engine.inspect("time", 1)[0].number
    assert [(it.page, it.url[-1]) for it in english.postings] == [(1, "1"), (2, "2"), (3, "3")]
    shares = engine.search("running", explain=True).results[0].explanation
    assert english.postings[2].score == round(100 * (shares["body"] + shares["title"] + shares["headings"]))

    (tmp_path / "blacklists" / "urls.txt").write_text("a.test/1\na.test/4\na.test/5\n")
    (tmp_path / "blacklists" / "words.txt").write_text('dog\n"running"\n')
    engine = SearchEngine.open(tmp_path / "output")
    (term,) = engine.inspect("runs", 9)
    assert (term.spellings, [it.title for it in term.postings]) == (["run"], ["", "Run, ***"])
    assert engine.inspect("dog", 9) == engine.inspect("away", 9) == []


def test_threads_can_share_an_engine(publish):
    engine = SearchEngine.open(
        publish(pages(*(f"w{n % 7} x{n % 11} " * n for n in range(300)))), cache_size=0
    )
    queries = [f'"w{n % 7} x{n % 11}" OR w{n % 5}' for n in range(300)]
    with ThreadPoolExecutor(4) as pool:
        assert [found.results for found in pool.map(engine.search, queries)] == [
            engine.search(query).results for query in queries
        ]


def open_files(folder):
    paths = [os.path.realpath(path) for path in Path("/proc/self/fd").iterdir()]
    return [
        line for line in [*paths, *Path("/proc/self/maps").read_text().splitlines()] if str(folder) in line
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("follow", [False, True])
def test_an_old_generation_is_let_go_without_the_garbage_collector(publish, follow):
    collection = random_pages(random.Random(1), 30)
    SearchEngine.open(publish(collection, words="zebra")).warm_up()  # compiling leaves cycles of its own
    gc.collect()
    gc.disable()
    try:
        engine = SearchEngine.open(publish(collection, words="zebra"), follow=follow)
        old, url = engine.generation, collection[0].url
        engine.warm_up()
        for kind in ("web", "images"):
            engine.search('cat OR "red dgo" OR ca* site:a.test', type=kind, explain=True)
            engine.facets("cat", type=kind)
        with suppress(TimeLimitError):
            engine.search("dog", deadline=Deadline(0))
        assert all([engine.suggest("ca"), engine.facts(url), engine.standing(url, "cat"), [*engine.words()]])
        assert open_files(old)
        publish(pages("cat"))
        until(lambda: engine.reload() or engine.generation != old)
        assert open_files(old) == []
    finally:
        gc.enable()


def test_words_that_are_prepared_or_evicted_give_the_same_results(publish, monkeypatch):
    output = publish(pages("a database", "the data base", "data", "base camp", "camp site", "a campsite"))
    queries = ["database", "intitle:database", "campsite OR data", "base -campsite"] * 2
    expected = [SearchEngine.open(output).search(query).results for query in queries]
    assert [len(hits) for hits in expected[:4]] == [2, 0, 4, 2]
    monkeypatch.setattr(searcher, "_PREPARED_USES", 1)
    monkeypatch.setattr(corpus_reader, "_LEAF_BYTES", 8_000)
    engine = SearchEngine.open(output, cache_size=0, follow=False)
    engine.warm_up()
    assert [engine.search(query).results for query in queries] == expected


def test_a_word_that_is_still_used_outlasts_many_rare_ones():
    memo, common = Memo(limit=30), SimpleNamespace(size=10)
    memo.keep("common", common)
    for rare in range(20):
        memo.keep(rare, SimpleNamespace(size=10))
        assert memo["common"] is common
    assert (memo[0], memo[19]) == (None, SimpleNamespace(size=10))


def test_no_kernel_is_left_to_load_after_warming_up(publish):
    script = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from frontend import SearchEngine
engine = SearchEngine.open(sys.argv[1], follow=False)
engine.warm_up()
kernels = [it for it in gc.get_objects() if isinstance(it, Dispatcher)]
before = [len(it.signatures) for it in kernels]
for query in ("database", '"data base"', "dat*", "databse camp", "camp -data"):
    engine.search(query, match="auto"), engine.facets(query), engine.suggest(query)
print([it.__name__ for it, count in zip(kernels, before) if len(it.signatures) > count])
"""
    output = publish(pages("a database camp", "the data base"))
    assert subprocess.check_output([sys.executable, "-c", script, output], text=True) == "[]\n"
