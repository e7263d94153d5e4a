"""A million pages, beside a tenth as many; long PDFs; and vector search. It takes about a quarter of an hour."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote_plus

import numpy as np
import psutil

from benchmarks.harness.generated_site import generated_site
from benchmarks.harness.indexes import compile_kernels, orbweb, orbweb_server, title_of
from benchmarks.harness.measure import race
from benchmarks.harness.queries import Queries
from benchmarks.harness.report import duration, megabytes, print_table, times
from benchmarks.harness.reshaped import long_records
from benchmarks.harness.servers import connect
from benchmarks.harness.work import bytes_in, lines_in, scratch
from frontend import SearchEngine
from index_builder.meaning.model import ModelCard
from index_builder.meaning.reader import VectorIndex
from index_builder.meaning.vector_file import (
    TOKENIZER,
    VECTORS,
    WEIGHTS,
    Table,
    read_vectors,
    stored_model,
    unit_vectors,
    write_vectors,
)

_PASSAGES = 5  # of a page of 330 words
_DIMENSIONS, _CANDIDATES = 384, 60


@dataclass
class _Figures:
    seconds: dict[str, float]
    sizes: dict[str, float]


def run(size: int = 1_000_000) -> None:
    compile_kernels()
    small, large = _measure(size // 10), _measure(size)
    rows = [
        [what, shown(figure), shown(larger[what]), times(larger[what] / figure)]
        for shown, smaller, larger in (
            (duration, small.seconds, large.seconds),
            (megabytes, small.sizes, large.sizes),
        )
        for what, figure in smaller.items()
    ]
    print_table("Scale", ["", title_of(size // 10), title_of(size), "Growth"], rows)
    print_table(
        f"The text of {size // 100:,} PDFs of 30 pages", ["What", "Measured"], _long_pdfs(size // 100)
    )
    header = ["Pages", "Passages", "File", "Read by every query", "Mean", "p99"]
    print_table(
        "Vector search, on made-up vectors", header, map(_vector_search, (size // 100, size // 10, size))
    )


def _measure(size: int) -> _Figures:
    with scratch() as folder:
        output = folder / "output"
        with generated_site(size) as url:
            crawl = orbweb("crawl", url, cwd=folder)
        if (stored := lines_in(output / "pages.jsonl")) != size:
            raise RuntimeError(f"The crawl stored {stored:,} of {size:,} pages:\n{crawl.output}")
        build = orbweb("index", cwd=folder)
        opening, own_memory = _serve(output)
        return _Figures(
            {
                "Crawl and index, a page": crawl.wall / size,
                "Index alone, a page": build.wall / size,
                "Server, from its start to its first answer": opening,
            },
            {
                "Crawl and index, peak memory": crawl.memory,
                "Index alone, peak memory": build.memory,
                "Server's own memory after 2,000 queries": own_memory,
                "Index size": bytes_in(output / "index"),
            },
        )


def _long_pdfs(count: int) -> Iterator[tuple[str, str]]:
    records = long_records(count)
    queries = Queries(records)
    with scratch() as folder:
        build = orbweb("index", records, cwd=folder)
        yield "Records", megabytes(records.stat().st_size)
        yield "Build", f"{duration(build.cpu)} of CPU, {megabytes(build.memory)}"
        yield "Index size", megabytes(bytes_in(folder / "output/index"))
        engine = SearchEngine.open(folder / "output", cache_size=0)
        for kind, draw in {"1 to 3 words": queries.typical, "A phrase": queries.phrase}.items():
            (found,) = race(engine.search, arguments=[draw() for _ in range(200)], rounds=2)
            yield f"{kind}, with snippets", f"{duration(found.mean)} (p99 {duration(found.p99)})"


def _vector_search(pages: int) -> list[object]:
    """The time does not depend on the vectors' values. Embedding the query is left out."""
    chance, passages = np.random.default_rng(1), pages * _PASSAGES
    distinct = chance.integers(-127, 128, (1 << 16, _DIMENSIONS), np.int8)
    table = Table(ModelCard("made-up", []), "", _DIMENSIONS, 0.0, [*range(pages)], [_PASSAGES] * pages)
    with scratch() as folder:
        (folder / "records.jsonl").write_text('{"url": "http://127.0.0.1/", "text": "A page"}\n')
        orbweb("index", "records.jsonl", cwd=folder)
        generation = SearchEngine.open(folder / "output").generation
        for name in (WEIGHTS, TOKENIZER):
            (generation / name).touch()
        keys, places = np.zeros(passages, np.uint64), np.zeros((passages, 2), np.int32)
        write_vectors(generation, table, keys, places, distinct, chance.integers(0, len(distinct), passages))
        stored = read_vectors(generation)
        assert stored
        index = VectorIndex(*stored, stored_model(generation, table.card))
        every = np.ones(pages, bool)
        nearest = partial(index.nearest, count=_CANDIDATES, among=every, also=~every)
        (found,) = race(nearest, arguments=[*unit_vectors(distinct[:50])], rounds=2)
        sizes = (generation / VECTORS).stat().st_size, stored[1]["bits"].nbytes
    return [pages, passages, *map(megabytes, sizes), duration(found.mean), duration(found.p99)]


def _serve(output: Path) -> tuple[float, int]:
    queries = Queries(output / "pages.jsonl")
    kinds = queries.typical, queries.any_of, queries.but_not, queries.phrase
    first, *others = (f"/api/search?q={quote_plus(draw())}" for draw in kinds * 500)
    start = time.perf_counter()
    with orbweb_server(output) as server, connect(server) as get:
        get(first)
        opening = time.perf_counter() - start
        for path in others:
            get(path)
        parent = psutil.Process(server.pid)
        memories = [process.memory_info() for process in (parent, *parent.children())]
    return opening, sum(
        each.rss - each.shared for each in memories
    )  # mapped files are the system's to keep or drop
