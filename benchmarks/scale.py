"""A generated site of a million pages, beside one of a tenth that size. It takes about a quarter of an hour."""

import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote_plus

import psutil

from benchmarks.harness.generated_site import generated_site
from benchmarks.harness.indexes import compile_kernels, orbweb, orbweb_server, title_of
from benchmarks.harness.queries import Queries
from benchmarks.harness.report import duration, megabytes, print_table, times
from benchmarks.harness.servers import connect
from benchmarks.harness.work import bytes_in, lines_in, scratch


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
