"""What search by meaning costs: embedding, the time of a question, and a server's memory.

The large collection has generated pages, each with 13 of the manual's vectors, which is the manual's average.
"""

import random
import shutil
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import orbweb, orbweb_index, orbweb_server, title_of
from benchmarks.harness.judged import judged, with_vectors
from benchmarks.harness.measure import race
from benchmarks.harness.report import duration, megabytes, print_table, times
from benchmarks.harness.servers import connect
from benchmarks.harness.work import scratch
from benchmarks.peers import full_precision
from benchmarks.peers.meilisearch import meilisearch
from frontend import SearchEngine
from index_builder.collection import Collection
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX
from index_builder.format.index import Index
from index_builder.meaning.own_text import own_text
from index_builder.meaning.passages import passages_of
from index_builder.meaning.vector_file import VECTORS, read_vectors, store_model, stored_model, write_vectors

_SAMPLE = 256  # passages
_PASSAGES_A_PAGE = 13
_TYPED = 30  # entries, of which each keystroke is a request


def run(size: int = 50_000) -> None:
    manual = with_vectors("postgresql")
    ratios = [*compare_embedding(manual), *compare_requests(manual)]
    save_ratios("meaning", ratios)
    with scratch() as folder:
        large = shutil.copytree(orbweb_index(size).folder, folder / "output", symlinks=True)
        add_repeated_vectors(large, manual)
        print_costs({title_of("postgresql"): manual, title_of(size): large})


def _questions() -> list[str]:
    return [each.query for each in judged("postgresql-questions")]


def compare_embedding(output: Path) -> list[Ratio]:
    generation = Collection(output).current()
    index, stored = Index(generation / INDEX), read_vectors(generation)
    assert stored
    with (generation / RECORDS).open("rb") as records:
        pages = [own_text(index.pages.text, n, index.record(records.fileno(), n)) for n in stored[0].pages]
    texts = random.Random(1).sample(
        [passage.text for page in pages for passage in passages_of(page)], _SAMPLE
    )

    def rate(embed: Callable[[list[str]], object]) -> float:
        embed(texts[:2])
        start = time.process_time()
        embed(texts)
        return len(texts) / (time.process_time() - start)

    ours, theirs = (
        rate(stored_model(generation, stored[0].card).embed_passages),
        rate(full_precision.embedder()),
    )
    row = [round(ours), round(theirs), times(ours / theirs)]
    print_table("Passages embedded in a second of one core", ["Orbweb", "fastembed", "Faster"], [row])
    return [Ratio("Embedding passages", "fastembed", ours / theirs)]


def compare_requests(output: Path) -> list[Ratio]:
    entries = random.Random(1).sample([each.query for each in judged("postgresql")], _TYPED)
    keystrokes = [entry[:end] for entry in entries for end in range(1, len(entry) + 1)]
    ratios, rows = [], []
    with meilisearch(output / RECORDS) as peer, orbweb_server(output) as server, connect(server) as get:
        for name, queries, prefix in (("A question", _questions(), 0), ("A keystroke", keystrokes, 1)):
            ours, theirs = (
                it.mean for it in race(partial(_ask, get, prefix), peer.search, arguments=queries)
            )
            ratios.append(Ratio(f"{name} over HTTP", "Meilisearch", theirs / ours))
            rows.append([name, duration(ours), duration(theirs), times(theirs / ours)])
    print_table(
        "The top 10 with snippets over HTTP, mean", ["Request", "Orbweb", "Meilisearch", "Faster"], rows
    )
    return ratios


def _ask(get: Callable[[str], bytes], prefix: int, query: str) -> None:
    get("/api/search?" + urlencode({"q": query, "match": "auto", "prefix": prefix}))


def add_repeated_vectors(output: Path, source: Path) -> None:
    generation, original = Collection(output).current(), Collection(source).current()
    stored, pages = read_vectors(original), Index(generation / INDEX).pages.size
    assert stored
    table, arrays = stored
    rows = np.arange(pages * _PASSAGES_A_PAGE) % len(arrays["keys"])
    table.pages, table.sizes = [*range(pages)], [_PASSAGES_A_PAGE] * pages
    store_model(generation, stored_model(original, table.card), [])
    write_vectors(generation, table, rows, np.zeros((len(rows), 2)), arrays["vectors"], rows)


def print_costs(outputs: dict[str, Path]) -> None:
    header = ["Records", "A question, mean", "p99", "Vectors on disk", "Added to a server's memory"]
    print_table("`match=auto` with the cache off", header, _cost_rows(outputs))


def _cost_rows(outputs: dict[str, Path]) -> Iterator[list[str]]:
    for title, output in outputs.items():
        engine = SearchEngine.open(output, cache_size=0, follow=False)
        (took,) = race(partial(engine.search, match="auto"), arguments=_questions(), rounds=5)
        with scratch() as folder:
            orbweb("index", output.absolute() / RECORDS, "--no-meaning", cwd=folder)
            added = _resident_bytes(output) - _resident_bytes(folder / "output")
        on_disk = (engine.generation / VECTORS).stat().st_size
        yield [title, duration(took.mean), duration(took.p99), megabytes(on_disk), megabytes(added)]


def _resident_bytes(output: Path) -> int:
    """Of a server that has answered the questions."""
    with orbweb_server(output) as server, connect(server) as get:
        for question in _questions():
            _ask(get, 0, question)
        process = psutil.Process(server.pid)
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
