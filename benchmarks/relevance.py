"""How often the right page comes first, beside the peers.

Orbweb's weights were tuned on the odd lines of each file of queries. The even lines are held out.
"""

import math
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.harness.indexes import orbweb
from benchmarks.harness.judged import INDEX_PAGES, Judged, judged, school_queries, with_vectors
from benchmarks.harness.manuals import TITLES, manual
from benchmarks.harness.report import print_table
from benchmarks.harness.typing_slips import unfinished, with_slip
from benchmarks.harness.work import scratch
from benchmarks.peers import omega, pagefind, tantivy_index
from benchmarks.peers.meilisearch import meilisearch
from benchmarks.peers.usual_hybrid import UsualHybrid
from benchmarks.real_sites import running_school
from frontend import SearchEngine
from index_builder.meaning.model_files import find_model
from index_builder.meaning.settings import MeaningSettings

Rank = Callable[[str], list[str]]  # a query's best pages, as URLs or paths
Measure = Callable[[list[bool], int], float]  # takes whether each is right, and how many pages are

_MANUALS = ("postgresql", "python")
_AUTO = ["Queries", "Measure", "Orbweb", "Orbweb, no model", "Meilisearch", "Usual hybrid"]
_WORDS = ["Queries", "Measure", "Orbweb", "Tantivy", "Xapian Omega", "Pagefind"]


def run() -> None:
    print_table("`match=auto`: all queries (the held-out half)", _AUTO, _auto_rows())
    print_table("Every word, or else any: all queries (the held-out half)", _WORDS, _word_rows())


def _auto_rows() -> Iterator[list[str]]:
    for name in _MANUALS:
        yield from manual_rows(name, with_vectors(name))
    with scratch() as folder:
        with running_school() as seeds:
            orbweb("crawl", *seeds, "--scope", "site", "--meaning", cwd=folder)
        with auto_rankers(folder / "output") as rankers:
            yield from rows("The school's", school_queries(), rankers(False), "first", "top five")
    for name, title in (("cranfield", "Cranfield"), ("cacm", "CACM")):
        with auto_rankers(with_vectors(name)) as rankers:
            yield from rows(title, judged(name), rankers(False), "nDCG@10")


def manual_rows(name: str, output: Path) -> Iterator[list[str]]:
    title, entries = TITLES[name], judged(name)
    with auto_rankers(output) as rankers:
        whole = rankers(False)
        yield from rows(f"{title} questions", judged(f"{name}-questions"), whole, "first", "top five")
        yield from rows(f"{title} entries", entries, whole, "first")
        long_enough = _retyped(entries, lambda query: with_slip(query) and query)
        yield from rows("Those long enough for a slip", long_enough, whole, "first")
        yield from rows("The same with a slip", _retyped(entries, with_slip), whole, "first")
        yield from rows(
            "Entries less three letters", _retyped(entries, unfinished), rankers(True), "top five"
        )


def _retyped(queries: list[Judged], retype: Callable[[str], str | None]) -> list[Judged]:
    """A query that cannot be retyped is left empty, so that the others stay in their half."""
    return [Judged(retype(query) or "", right) for query, right in queries]


@contextmanager
def auto_rankers(output: Path) -> Iterator[Callable[[bool], list[Rank]]]:
    """A function that is told whether the last word is unfinished, and gives the engines of `_AUTO`."""
    records = output / "pages.jsonl"
    with scratch() as folder, meilisearch(records) as peer:
        orbweb("index", records.absolute(), "--no-meaning", cwd=folder)
        engines = SearchEngine.open(output), SearchEngine.open(folder / "output")
        hybrid = UsualHybrid(records, _tantivy(records, folder), find_model(MeaningSettings(), [], print))
        yield lambda prefix: [
            *(_orbweb(engine, "auto", prefix) for engine in engines),
            peer.rank,
            hybrid.rank,
        ]


def _word_rows() -> Iterator[list[str]]:
    for name in _MANUALS:
        yield from _entry_rows(name, with_vectors(name))
    for name, title in (("cranfield", "Cranfield"), ("cacm", "CACM")):
        with scratch() as folder:
            output = with_vectors(name)
            any_word = partial(_tantivy(output / "pages.jsonl", folder).rank, match_all=False)
            for row in rows(
                title, judged(name), [_orbweb(SearchEngine.open(output), "any"), any_word], "nDCG@10"
            ):
                yield [*row, "", ""]


def _entry_rows(name: str, output: Path) -> Iterator[list[str]]:
    with scratch() as folder:
        site, engine = folder / "site", SearchEngine.open(output)
        shutil.copytree(manual(name), site, symlinks=True, ignore=_index_pages(manual(name)))
        omega.build(site, folder / "omega")
        pagefind.build(site, folder / "pagefind")
        tantivy, xapian = _tantivy(output / "pages.jsonl", folder), omega.Omega(folder / "omega")
        with pagefind.open_pagefind(folder / "pagefind") as browser:
            rankers: list[Rank] = [
                lambda query: _orbweb(engine, "all")(query) or _orbweb(engine, "any")(query),
                lambda query: tantivy.rank(query) or tantivy.rank(query, match_all=False),
                lambda query: xapian.rank(query) or xapian.rank(query, match_all=False),
                browser.rank,
            ]
            yield from rows(f"{TITLES[name]} entries", judged(name), rankers, "first")


def _index_pages(root: Path) -> Callable[[str, list[str]], list[str]]:
    return lambda folder, names: [
        name for name in names if Path(folder) == root and any(fnmatch(name, each) for each in INDEX_PAGES)
    ]


def _tantivy(records: Path, folder: Path) -> tantivy_index.Tantivy:
    tantivy_index.build(records, folder / "tantivy")
    return tantivy_index.Tantivy(folder / "tantivy")


def _orbweb(engine: SearchEngine, match: str, prefix: bool = False) -> Rank:
    return lambda query: [
        hit.url for hit in engine.search(query, match=match, prefix=prefix, snippets=False).results
    ]


def _ndcg(are_right: list[bool], right: int) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    return sum(gain for gain, is_right in zip(gains, are_right, strict=False) if is_right) / sum(
        gains[:right]
    )


_MEASURES: dict[str, Measure] = {
    "first": lambda are_right, _: any(are_right[:1]),
    "top five": lambda are_right, _: any(are_right[:5]),
    "nDCG@10": _ndcg,
}


def rows(title: str, queries: list[Judged], rankers: list[Rank], *measures: str) -> Iterator[list[str]]:
    asked = {line: each for line, each in enumerate(queries, 1) if each.query}
    verdicts = [{line: each.are_right(rank(each.query)) for line, each in asked.items()} for rank in rankers]
    for name in measures:
        cells = []
        for found in verdicts:
            scores = {line: _MEASURES[name](found[line], len(each.right)) for line, each in asked.items()}
            held_out = [score for line, score in scores.items() if line % 2 == 0]
            cells.append(f"{mean(scores.values()):.3f} ({mean(held_out):.3f})")
        yield [title, name, *cells]
