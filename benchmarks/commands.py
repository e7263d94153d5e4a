"""Every command, from its start to its exit, on a small and a large crawl; and the one-time compile."""

from collections.abc import Iterator
from unittest.mock import patch

from benchmarks.harness.generated_site import generated_site
from benchmarks.harness.indexes import (
    LARGEST,
    compile_kernels,
    orbweb,
    orbweb_index,
    title_of,
)
from benchmarks.harness.manuals import manual
from benchmarks.harness.measure import ENVIRONMENT, Usage, run_command
from benchmarks.harness.queries import Queries
from benchmarks.harness.report import duration, megabytes, print_table, times
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import program, scratch, warm

_OTHER_SITE, _SMALL, _LARGEST_CRAWL = 100, 1000, 10_000
_SMALL_MANUAL = "postgresql"


def run(size: int = LARGEST) -> None:
    compile_kernels()
    crawled = min(size, _LARGEST_CRAWL)
    small, large = dict(_on_a_crawl(_SMALL)), dict(_on_a_crawl(crawled))
    rows = ([f"`{it}`", duration(small[it].wall), *_cells(usage)] for it, usage in large.items())
    print_table("Commands", ["Command", title_of(_SMALL), title_of(crawled), "Peak memory"], rows)
    rows = ([what, *_cells(usage)] for what, usage in _starts(size))
    print_table("Starting up", ["What", "Time", "Peak memory"], rows)
    print_table("A crawl and a search", ["Site", "First run", "Later run", "Ratio"], [_first_run()])


def _on_a_crawl(size: int) -> Iterator[tuple[str, Usage]]:
    with generated_site(size) as seed, generated_site(_OTHER_SITE) as other, scratch() as folder:
        yield "init", orbweb("init", cwd=folder)
        yield "crawl URL", orbweb("crawl", seed, cwd=folder)
        queries = Queries(folder / "output/pages.jsonl")
        stand_ins = {"QUERY": queries.typical(), "URL": queries.url(), "WORD": queries.words(1)[0]}
        stand_ins["OTHER"] = other
        typed = "".join(queries.all_of() + "\n" for _ in range(10))
        for command in (
            *("crawl --page URL", "crawl --add OTHER", "crawl --only OTHER", "crawl --remove OTHER"),
            *("search QUERY", "search WORD --images", "lookup", "inspect WORD"),
            *("why URL QUERY", "status", "verify"),
            *(f"export {what}" for what in ("pages", "words", "links --csv")),
            *("block URL", "block --word WORD --dry-run", "index", "rollback", "prune"),
        ):
            arguments = (stand_ins.get(word, word) for word in command.split())
            yield command, orbweb(*arguments, cwd=folder, stdin=typed if command == "lookup" else "")


def _starts(size: int) -> Iterator[tuple[str, Usage]]:
    output = orbweb_index(size).folder
    warm(output / "generations")
    with generated_site(_SMALL) as seed, scratch() as folder:
        yield "`orbweb --help`", orbweb("--help", cwd=folder)
        for command in (["search", "value"], ["status"], ["verify"]):
            yield f"`orbweb {command[0]}`, {title_of(size)}", orbweb(*command, "--output", output, cwd=folder)
        orbweb("init", cwd=folder)
        spider = [program("scrapy", "this project"), "crawl", "engine", "-a", f"seed={seed}"]
        yield (
            "`scrapy crawl engine`, X=10, Y=100",
            run_command([*spider, "-a", "X=10", "-a", "Y=100"], folder),
        )


def _first_run() -> list[str]:
    """The first starts with no compiled kernels. Each run has a new output folder."""

    def once(url: str) -> Usage:
        with scratch() as folder:
            return orbweb("crawl", url, cwd=folder).then(orbweb("search", "create index", cwd=folder))

    with (
        nginx(manual(_SMALL_MANUAL)) as url,
        scratch() as cache,
        patch.dict(ENVIRONMENT, XDG_CACHE_HOME=str(cache)),
    ):
        first, later = once(url), once(url)
    cells = (", ".join(_cells(usage)) for usage in (first, later))
    return [title_of(_SMALL_MANUAL), *cells, times(first.wall / later.wall)]


def _cells(usage: Usage) -> tuple[str, str]:
    return duration(usage.wall), megabytes(usage.memory)
