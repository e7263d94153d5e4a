"""Rendered pages a second on a docsify site, beside plain scrapy-playwright on the same Chromium."""

import random
import subprocess
import sys
import tarfile
from pathlib import Path

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import compile_kernels
from benchmarks.harness.measure import run_command
from benchmarks.harness.report import print_table, times
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import PROJECT, cached, lines_in, program, scratch

_DOCSIFY = "docsify@4.13.1"
_INDEX = """<!DOCTYPE html><meta charset="utf-8"><title>Manual</title><div id="app"></div>
<script>window.$docsify = {loadSidebar: true}</script><script src="docsify.js"></script>"""


def run(size: int = 100) -> None:
    chromium = f"ORBWEB_CHROMIUM={program('chromium-headless-shell', 'the Debian package of that name')}"
    compile_kernels()
    with scratch() as site, scratch() as folder:
        _write_site(site, min(size, 100))
        with nginx(site) as url:
            python = ["env", chromium, sys.executable, "-m"]
            ours = run_command([*python, "frontend.cli", "crawl", url], folder)
            theirs = run_command([*python, "benchmarks.peers.playwright_spider", url, "peer.jsonl"], folder)
        counts = lines_in(folder / "output/pages.jsonl"), lines_in(folder / "peer.jsonl")
    rates = counts[0] / ours.wall, counts[1] / theirs.wall
    header = ["Pages", "The peer's pages", "Orbweb, with its index", "scrapy-playwright", "Faster"]
    row = [*counts, *(f"{rate:.1f} a second" for rate in rates), times(rates[0] / rates[1])]
    print_table("Rendering a docsify site", header, [row])
    save_ratios("rendering", [Ratio("Rendering a docsify site", "scrapy-playwright", rates[0] / rates[1])])


def _write_site(folder: Path, pages: int) -> None:
    (folder / "index.html").write_text(_INDEX)
    (folder / "docsify.js").write_bytes(
        cached("docsify.js", _download_docsify, version=_DOCSIFY).read_bytes()
    )
    words, rng = (PROJECT / "LICENSE").read_text().split(), random.Random(1)
    names = [f"page-{number}" for number in range(1, pages)]
    (folder / "_sidebar.md").write_text("".join(f"- [{name}]({name}.md)\n" for name in names))
    for name in ("README", *names):
        sections = (f"## Part {part}\n\n{' '.join(rng.choices(words, k=120))}\n\n" for part in range(5))
        (folder / f"{name}.md").write_text(f"# {name}\n\n{''.join(sections)}")


def _download_docsify(target: Path) -> None:
    subprocess.run(
        [program("npm", "Node.js"), "pack", "--silent", _DOCSIFY],
        cwd=target.parent,
        check=True,
        capture_output=True,
    )
    with tarfile.open(next(target.parent.glob("*.tgz"))) as package:
        script = package.extractfile("package/lib/docsify.min.js")
        assert script
        target.write_bytes(script.read())
