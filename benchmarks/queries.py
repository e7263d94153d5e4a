"""Queries from Python, with full ranking and the cache off, beside Tantivy and PISA."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean, median

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import (
    CUT,
    LARGEST,
    Pages,
    orbweb_index,
    records_of,
    sizes_up_to,
    tantivy_index,
    title_of,
)
from benchmarks.harness.measure import Latency, race, time_calls
from benchmarks.harness.queries import Queries
from benchmarks.harness.report import duration, print_table, times
from benchmarks.harness.work import UnavailableError
from benchmarks.peers.pisa import Pisa
from benchmarks.peers.tantivy_index import Tantivy
from frontend import SearchEngine

_COLUMNS = ["Orbweb mean", "Tantivy mean", "Faster", "Orbweb p99", "Tantivy p99", "Faster"]


def run(size: int = LARGEST) -> None:
    ratios: list[Ratio] = []
    header = ["Query", "Records", *_COLUMNS, "Orbweb's first pass", "Median hits", "Tantivy's"]
    print_table("Top 10 and the exact total", header, _by_operator(size, ratios))
    print_table(
        "Top 10 with snippets, one to three words", ["Records", *_COLUMNS], _with_snippets(size, ratios)
    )
    try:
        pisa = Pisa(records_of(size))
    except UnavailableError as error:
        print(f"Skipped a table: {error}\n")
    else:
        header = ["Query", "Orbweb mean", "PISA mean", "Faster", "PISA's fastest algorithm"]
        rows = [
            *_beside_pisa(size, pisa, ratios)
        ]  # PISA logs to standard output, which would split the table
        print_table(f"Top 10, {title_of(size)}", header, rows)
    save_ratios("queries", ratios)


def _by_operator(size: int, ratios: list[Ratio]) -> Iterator[list[object]]:
    kinds = {"AND": Queries.all_of, "OR": Queries.any_of, "NOT": Queries.but_not, "Phrase": Queries.phrase}
    rows: list[tuple[str, Pages]] = [*((kind, size) for kind in kinds), ("Phrase", CUT)]
    for kind, pages in rows:
        engine, peer, queries = _open(pages)
        search = partial(engine.search, snippets=False)
        drawn = [kinds[kind](queries) for _ in range(500)]
        first = fmean(time_calls(search, drawn))  # Orbweb keeps what it has worked out about each word
        ours, theirs = race(search, peer.count_and_rank, arguments=drawn, rounds=2)
        ratios.append(Ratio(f"{kind} queries, {title_of(pages)}", "Tantivy", theirs.mean / ours.mean))
        our_hits = median(search(query).total for query in drawn[:99])
        their_hits = median(map(peer.count_and_rank, drawn[:99]))
        yield [kind, title_of(pages), *_cells(ours, theirs), duration(first), our_hits, their_hits]


def _beside_pisa(size: int, pisa: Pisa, ratios: list[Ratio]) -> Iterator[list[str]]:
    """PISA is timed by its best round, so Orbweb is too."""
    engine, _, queries = _open(size)
    search = partial(engine.search, snippets=False)
    for kind, draw in {"AND": queries.all_of, "OR": queries.any_of}.items():
        drawn = [draw() for _ in range(1000)]
        ours = min(fmean(time_calls(search, drawn)) for _ in range(3))
        theirs, algorithm = pisa.fastest(kind, drawn, rounds=3)
        ratios.append(Ratio(f"{kind} queries, {title_of(size)}", "PISA", theirs / ours))
        yield [kind, duration(ours), duration(theirs), times(theirs / ours), f"`{algorithm}`"]


def _with_snippets(size: int, ratios: list[Ratio]) -> Iterator[list[str]]:
    for pages in sizes_up_to(size):
        engine, peer, queries = _open(pages)
        ours, theirs = race(
            engine.search, peer.search, arguments=[queries.typical() for _ in range(300)], rounds=2
        )
        ratios.append(Ratio(f"With snippets, {title_of(pages)}", "Tantivy", theirs.mean / ours.mean))
        yield [title_of(pages), *_cells(ours, theirs)]


def _open(pages: Pages) -> tuple[SearchEngine, Tantivy, Queries]:
    engine = SearchEngine.open(orbweb_index(pages).folder, cache_size=0)
    engine.warm_up()
    return engine, Tantivy(tantivy_index(pages).folder), Queries(records_of(pages))


def _cells(ours: Latency, theirs: Latency) -> list[str]:
    pairs = (ours.mean, theirs.mean), (ours.p99, theirs.p99)
    return [cell for our, their in pairs for cell in (duration(our), duration(their), times(their / our))]
