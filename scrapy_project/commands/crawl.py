"""`scrapy crawl`, with Orbweb's exit statuses and with errors in a sentence."""

import argparse
import sys

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from index_builder.errors import OrbwebError, UsageError


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from scrapy_project.launch import run_crawl

        try:
            if args != ["engine"] or not isinstance(self.crawler_process, AsyncCrawlerProcess):
                raise UsageError("This project has one spider. Run `scrapy crawl engine -a seed=URL`.")
            run_crawl(opts.spargs, self.crawler_process)
        except OrbwebError as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = error.exit_status
