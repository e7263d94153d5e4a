"""The spider behind `scrapy crawl engine` and `orbweb crawl`."""

import asyncio
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler

from index_builder.collection.journal import Visit
from scrapy_project.download.spider import FetchingSpider
from scrapy_project.frontier.jobs import FetchResult, Job
from scrapy_project.options import parse_arguments
from scrapy_project.pipelines import PageItem
from scrapy_project.run.feeds import guard_feeds, writes_to_stdout
from scrapy_project.run.run import Run
from scrapy_project.workers.forks import FORKS

if TYPE_CHECKING:
    from scrapy_project.cluster.dispatch import Dispatcher

_TURNS_AT_A_TIME = 64  # downloads go on while a long backlog is settled


class EngineSpider(FetchingSpider):
    name = "engine"
    session: Run
    shares_items: bool
    is_finished = False
    _arrival: asyncio.Event
    _dispatcher: "Dispatcher | None" = None

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler)
        crawler.spider = spider  # so that whoever started the crawl can clean up, should the rest fail
        spider.session = session = Run(parse_arguments(kwargs), spider.cleanup)
        guard_feeds(crawler.settings, session.collection.output)
        session.report.to_stderr = writes_to_stdout(crawler.settings)
        spider.shares_items = bool(crawler.settings["FEEDS"]) or len(crawler.settings["ITEM_PIPELINES"]) > 1
        spider.prepare(session.options, session.credentials, session.blacklists)
        spider._arrival = asyncio.Event()
        if session.arguments.cluster:
            spider._join_cluster(session.arguments.cluster)
        return spider

    def _join_cluster(self, address: str) -> None:
        from scrapy_project.cluster.dispatch import Dispatcher

        self._dispatcher = Dispatcher(address, self, self._arrival.set)
        self.session.builder.map_tasks = self._dispatcher.cluster.map_tasks

    async def start(self) -> AsyncIterator[PageItem]:
        """Settle each turn as soon as it and all before it are fetched. Requests come from the scheduler."""
        with self.stopping_on_error():
            if not self._dispatcher:
                FORKS.start()
            for record in self.session.begin(self._dispatcher.lists if self._dispatcher else self.lists):
                if self.shares_items:
                    yield PageItem(record, is_written=True)
            crawl = self.session.crawl
            while crawl.pool.head and not self.failure:
                await (self._store(*turn) if (turn := crawl.settle()) else self._wait_for_head())
            self.is_finished = True

    async def _store(self, visit: Visit, record: bytes) -> None:
        self.session.note(visit, record)
        # Yielding the item would cost a task and two rounds of the event loop.
        scraper = self.crawler.engine.scraper
        if record and (self.shares_items or self.is_watched):
            await scraper.start_itemproc_async(PageItem(record), response=None)
        elif record:
            await scraper.itemproc.process_item_async(PageItem(record))
        if visit.position % _TURNS_AT_A_TIME == 0:
            self.wake_engine()
            await asyncio.sleep(0)

    async def _wait_for_head(self) -> None:
        self._arrival.clear()
        if self._dispatcher:
            self._dispatcher.hand_out(self.session.crawl.take_jobs)
        self.wake_engine()
        await self._arrival.wait()

    def next_job(self) -> Job | None:
        return next(iter(self.session.crawl.take_jobs(1)), None) if self.lists.pending else None

    def deliver(self, fetched: FetchResult) -> None:
        self.session.crawl.deliver(fetched)
        if fetched.job.url == self.session.crawl.pool.head:
            self._arrival.set()
