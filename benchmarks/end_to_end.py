"""From a URL to a searchable index, beside wget2 followed by Omega's or Pagefind's indexer."""

import sys
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import compile_kernels, orbweb, title_of
from benchmarks.harness.manuals import MANUALS, manual
from benchmarks.harness.measure import Usage
from benchmarks.harness.report import duration, megabytes, print_table, times
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import lines_in, scratch
from benchmarks.peers import omega, pagefind, wget

_SMALL = 2000  # pages: a site this small is crawled twice, and the better time counts


def run(size: int = sys.maxsize) -> None:
    compile_kernels()
    header = ["Site", "Pages", "wget2's pages", "Orbweb", "wget2 + omindex", "wget2 + Pagefind", "Faster"]
    print_table("URL to searchable: time, and peak memory", header, _rows(size))


def _rows(size: int) -> Iterator[list[object]]:
    ratios = []
    for name in MANUALS:
        if (files := _count_pages(manual(name))) > size:
            continue
        with nginx(manual(name)) as url:
            counts, usages = zip(*(_round(url) for _ in range(2 if files < _SMALL else 1)), strict=True)
        ours, with_omega, with_pagefind = (
            min(own, key=attrgetter("wall")) for own in zip(*usages, strict=True)
        )
        wall, peer = min((with_omega.wall, "wget2 + omindex"), (with_pagefind.wall, "wget2 + Pagefind"))
        ratios.append(Ratio(f"URL to searchable, {title_of(name)}", peer, wall / ours.wall))
        cells = (f"{duration(it.wall)}, {megabytes(it.memory)}" for it in (ours, with_omega, with_pagefind))
        yield [title_of(name), *counts[0], *cells, times(wall / ours.wall)]
    save_ratios("end_to_end", ratios)


def _round(url: str) -> tuple[tuple[int, int], tuple[Usage, Usage, Usage]]:
    with scratch() as folder:
        site = folder / "site"
        ours = orbweb("crawl", url, cwd=folder)
        fetching = wget.mirror(url, site)
        with_omega = fetching.then(omega.build(site, folder / "omega"))
        with_pagefind = fetching.then(pagefind.build(site, folder / "pagefind"))
        return (lines_in(folder / "output/pages.jsonl"), _count_pages(site)), (
            ours,
            with_omega,
            with_pagefind,
        )


def _count_pages(site: Path) -> int:
    return sum(1 for _ in site.rglob("*.html"))
