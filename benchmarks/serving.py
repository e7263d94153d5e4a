"""`/api/search` under wrk, with one worker and the cache off, beside the same Starlette route on Tantivy."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote_plus

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import (
    LARGEST,
    Pages,
    orbweb_index,
    orbweb_server,
    records_of,
    tantivy_index,
    title_of,
)
from benchmarks.harness.measure import run_command
from benchmarks.harness.queries import Queries
from benchmarks.harness.report import print_table, times
from benchmarks.harness.servers import Server, serving
from benchmarks.harness.work import program, scratch

_SCRIPT = """
local paths, turn = {}, 0
for path in io.lines("paths.txt") do paths[#paths + 1] = path end
request = function()
    turn = turn % #paths + 1
    return wrk.format("GET", paths[turn])
end
"""


def run(size: int = LARGEST) -> None:
    header = ["Records", "Orbweb", "Tantivy", "Faster"]
    print_table("`/api/search` requests a second, 8 connections", header, _rows(["postgresql", size]))


def _rows(collections: list[Pages]) -> Iterator[list[object]]:
    ratios = []
    for pages in collections:
        ours, theirs = _compare(pages)
        ratios.append(Ratio(f"Requests a second, {title_of(pages)}", "Tantivy", ours / theirs))
        yield [title_of(pages), round(ours), round(theirs), times(ours / theirs)]
    save_ratios("serving", ratios)


def _compare(pages: Pages) -> tuple[float, float]:
    queries, index = Queries(records_of(pages)), tantivy_index(pages).folder
    with scratch() as folder:
        (folder / "search.lua").write_text(_SCRIPT)
        paths = (f"/api/search?q={quote_plus(queries.typical())}\n" for _ in range(5000))
        (folder / "paths.txt").write_text("".join(paths))
        with orbweb_server(orbweb_index(pages).folder) as server:
            ours = _rate(server, folder)
        with serving(
            lambda port: [sys.executable, "-m", "benchmarks.peers.tantivy_server", index, str(port)]
        ) as server:
            return ours, _rate(server, folder)


def _rate(server: Server, folder: Path) -> float:
    wrk = [
        program("wrk", "Debian's wrk"),
        "--threads=1",
        "--connections=8",
        "--script=search.lua",
        server.url,
    ]
    run_command([*wrk, "--duration=1s"], folder)  # to warm up
    report = run_command([*wrk, "--duration=3s"], folder).output
    rate = re.search(r"Requests/sec: +([\d.]+)", report)
    if not rate or "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(f"Some requests failed:\n{report}")
    return float(rate[1])
