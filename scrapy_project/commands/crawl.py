"""`scrapy crawl`, with Orbweb's exit statuses and with errors in a sentence."""

import argparse
import os
import sys
from collections.abc import Callable

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings, default_settings

from index_builder.errors import OrbwebError, UsageError
from scrapy_project.workers.forks import FORKS


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        may_ask = os.isatty(0) and not opts.spargs.keys() >= {"seed", "X", "Y"}
        if not (may_ask or "cluster" in opts.spargs):  # its notice of compiling would land in a question
            FORKS.start()
        from scrapy_project.run.launch import run_crawl

        try:
            if args != ["engine"] or not isinstance(self.crawler_process, AsyncCrawlerProcess):
                raise UsageError("This project has one spider. Run `scrapy crawl engine -a seed=URL`.")
            _check_settings(self.crawler_process.settings)
            run_crawl(opts.spargs, self.crawler_process)
        except OrbwebError as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = error.exit_status


def _check_settings(settings: Settings) -> None:
    """Scrapy reads each `-s` value only when it is needed, and a wrong one then gives a traceback."""
    kinds: dict[type, tuple[Callable[[str], object], str]] = {
        bool: (settings.getbool, "True or False"),
        int: (settings.getint, "a whole number"),
        float: (settings.getfloat, "a number"),
    }
    for name, default in vars(default_settings).items():
        kind = kinds.get(float if name in ("DOWNLOAD_DELAY", "DOWNLOAD_TIMEOUT") else type(default))
        if kind and isinstance(settings.get(name), str):
            try:
                kind[0](name)
            except ValueError as error:
                raise UsageError(f"{name} must be {kind[1]}, not {settings[name]!r}.") from error
