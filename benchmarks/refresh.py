"""Refreshing an unchanged manual, beside its first crawl."""

from benchmarks.harness.indexes import compile_kernels, orbweb, title_of
from benchmarks.harness.manuals import manual
from benchmarks.harness.report import duration, megabytes, print_table
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import lines_in, scratch


def run(size: int = 10_000) -> None:
    name = "jdk" if size >= 10_000 else "postgresql"
    compile_kernels()
    with nginx(manual(name)) as url, scratch() as folder:
        first = orbweb("crawl", url, cwd=folder)
        again = orbweb("crawl", cwd=folder)
        pages = lines_in(folder / "output/pages.jsonl")
    cells = [f"{duration(usage.wall)}, {megabytes(usage.memory)}" for usage in (first, again)]
    row = [title_of(name), pages, *cells, f"{again.wall / first.wall:.0%}"]
    print_table("Refresh: time, and peak memory", ["Site", "Pages", "First crawl", "Refresh", "Share"], [row])
