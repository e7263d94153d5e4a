"""The fetching half of the spider: every job that the scheduler hands out ends in exactly one outcome."""

import asyncio
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.metadata import version
from time import time
from typing import Any

from msgspec.structs import replace
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from index_builder.collection.journal import Outcome
from index_builder.rules import Blacklists
from scrapy_project.download import responses
from scrapy_project.download.credentials import Credential
from scrapy_project.download.errors import NoAnswerError, NotFetchedError
from scrapy_project.download.pacing import HostThrottles
from scrapy_project.download.robots import RobotsFiles
from scrapy_project.download.sitemaps import SitemapWalk, is_sitemap
from scrapy_project.download.sizes import LargeBodies, unsupported
from scrapy_project.extraction import filetype_of, resolve
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import ROOT_SITEMAP, FetchResult, Job
from scrapy_project.options import Options
from scrapy_project.urls import origin_of, tidy
from scrapy_project.workers.readers import ReaderPool
from scrapy_project.workers.reading import ReadTask

# The URL is already as a browser would send it, and naming its handler saves Scrapy parsing it.
_EVERY_REQUEST = {"verbatim_url": True, "download_handler": "http"}
_FILE_REDIRECTS = 5  # for robots.txt and sitemaps
_logger = logging.getLogger(__name__)


class FetchingSpider(Spider):
    """A subclass fills `lists` and takes the outcomes."""

    def __init__(self) -> None:
        super().__init__()
        self.cleanup = ExitStack()
        self.downloads: set[asyncio.Task[Any]] = set()
        self.failure: Exception | None = None  # why the crawl stopped short

    def prepare(
        self, options: Options, credentials: list[Credential], blacklists: Callable[[], Blacklists]
    ) -> None:
        self.options = options
        self.credentials = credentials
        self.current_blacklists = blacklists
        agent = options.access.user_agent or f"Orbweb/{version('orbweb')} (self-hosted search engine)"
        self.settings.setdict(
            {"USER_AGENT": agent, "DOWNLOAD_TIMEOUT": options.limits.download_seconds}, "spider"
        )
        # Scrapy otherwise builds two log records for each page, only for its handler to drop them.
        levels = dict.fromkeys(("scrapy", __name__), self.settings["LOG_LEVEL"]) | self.settings.getdict(
            "LOG_LEVELS"
        )
        self.settings.set("LOG_LEVELS", levels, "spider")
        self._token = self.settings["ROBOTSTXT_USER_AGENT"] or product_token(self.settings["USER_AGENT"])
        self._seeds = set(options.plan.seeds)
        self.hosts = HostThrottles(options.limits, self.settings)
        self.lists = HostQueues(self.hosts.allowance)
        self.robots = RobotsFiles(self._download_file, self.hosts, self._token, options.limits.wait_seconds)
        self.large_bodies = LargeBodies()
        self.readers = ReaderPool(blacklists(), options.limits)
        self.cleanup.callback(self.readers.close)

    @cached_property
    def is_watched(self) -> bool:
        """Whether any extension is on. Signals are for those, and are costly to send even to nobody."""
        return bool(self.crawler.extensions and self.crawler.extensions.middlewares)

    def closed(self, reason: str) -> None:
        self.cleanup.close()

    def next_job(self) -> Job | None:
        return next(iter(self.lists.take(1)), None)

    def deliver(self, fetched: FetchResult) -> None:
        raise NotImplementedError

    def wake_engine(self) -> None:
        """It asks the scheduler only when a download of its own ends, or else after five seconds."""
        if self.lists.ready_hosts and (slot := self.crawler.engine._slot):
            slot.nextcall.schedule()

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        """Scrapy would log an error and go on, and a turn would never be settled.

        The journal is safe at every moment, so no download has to finish first.
        """
        try:
            yield
        except Exception as error:
            self.stop_for(error)

    def stop_for(self, error: Exception) -> None:
        if self.failure is None:
            self.failure = error
            self._stopping = asyncio.ensure_future(self.crawler.stop_async(mode="fast"))
            self.readers.close()
            for download in self.downloads:
                download.cancel()

    def request_for(self, job: Job) -> Request:
        return Request(
            job.target,
            self.parse,
            headers=responses.conditions(job),
            meta={"job": job, "seed": job.url in self._seeds, **_EVERY_REQUEST},
            errback=self.parse_failure,
        )

    async def parse(self, response: Response, **_: Any) -> None:
        await self._work_on(response.meta["job"], response)

    async def parse_failure(self, failure: Failure) -> None:
        if isinstance(failure.value, Exception):
            await self._work_on(failure.request.meta["job"], failure.value)  # type: ignore[attr-defined]

    async def _work_on(self, job: Job, answer: Response | Exception) -> None:
        """Finish a job, and go on with the scheduler's next for as long as it has one.

        The way back through the engine and its scraper would cost more than the download does.
        """
        engine = self.crawler.engine
        assert engine.scheduler is not None
        try:
            while not self.failure:
                await self._finish(job, answer)
                del answer  # while it is held, the engine counts its size
                if (
                    engine.paused
                    or engine.needs_backout()
                    or not (request := engine.scheduler.next_request())
                ):
                    return
                self.wake_engine()
                job, answer = request.meta["job"], await self._download(request)
        except Exception as error:
            self.stop_for(error)
        except asyncio.CancelledError:
            if not self.failure:
                raise

    async def _download(self, request: Request) -> Response | Exception:
        """Through the downloader's middlewares, and announced to extensions, as the engine does it."""
        downloader = self.crawler.engine.downloader
        try:
            response = await downloader.middleware.download_async(
                downloader.handlers.download_request_async, request
            )
        except Exception as error:
            return error
        if not isinstance(response, Response):
            return NotFetchedError(Outcome.FAILED, "a middleware put another request in its place")
        response.request = request
        _logger.debug("Crawled (%d) %s", response.status, request)
        if self.is_watched:
            self.crawler.signals.send_catch_log(
                signals.response_received, response=response, request=request, spider=self
            )
        return response

    async def _finish(self, job: Job, answer: Response | Exception) -> None:
        try:
            fetched = (
                self._failed(job, answer) if isinstance(answer, Exception) else await self._read(job, answer)
            )
        except (NotFetchedError, ValueError) as error:
            fetched = self._failed(job, error)
        self.large_bodies.release(job)
        if job.sitemaps and not fetched.location and fetched.outcome is not Outcome.SITEMAP:
            await self._add_sitemaps(fetched)
        if not self.failure:
            self.lists.release(job)
            self.deliver(fetched)

    def _failed(self, job: Job, error: Exception) -> FetchResult:
        if not isinstance(error, NotFetchedError):
            _logger.debug("Could not fetch %s", job.target, exc_info=error)
            return FetchResult(
                job, Outcome.FAILED, detail=f"the request failed with {type(error).__name__}", transient=True
            )
        fetched = FetchResult(job, error.outcome, error.status, error.detail, error.transient)
        unreachable = isinstance(error, NoAnswerError) and not error.connected
        if unreachable and not job.redirects and job.url in self.options.guessed:
            fetched.location = job.url.replace("https:", "http:", 1)
        return fetched

    async def _read(self, job: Job, response: Response) -> FetchResult:
        directives = responses.robots_directives(response, self._token)
        if response.status == 304 and directives:  # a server can add the header and leave the file alone
            job = replace(job, etag="", last_modified="")
            response = await self.crawler.engine.download_async(self.request_for(job))
        if not 200 <= response.status < 300:
            return responses.without_page(job, response)
        if job.url in self._seeds and is_sitemap(response.body):
            walk = SitemapWalk(self._download_file, job.target, self.options.plan.Y)
            await walk.read(job.target, response.body)
            return FetchResult(
                job, Outcome.SITEMAP, 200, sitemap_urls=list(walk.urls), sitemaps_failed=walk.failed
            )
        content_type = responses.header(response, b"Content-Type")
        if not filetype_of(job.target, content_type):
            raise unsupported(content_type)
        noindex, nofollow = "noindex" in directives, "nofollow" in directives
        if not response.body:
            raise NotFetchedError(Outcome.UNREADABLE, "it is empty", response.status, transient=True)
        url = tidy(job.target) if job.redirects else job.target
        reading = await self.readers.read(
            ReadTask(url, response.body, content_type, noindex, nofollow, bool(self.credentials))
        )
        if reading.error:
            return FetchResult(job, Outcome.UNREADABLE, response.status, reading.error, transient=True)
        if reading.refresh_url:
            return responses.redirected(job, response, reading.refresh_url)
        etag, last_modified = responses.validators(response)
        return FetchResult(
            job,
            Outcome.STORED if reading.record else Outcome.NOINDEX,
            response.status,
            etag=etag,
            last_modified=last_modified,
            time=int(time()),
            reading=reading,
        )

    async def _add_sitemaps(self, fetched: FetchResult) -> None:
        """Those that robots.txt names, read with the site's first seed; without any, the usual ones."""
        seed, origin = fetched.job.target, origin_of(fetched.job.target)
        try:
            named = (await self.robots.of(seed)).sitemaps
        except NotFetchedError:
            fetched.sitemaps_failed = True
            return
        walk = SitemapWalk(self._download_file, seed, self.options.plan.Y)
        usual = fetched.job.sitemaps
        for name in (named if ROOT_SITEMAP in usual else ()) if named else usual:
            if url := resolve(origin, name):
                await walk.fetch(tidy(url))
        fetched.sitemap_urls, fetched.sitemaps_failed = list(walk.urls), walk.failed

    async def _download_file(self, url: str, **meta: object) -> Response:
        for _ in range(_FILE_REDIRECTS + 1):
            response = await self.crawler.engine.download_async(Request(url, meta=meta | _EVERY_REQUEST))
            if not (target := responses.location(response)):
                break
            url = tidy(target)
        return response


def product_token(user_agent: str) -> str:
    """The name that robots.txt knows a crawler by: `Mozilla/5.0 (compatible; Finder/2)` is Finder."""
    token = re.search(r"compatible;\s*([\w-]+)", user_agent) or re.match(r"\W*([\w-]+)", user_agent)
    return token[1] if token else "Orbweb"


def spider_of(crawler: Crawler) -> FetchingSpider:
    assert isinstance(crawler.spider, FetchingSpider)
    return crawler.spider
