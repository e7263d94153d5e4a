"""Runs a crawl of the pool to its end in this process, and raises whatever stopped it as an error for the user."""

import asyncio
import atexit
import gc
import os
import resource
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from configparser import ConfigParser, Error
from contextlib import contextmanager, suppress
from pathlib import Path

import uvloop
from scrapy import Spider
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from index_builder.errors import OrbwebError, UsageError
from scrapy_project.context import context_of
from scrapy_project.settings import without_stock
from scrapy_project.spiders.engine import EngineSpider
from scrapy_project.workers.forks import FORKS

_SETTINGS = "scrapy_project.settings"
_OPTIONAL = """closespider corestats event_loop_lag feedexport httpcache jsonvalidation logcount logstats memdebug
    memusage spiderstate stats stickymeta throttle"""
_OPEN_FILES = 10240  # a wide crawl keeps a connection to each recent host


def project_process(overrides: Mapping[str, object] | None = None) -> AsyncCrawlerProcess:
    """With the settings that `scrapy.cfg` in this folder names, if they extend Orbweb's."""
    settings, config = Settings(), ConfigParser()
    try:
        config.read("scrapy.cfg", "utf-8-sig")
        if (module := config.get("settings", "default", fallback=_SETTINGS)) != _SETTINGS:
            sys.path.append(str(Path.cwd()))
            settings.setmodule(module, "project")
    except (Error, ImportError, UnicodeError) as error:
        raise UsageError(f"Cannot use the settings that scrapy.cfg names: {error}.") from error
    if not settings["SCHEDULER"].startswith("scrapy_project."):
        settings = Settings()
        settings.setmodule(_SETTINGS, "project")
        if overrides is None:  # nobody can read the stats or turn a component on, and each costs time
            for name in ("EXTENSIONS_BASE", "DOWNLOADER_MIDDLEWARES_BASE", "SPIDER_MIDDLEWARES_BASE"):
                settings.set(name, without_stock(settings.getdict(name), *_OPTIONAL.split()), "project")
    # Plain asyncio costs less for each request than Twisted's reactor, and can run twice in a process.
    settings.setdict({"TWISTED_REACTOR_ENABLED": False, **(overrides or {})}, "cmdline")
    asyncio.set_event_loop(uvloop.new_event_loop())  # or Scrapy makes a default loop first, and leaks it
    return AsyncCrawlerProcess(settings)


def run_crawl(
    arguments: Mapping[str, object],
    process: AsyncCrawlerProcess | None = None,
    spider: type[Spider] = EngineSpider,
) -> Crawler:
    """Crawl, index and publish. `arguments` are the spider's, by the names in `options.Arguments`."""
    process = process or project_process()
    process.settings.set("LOG_CRAWL_ERROR", False)
    crawler = process.create_crawler(spider)
    task = process.crawl(crawler, **arguments)
    with _tuned_for_crawling(), _stopping_on_signals(crawler):
        process.start(install_signal_handlers=False)
    if not task.cancelled():
        task.result()
    error = context_of(crawler).error
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        raise OrbwebError(
            f"The crawl stopped: {error.strerror}{where}. Put that right, and the same command goes on."
        ) from error
    if error:
        raise error
    return crawler


@contextmanager
def _tuned_for_crawling() -> Iterator[None]:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 20, 100)  # the pools are large, and hold no cycles
    atexit.register(gc.freeze)  # or leaving takes a third of a second, to walk Scrapy's and Numba's objects
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _stopping_on_signals(crawler: Crawler) -> Iterator[None]:
    """A crawl survives being killed at any moment, so Ctrl-C need not wait for a download or a build."""

    def stop(*_: object) -> None:
        advice = "Run the same command to go on."
        with suppress(Exception):
            if run := context_of(crawler).run:
                advice = run.advice
                run.report.end_progress()
        FORKS.stop()
        os.write(2, f"\nStopped. {advice}\n".encode())
        os._exit(OrbwebError.exit_status)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
