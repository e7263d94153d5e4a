"""The crawl alone, up to its last record, beside a stock Scrapy `CrawlSpider`."""

import sys
import time

from benchmarks.harness.chart import Ratio, save_ratios
from benchmarks.harness.indexes import compile_kernels, orbweb, title_of
from benchmarks.harness.manuals import manual
from benchmarks.harness.measure import run_command
from benchmarks.harness.report import duration, print_table, times
from benchmarks.harness.servers import nginx
from benchmarks.harness.work import lines_in, scratch


def run(size: int = 10_000) -> None:
    name = "jdk" if size >= 10_000 else "postgresql"
    compile_kernels()
    with nginx(manual(name)) as url, scratch() as folder:
        records, stock_records = folder / "output/pages.jsonl", folder / "stock.jsonl"
        whole = orbweb("crawl", url, cwd=folder).wall
        ours = whole - (time.time() - records.stat().st_mtime)
        theirs = run_command(
            [sys.executable, "-m", "benchmarks.peers.crawl_spider", url, stock_records], folder
        ).wall
        counts = lines_in(records), lines_in(stock_records)
    header = ["Site", "Pages", "CrawlSpider's pages", "Orbweb", "CrawlSpider", "Faster"]
    row = [title_of(name), *counts, duration(ours), duration(theirs), times(theirs / ours)]
    print_table("Crawl alone", header, [row])
    save_ratios("crawling", [Ratio(f"Crawl alone, {title_of(name)}", "CrawlSpider", theirs / ours)])
