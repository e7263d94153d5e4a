import base64
import json
import random

import networkx
import numpy as np
import pytest
from networkx.algorithms.link_analysis.pagerank_alg import _pagerank_python  # the public one needs SciPy

from frontend import SearchEngine
from frontend.search import word_list
from frontend.search.matching import corpus_reader
from frontend.search.upgrading import open_index
from index_builder.build import build_index
from index_builder.build.segments import segment
from index_builder.collection import Collection
from index_builder.errors import OrbwebError
from index_builder.format import container, pairs, postings
from index_builder.format.columns import COLUMNS, Column
from index_builder.format.index import Index
from index_builder.rules import Blacklists
from tests.commands import found
from tests.frontend.search.generating import random_pages, random_query
from tests.index_builder.collection.test_stored import stored  # noqa: F401
from tests.publishing import publish_pages


def build(folder, pages, **options):
    source = folder / "source.jsonl"
    source.write_text("".join(json.dumps(page) + "\n" for page in pages))
    return build_index([source], folder, Blacklists.load(None), **options), Index(folder / "index")


def page(name, text=None, links=(), **fields):
    links = [{"url": f"http://a.test/{target}"} for target in links]
    return {
        "url": f"http://a.test/{name}",
        "text": f"page {name}" if text is None else text,
        "links": links,
        **fields,
    }


@pytest.mark.parametrize("seed", range(3))
def test_pagerank_agrees_with_networkx(tmp_path, seed):
    chance = random.Random(seed)
    links = [[chance.randrange(330) for _ in range(chance.choice([0, 1, 3, 20]))] * 2 for _ in range(300)]
    _, index = build(tmp_path, [page(number, links=targets) for number, targets in enumerate(links)])

    graph = networkx.DiGraph()
    graph.add_nodes_from(range(300))
    graph.add_edges_from((a, b) for a, targets in enumerate(links) for b in targets if a != b and b < 300)
    expected = _pagerank_python(graph, alpha=0.85, tol=1e-13, max_iter=1000)
    assert index.pageranks.tolist() == pytest.approx([expected[number] for number in range(300)], abs=1e-7)
    assert index.pageranks.sum() == pytest.approx(1)


def test_links_count_through_redirects_copies_and_folder_pages_but_not_when_nofollow(tmp_path):
    home = page("home", links=["old", "copy", "dir/index.html"])
    home["links"].append({"url": "http://a.test/shunned", "nofollow": True})
    pages = [home, page("new"), page("original", "same"), page("dir/"), page("shunned"), page("copy", "same")]
    _, index = build(tmp_path, pages, aliases={"http://a.test/old": "http://a.test/new"})
    unlinked, *linked, shunned = index.pageranks.tolist()
    assert linked == [linked[0]] * 3
    assert linked[0] > shunned == unlinked


def test_only_exact_copies_merge_and_the_last_record_of_a_url_counts(tmp_path):
    pages = [
        page("a", "same"),
        page("b", "same", canonical="http://a.test/b"),
        page("titled", "same", title="Other"),
        page("pictured", "same", images=[{"url": "http://a.test/x.png"}]),
        page("twice", "stale"),
        page("twice", "fresh"),
    ]
    summary, _ = build(tmp_path, pages)
    assert (summary.pages, summary.copies, summary.repeated) == (4, 1, 1)
    engine = SearchEngine.open(publish_pages(tmp_path, pages))
    assert {hit.url[14:] for hit in engine.search("same").results} == {"b", "titled", "pictured"}
    assert [engine.search(query).total for query in ("stale", "fresh", "site:a.test/a")] == [0, 1, 1]
    assert engine.facts("http://a.test/a").copies == ["http://a.test/a"]


@pytest.mark.parametrize("pages", [[], [page("empty", "")], [page("odd", "\n\n?!\n", title="\n")]])
def test_a_collection_without_words_can_be_searched(publish, pages):
    engine = SearchEngine.open(publish(pages))
    engine.warm_up()
    assert engine.search("cat").total == engine.search("cat", type="images").total == 0
    assert len(engine.search("-cat", explain=True).results) == engine.overview().pages == len(pages)
    assert engine.suggest("c") == []


def test_structure_that_points_outside_the_text_is_ignored(publish):
    odd = page(
        "odd",
        "one\ntwo",
        headings=[{"text": "x", "level": 2, "line": 9}],
        anchors=[{"fragment": "far", "line": 9}],
        boilerplate=[[7, 99], [1, 0]],
    )
    (hit,) = SearchEngine.open(publish([odd, page("next")])).search("two").results
    assert (hit.snippet, hit.section_url) == ("two", None)


def test_a_broken_line_is_named(tmp_path):
    with pytest.raises(OrbwebError, match=r"Line 2 of .*source\.jsonl is not a page record.*`text`"):
        build(tmp_path, [page("a"), {"url": "http://a.test/b"}])


def test_the_ways_of_a_large_build_give_the_same_answers(tmp_path, monkeypatch):
    chance = random.Random(1)
    pages = random_pages(chance, 200)
    whole = SearchEngine.open(publish_pages(tmp_path / "whole", pages))
    monkeypatch.setattr(segment, "BATCH_BYTES", 5_000)
    monkeypatch.setattr(segment, "_GROUP_BYTES", 1_500)
    monkeypatch.setattr(postings, "PASS_BYTES", 700)
    monkeypatch.setattr(pairs, "PASS_BYTES", 700)
    monkeypatch.setattr(pairs, "_FEWEST_TOKENS", 1)
    monkeypatch.setattr(word_list, "_USES_AT_ONCE", 900)
    monkeypatch.setattr(container, "_MOST_PACKED", (100, 100))
    monkeypatch.setattr(corpus_reader, "_LEAF_BYTES", 5_000)
    monkeypatch.setattr(corpus_reader, "_WEIGHT_BYTES", 5_000)
    pieced = SearchEngine.open(publish_pages(tmp_path / "pieced", pages))
    assert list(pieced.words(noise=True)) == list(whole.words(noise=True))
    for kind in ("web", "images"):
        for word in whole.words():
            answers = [engine.search(word.word, type=kind, limit=20).results for engine in (whole, pieced)]
            assert answers[0] == answers[1]
    for query in [random_query(chance)[0] for _ in range(200)]:
        assert whole.search(query).results == pieced.search(query).results, query


def test_a_vocabulary_too_large_for_short_codes_reads_back(publish):
    pages = [page(number, " ".join(f"w{number}x{place}" for place in range(1000))) for number in range(20)]
    engine = SearchEngine.open(publish(pages))
    (hit,) = engine.search("w19x998").results
    assert hit.snippet == "… w19x993 w19x994 w19x995 w19x996 w19x997 w19x998 w19x999"


@pytest.fixture
def new_columns(monkeypatch):
    monkeypatch.setitem(COLUMNS, "word_counts", Column(np.int32, lambda page: len(page.text.split())))
    monkeypatch.setitem(COLUMNS, "initials", Column(str, lambda page: page.title[:1]))


@pytest.mark.usefixtures("new_columns")
def test_a_new_column_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setattr(segment, "BATCH_BYTES", 150)
    pages = [page("a", "replaced"), page("b", "one two", title="Bees"), page("a", "1 2 3", title="Ants")]
    _, index = build(tmp_path, [*pages, page("copy", "one two", title="Bees"), page("c", "", title="Bats")])
    assert index.numbers["word_counts"].tolist() == [2, 3, 0]
    assert index.labels["initials"].names_of(np.arange(3)) == ["B", "A", "B"]


@pytest.mark.usefixtures("stored", "new_columns")
def test_an_index_that_lacks_a_new_column_is_rebuilt_when_it_is_opened():
    assert found("naps") == ["https://pets.test/cats.html"]
    assert open_index(Collection().current()).labels["initials"].names == ["P", "C"]


@pytest.mark.parametrize("separator", ["", " ", "\n"])
def test_base64_in_a_long_page_adds_no_terms(tmp_path, separator):
    def attachment(seed):
        data = base64.encodebytes(random.Random(seed).randbytes(57 * 5000)).decode().replace("\n", separator)
        return page(seed, f"before {data} after\n{'c0ffee' * 11}")

    summary, index = build(tmp_path, [attachment(1), attachment(2)])
    assert summary.pages == 2
    assert index.pages.vocabulary.terms.size < 500
    assert all(index.pages.vocabulary.look_up(word).uses == 2 for word in ("before", "after", "c0ffee" * 11))
