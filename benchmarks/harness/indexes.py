"""Orbweb as users run it, and indexes of the same records by Orbweb and by Tantivy."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from benchmarks.harness.corpus import generated_records
from benchmarks.harness.manuals import TITLES, manual_records
from benchmarks.harness.measure import Usage, run_command
from benchmarks.harness.reshaped import cut_records
from benchmarks.harness.servers import Server, connect, serving
from benchmarks.harness.work import cached, program, scratch, source_version

Pages = str | int  # a manual's name, CUT, or a number of generated pages
CUT, LARGEST = "cut", 200_000

_FIRST_SEARCHES = """
from frontend import SearchEngine
engine = SearchEngine.open("output")
engine.warm_up()
engine.search('"small page"')
"""


def records_of(pages: Pages) -> Path:
    if isinstance(pages, int):
        return generated_records(pages)
    return cut_records("jdk") if pages == CUT else manual_records(pages)


def title_of(pages: Pages) -> str:
    if isinstance(pages, int):
        return f"{pages:,} pages"
    return "JDK manual in short pages" if pages == CUT else f"{TITLES[pages]} manual"


def sizes_up_to(size: int) -> list[Pages]:
    """Collections from small to large."""
    smaller: dict[Pages, int] = {"postgresql": 1_000, "jdk": 10_000, 40_000: 40_000}
    return [*(pages for pages, count in smaller.items() if count < size), size]


def orbweb(*arguments: str | Path, cwd: Path, stdin: str = "") -> Usage:
    """Run a command, with default settings if `cwd` has no others."""
    return run_command([program("orbweb", "this project"), *arguments], cwd, stdin=stdin)


def crawl_and_search(folder: Path) -> Usage:
    """The least work that needs the kernels of a small crawl and of searching."""
    (folder / "site").mkdir()
    (folder / "site/index.html").write_text("<p>One small page")
    indexing = orbweb("crawl", "site", "--public-url", "http://127.0.0.1/", cwd=folder)
    return indexing.then(run_command([sys.executable, "-c", _FIRST_SEARCHES], folder))


@cache
def compile_kernels() -> None:
    """So that the one-time compile is in no figure but its own."""
    with scratch() as folder:
        crawl_and_search(folder)


@dataclass
class Built:
    folder: Path
    usage: Usage | None  # None if the index was kept from an earlier run


def orbweb_index(pages: Pages, *, fresh: bool = False) -> Built:
    compile_kernels()
    command = [program("orbweb", "this project"), "index", str(records_of(pages)), "--output"]
    return _built(f"orbweb-{pages}", pages, command, source_version("index_builder"), fresh)


def tantivy_index(pages: Pages, *, fresh: bool = False) -> Built:
    command = [sys.executable, "-m", "benchmarks.peers.tantivy_index", str(records_of(pages))]
    return _built(f"tantivy-{pages}", pages, command, version("tantivy"), fresh)


def _built(name: str, pages: Pages, command: list[str], code: str, fresh: bool) -> Built:
    usages = []
    folder = cached(
        f"indexes/{name}",
        lambda target: usages.append(run_command([*command, target], target.parent)),
        version=f"{code} {records_of(pages).stat().st_mtime}",
        fresh=fresh,
    )
    return Built(folder, usages[0] if usages else None)


@contextmanager
def orbweb_server(output: Path) -> Iterator[Server]:
    """One worker, with the cache off."""
    compile_kernels()
    with scratch() as folder:
        (folder / "orbweb.toml").write_text("[search]\ncache_size = 0\n")
        command = [program("orbweb", "this project"), "serve", "--output", str(output)]
        with serving(lambda port: [*command, "--port", str(port)], folder) as server:
            with connect(server) as get:
                get("/healthz")  # it listens before it has opened the index
            yield server
