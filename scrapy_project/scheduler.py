"""The URL Pool as a Scrapy scheduler."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Request
from scrapy.core.scheduler import Scheduler
from scrapy.crawler import Crawler
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from scrapy_project.context import CrawlContext, context_of
from scrapy_project.download import responses
from scrapy_project.download.errors import NoAnswerError, as_fetch_error
from scrapy_project.download.requests import request_for
from scrapy_project.download.sitemaps import add_sitemaps
from scrapy_project.frontier.frontier import Frontier, Turn
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import FetchResult, Job
from scrapy_project.frontier.reorder_buffer import ReorderBuffer
from scrapy_project.run.run import Run
from scrapy_project.run.scrapy_settings import has_own_components, writes_to_stdout
from scrapy_project.workers.forks import FORKS

logger = logging.getLogger(__name__)

_BACKLOG = 128  # results that may wait while turns are being taken, before downloads pause
_TURNS_AT_A_TIME = 64  # downloads that have begun go on while a long backlog is worked off


class JobScheduler(Scheduler):
    """Hands out jobs as requests, and sees that each ends in exactly one result.

    Other requests, such as those of other spiders, wait in Scrapy's usual queue.
    """

    context: CrawlContext
    crawler: Crawler
    queues: HostQueues

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        scheduler = super().from_crawler(crawler)
        scheduler.context = context_of(crawler)
        scheduler.queues = HostQueues(scheduler.context.throttles.allowance)
        return scheduler

    def start_crawl(self, has_own_spider: bool) -> None:
        raise NotImplementedError

    def deliver(self, result: FetchResult) -> None:
        raise NotImplementedError

    def next_job(self) -> Job | None:
        return next(iter(self.queues.take(1)), None)

    def has_pending_requests(self) -> bool:
        return self.queues.pending or super().has_pending_requests()

    def next_request(self) -> Request | None:
        if len(self):
            return super().next_request()
        if self.queues.ready_hosts:
            with self.context.failing_on_error():
                if job := self.next_job():
                    self.crawler.stats.inc_value("scheduler/dequeued")
                    return request_for(job, self.spider, self._on_failure)
        return None

    def wake_engine(self) -> None:
        """The engine asks for requests only after work of its own, or else every five seconds."""
        if self.queues.ready_hosts and (slot := self.crawler.engine._slot):
            slot.nextcall.schedule()

    async def complete(self, job: Job, result: FetchResult) -> None:
        context = self.context
        context.large_bodies.release(job)
        with context.failing_on_error():
            if job.sitemaps and not result.location:
                await add_sitemaps(result, context.robots, context.download_file, context.options.plan.Y)
            if not context.error:
                self.queues.release(job)
                self.deliver(result)

    async def _on_failure(self, failure: Failure) -> Any:
        request, error = failure.request, failure.value  # type: ignore[attr-defined]
        job = request.meta["job"]
        if isinstance(error, HttpError):
            result = responses.without_page(error.response, self.spider, self.context.agent)
        elif isinstance(error, Exception):
            cause = as_fetch_error(error, request.url)
            result = FetchResult(job, cause.outcome, cause.status, cause.detail, cause.transient)
            is_closed = isinstance(error, NoAnswerError) and not error.connected
            if is_closed and not job.redirects and job.url in self.context.options.guessed:
                result.location = job.url.replace("https:", "http:", 1)
        else:  # the crawl is being stopped
            return None
        await self.complete(job, result)
        return (errback := request.meta.get("errback")) and errback(failure)


class PoolScheduler(JobScheduler):
    """Owns the pool. Its URLs download in any order, and `turns` gives their results in the pool's."""

    frontier: Frontier
    run: Run
    arrival: asyncio.Event
    _is_behind = False  # downloads pause until the whole backlog is worked off

    def start_crawl(self, has_own_spider: bool) -> None:
        context, settings = self.context, self.crawler.settings
        is_customized = has_own_spider or has_own_components(settings)
        signed_in = bool(context.credentials)
        context.run = self.run = run = Run(
            context.arguments, context.options, signed_in, context.blacklists, is_customized, context.cleanup
        )
        run.report.to_stderr = writes_to_stdout(settings)
        buffer = context.cleanup.enter_context(ReorderBuffer(run.collection.output))
        self.frontier = Frontier(
            context.options, context.blacklists, signed_in, self.queues, buffer, run.previous, run.partial
        )
        self.arrival = asyncio.Event()

    async def turns(self) -> AsyncIterator[Turn]:
        """First those that an earlier run has written, then each new one as soon as its result is in."""
        frontier = self.frontier
        for visit, record in self.run.resume():
            frontier.replay(visit)
            yield Turn(visit, record, is_written=True)
        self.run.begin()
        frontier.fetch_ahead()
        while frontier.pool.head and not self.context.error:
            if turn := frontier.next_turn():
                yield turn
            else:
                self.arrival.clear()
                self.hand_out()
                await self.arrival.wait()
            if frontier.pool.taken % _TURNS_AT_A_TIME == 0:
                self.wake_engine()
                await asyncio.sleep(0)
        self.run.finish(len(frontier.pool.waiting))
        del self.frontier  # the build will want its memory

    def hand_out(self) -> None:
        FORKS.start()
        self.wake_engine()

    def next_job(self) -> Job | None:
        frontier = self.frontier
        is_long = self._is_behind or len(frontier.buffer) > _BACKLOG
        self._is_behind = is_long and frontier.pool.head in frontier.buffer
        return None if self._is_behind else next(iter(frontier.take_jobs(1)), None)

    def deliver(self, result: FetchResult) -> None:
        self.frontier.deliver(result)
        if result.job.url == self.frontier.pool.head:
            self.arrival.set()


def scheduler_of(crawler: Crawler) -> JobScheduler:
    scheduler = crawler.engine.scheduler
    assert isinstance(scheduler, JobScheduler)
    return scheduler
