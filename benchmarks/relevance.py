"""How often the right page comes first, beside the peers.

Orbweb's weights were tuned on the odd lines of each file of queries. The even lines are held out.
"""

import math
import shutil
from collections.abc import Callable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from statistics import mean

from benchmarks.harness.indexes import orbweb
from benchmarks.harness.manuals import RECORDS_URL, TITLES, manual, manual_records
from benchmarks.harness.report import print_table
from benchmarks.harness.work import outside_data, scratch
from benchmarks.peers import omega, pagefind, tantivy_index
from frontend import SearchEngine
from index_builder.records import encode_page, read_pages

Rank = Callable[[str], list[str]]  # a query's best pages, as URLs or paths
Measure = Callable[[list[str], set[str]], float]

# A manual's own index would give the answers away.
_INDEX_PAGES = ("bookindex*", "genindex*", "py-modindex*", "search.html")
_HEADER = ["Queries", "Engine", "Held-out half", "All"]


def run() -> None:
    judged = outside_data() / "judged"
    manuals = (row for name in ("postgresql", "python") for row in _manual_rows(name, judged))
    print_table("First result right", _HEADER, manuals)
    questions = (row for name in ("cranfield", "cacm") for row in _question_rows(name, judged))
    print_table("nDCG@10, any word", _HEADER, questions)


def _manual_rows(name: str, judged: Path) -> Iterator[list[str]]:
    with scratch() as folder:
        site, records = folder / "site", folder / "records.jsonl"
        shutil.copytree(manual(name), site, symlinks=True, ignore=_index_pages(manual(name)))
        kept = (
            page
            for page in read_pages(manual_records(name))
            if (site / page.url[len(RECORDS_URL) :]).exists()
        )
        records.write_bytes(b"".join(encode_page(page) + b"\n" for page in kept))
        engine, tantivy = _index(records, folder)
        omega.build(site, folder / "omega")
        pagefind.build(site, folder / "pagefind")
        xapian = omega.Omega(folder / "omega")
        with pagefind.open_pagefind(folder / "pagefind") as browser:
            engines: dict[str, Rank] = {
                "Orbweb": lambda query: _urls(engine, query, "all") or _urls(engine, query, "any"),
                "Xapian Omega": lambda query: xapian.rank(query) or xapian.rank(query, match_all=False),
                "Tantivy": lambda query: tantivy.rank(query) or tantivy.rank(query, match_all=False),
                "Pagefind": browser.rank,
            }
            yield from _rows(TITLES[name], judged / f"{name}.tsv", engines, _first_is_right)


def _index_pages(root: Path) -> Callable[[str, list[str]], list[str]]:
    return lambda folder, names: [
        name for name in names if Path(folder) == root and any(fnmatch(name, each) for each in _INDEX_PAGES)
    ]


def _question_rows(name: str, judged: Path) -> Iterator[list[str]]:
    with scratch() as folder:
        engine, tantivy = _index(judged / f"{name}.jsonl", folder)
        engines: dict[str, Rank] = {
            "Orbweb": lambda query: _urls(engine, query, "any"),
            "Tantivy": lambda query: tantivy.rank(query, match_all=False),
        }
        yield from _rows(
            name.upper() if name == "cacm" else name.title(), judged / f"{name}.tsv", engines, _ndcg
        )


def _index(records: Path, folder: Path) -> tuple[SearchEngine, tantivy_index.Tantivy]:
    orbweb("index", records, cwd=folder)
    tantivy_index.build(records, folder / "tantivy")
    return SearchEngine.open(folder / "output"), tantivy_index.Tantivy(folder / "tantivy")


def _urls(engine: SearchEngine, query: str, match: str) -> list[str]:
    return [hit.url for hit in engine.search(query, match=match, snippets=False).results]


def _rows(title: str, queries: Path, engines: dict[str, Rank], measure: Measure) -> Iterator[list[str]]:
    judged = [line.split("\t") for line in queries.read_text(encoding="utf-8").splitlines()]
    for name, rank in engines.items():
        scores = [measure(list(map(_path_of, rank(query))), set(right.split())) for query, right in judged]
        yield [title, name, f"{mean(scores[1::2]):.3f}", f"{mean(scores):.3f}"]


def _path_of(url: str) -> str:
    return url.split("/", 3)[3] if url.startswith("http") else url


def _first_is_right(found: list[str], right: set[str]) -> float:
    return float(bool(found) and found[0] in right)


def _ndcg(found: list[str], right: set[str]) -> float:
    gains = [1 / math.log2(rank + 2) for rank in range(10)]
    return sum(gain for gain, page in zip(gains, found, strict=False) if page in right) / sum(
        gains[: len(right)]
    )
