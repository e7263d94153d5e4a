"""`scrapy crawl`. For a crawl of the pool it asks for what is missing, and tells of errors in a sentence."""

import argparse
import os
import sys
from typing import Any, ClassVar

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess

from index_builder.errors import OrbwebError
from scrapy_project.workers.forks import FORKS


class Command(crawl.Command):
    default_settings: ClassVar[dict[str, Any]] = {"TWISTED_REACTOR_ENABLED": False}  # as for `orbweb crawl`

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from scrapy_project.launch import run_crawl
        from scrapy_project.run.questions import ask_for_missing
        from scrapy_project.spiders.engine import EngineSpider

        process = self.crawler_process
        is_known = process and len(args) == 1 and args[0] in process.spider_loader.list()
        spider = process.spider_loader.load(args[0]) if process and is_known else None
        if not (spider and issubclass(spider, EngineSpider) and isinstance(process, AsyncCrawlerProcess)):
            return super().run(args, opts)
        try:
            if os.isatty(0) and not hasattr(spider, "start_urls"):
                opts.spargs |= ask_for_missing(opts.spargs)
            if "cluster" not in opts.spargs:
                FORKS.start()
            run_crawl(opts.spargs, process, spider)
        except OrbwebError as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = error.exit_status
