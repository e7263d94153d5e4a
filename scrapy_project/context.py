"""What one crawl's components share. Each takes what it needs from this extension when it is built."""

import asyncio
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from typing import NamedTuple, Self

from scrapy import signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from index_builder.collection import Collection
from index_builder.collection.ocr_cache import OCR_CACHE
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from index_builder.urls import hostname_of
from scrapy_project.download.address_guard import AddressGuard
from scrapy_project.download.credentials import Credential, load_credentials
from scrapy_project.download.files import download_file
from scrapy_project.download.pacing import HostThrottles
from scrapy_project.download.robots import RobotsFiles
from scrapy_project.download.sizes import LargeBodies
from scrapy_project.options import Arguments, Options
from scrapy_project.run.planning import decide_options
from scrapy_project.run.run import Run
from scrapy_project.run.scrapy_settings import guard_feeds, with_scrapy_limits
from scrapy_project.workers.readers import ReaderPool
from scrapy_project.workers.reading import ReaderSetup

logger = logging.getLogger(__name__)


class Setup(NamedTuple):
    """All that fetching needs, on this machine or on a cluster's worker."""

    options: Options
    credentials: list[Credential]
    blacklists: Callable[[], Blacklists]  # the lists as they are now


class CrawlContext:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, settings = crawler, crawler.settings
        arguments = getattr(crawler.spider, "arguments", None)
        self.arguments = arguments if isinstance(arguments, Arguments) else Arguments()
        self.cleanup = ExitStack()
        self.run: Run | None = None  # only a crawl of the pool has one
        self.error: BaseException | None = None  # why the crawl failed
        self.options, self.credentials, self.blacklists = self.load_setup()
        limits = self.options.limits

        agent = self.options.access.user_agent or f"Orbweb/{version('orbweb')} (self-hosted search engine)"
        settings.setdict({"USER_AGENT": agent, "DOWNLOAD_TIMEOUT": limits.download_seconds}, "addon")
        self.agent: str = settings["ROBOTSTXT_USER_AGENT"] or product_token(settings["USER_AGENT"])
        self.throttles = HostThrottles(limits, settings)
        self.address_guard = AddressGuard(set(map(hostname_of, self.options.plan.seeds)))
        self.download_file = partial(download_file, crawler)
        self.robots = RobotsFiles(self.download_file, self.throttles, self.agent, limits.wait_seconds)
        self.large_bodies = LargeBodies()
        crawler.signals.connect(self._spider_error, signals.spider_error)
        crawler.signals.connect(self._engine_stopped, signals.engine_stopped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def load_setup(self) -> Setup:
        arguments, settings = self.arguments, self._crawler.settings
        collection = Collection(arguments.output, arguments.blacklists, arguments.ignore)
        guard_feeds(settings, collection.output)
        options = with_scrapy_limits(decide_options(arguments, collection), settings)
        blacklists = collection.watch_blacklists()
        return Setup(
            options, load_credentials(options.access.credentials, options.plan.seeds), blacklists.current
        )

    @cached_property
    def readers(self) -> ReaderPool:
        cache = self.run.collection.output.absolute() / OCR_CACHE if self.run else None
        readers = ReaderPool(
            ReaderSetup(self.options, self.blacklists(), self.agent, bool(self.credentials), cache)
        )
        self.cleanup.callback(readers.close)
        return readers

    def fail(self, error: BaseException) -> None:
        """Stop the crawl at once, and publish nothing. The journal is safe at every moment."""
        if self.error is None:
            self.error = error
            self.throttles.give_up("the crawl has stopped")
            self.readers.close()
            closing = self._crawler.engine.close_spider_async(reason="failed", mode="fast", error=True)
            self._closing = asyncio.ensure_future(closing)

    @contextmanager
    def failing_on_error(self) -> Iterator[None]:
        """Scrapy would log an error and go on, and a turn would never end."""
        try:
            yield
        except Exception as error:
            self.fail(error)

    def _spider_error(self, failure: Failure) -> None:
        if self.run or self.arguments.cluster:
            error = failure.value
            self.fail(error if isinstance(error, OrbwebError) else component_error("The spider", error))

    def _engine_stopped(self) -> None:
        self.cleanup.close()
        if self.error:
            self._crawler.stats.set_value("finish_reason_error", True)
            if self._crawler.settings.getbool("LOG_CRAWL_ERROR", True):
                logger.error("%s", self.error)


def context_of(crawler: Crawler) -> CrawlContext:
    context = crawler.get_extension(CrawlContext)
    assert context is not None
    return context


def component_error(component: str, error: BaseException | None) -> OrbwebError:
    return OrbwebError(
        f"{component} failed with {type(error).__name__}: {str(error)[:300].rstrip('.')}. "
        "Nothing was published. Put that right, and the same command goes on."
    )


def product_token(user_agent: str) -> str:
    """The name that robots.txt knows a crawler by: `Mozilla/5.0 (compatible; Finder/2)` is Finder."""
    token = re.search(r"compatible;\s*([\w-]+)", user_agent) or re.match(r"\W*([\w-]+)", user_agent)
    return token[1] if token else "Orbweb"
