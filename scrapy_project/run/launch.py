"""Runs the spider to its end in this process, and turns whatever stopped it into an error for the user."""

import asyncio
import atexit
import gc
import os
import resource
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import uvloop
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from index_builder.errors import OrbwebError
from scrapy_project.download.spider import FetchingSpider
from scrapy_project.spiders.engine import EngineSpider
from scrapy_project.workers.forks import FORKS

_GO_ON = "Run the same command to go on, or `orbweb index` to search what has been gathered."
_OPEN_FILES = 10240  # a wide crawl keeps a connection to each recent host


def project_process(overrides: Mapping[str, object] | None = None) -> AsyncCrawlerProcess:
    settings = Settings()
    settings.setmodule("scrapy_project.settings", "project")
    settings.setdict(dict(overrides or {}), "cmdline")
    asyncio.set_event_loop(uvloop.new_event_loop())  # or Scrapy makes a default loop first, and leaks it
    return AsyncCrawlerProcess(settings)


def run_crawl(arguments: Mapping[str, object], process: AsyncCrawlerProcess | None = None) -> None:
    """Crawl, index and publish. `arguments` are the spider's, by the names in `options.Arguments`."""
    process = process or project_process()
    crawler = process.create_crawler(EngineSpider)
    try:
        with _stopping_on_signals(crawler):
            spider = run_spider(process, crawler, arguments)
    except OSError as error:
        where = f" ({error.filename})" if error.filename else ""
        raise OrbwebError(
            f"The crawl stopped: {error.strerror}{where}. Put that right, and the same command goes on."
        ) from error
    if isinstance(spider, EngineSpider) and not spider.is_finished:
        raise OrbwebError(f"The crawl was closed before its end. {_GO_ON}")


def run_spider(
    process: AsyncCrawlerProcess, crawler: Crawler, arguments: Mapping[str, object]
) -> FetchingSpider:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 20, 100)  # the pools are large, and hold no cycles
    atexit.register(gc.freeze)  # or leaving takes a third of a second, to walk Scrapy's and Numba's objects
    task = process.crawl(crawler, **arguments)
    try:
        process.start(install_signal_handlers=False)
    finally:
        gc.set_threshold(*thresholds)
        if isinstance(spider := crawler.spider, FetchingSpider):
            spider.cleanup.close()
    if not task.cancelled():
        task.result()
    assert isinstance(spider, FetchingSpider)
    if spider.failure:
        raise spider.failure
    return spider


@contextmanager
def _stopping_on_signals(crawler: Crawler) -> Iterator[None]:
    """A crawl survives being killed at any moment, so Ctrl-C need not wait for a download or a build."""

    def stop(*_: object) -> None:
        with suppress(Exception):
            assert isinstance(crawler.spider, EngineSpider)
            crawler.spider.session.report.end_progress()
        FORKS.stop()
        os.write(2, f"\nStopped. {_GO_ON}\n".encode())
        os._exit(OrbwebError.exit_status)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, stop) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
