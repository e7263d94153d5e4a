"""Holds back what the spider yields for a pooled URL until that URL's turn."""

from collections.abc import AsyncIterator
from time import time
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from xxhash import xxh3_64_intdigest

from index_builder.collection.journal import Outcome, Traits
from scrapy_project.context import context_of
from scrapy_project.download import responses
from scrapy_project.download.requests import serialize, web_url
from scrapy_project.frontier.jobs import FetchResult, PageSummary
from scrapy_project.items import PageItem, lines_of
from scrapy_project.scheduler import PoolScheduler, scheduler_of


class PoolOrderMiddleware:
    """The spider middleware nearest to the engine.

    Other spider middlewares see each item with its response, and pipelines see the items in pool order.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._context = context_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_spider_output(
        self, response: Response | None, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        job = response and response.meta.get("job")
        if response and job and (scheduler := scheduler_of(self._crawler)).queues.is_taken(job):
            outputs = [output async for output in result if output is not None]
            await scheduler.complete(job, self._result_of(response, outputs))
        else:
            async for output in result:
                yield output

    def _result_of(self, response: Response, outputs: list[Any]) -> FetchResult:
        assert self._crawler.spider
        spider = self._crawler.spider
        if "result" in response.meta:
            result: FetchResult = response.meta.pop("result")
        elif not 200 <= response.status < 300:
            result = responses.without_page(response, spider, self._context.agent)
        else:  # a callback of the user's own has had the page
            content = xxh3_64_intdigest(response.body)
            page = PageSummary(traits=Traits(content=content, wording=content))
            job = responses.job_of(response)
            result = FetchResult(job, Outcome.STORED, response.status, time=int(time()), page=page)
        result.size = len(response.body)
        for output in outputs:
            if not isinstance(output, Request):
                result.items.append(output)
            elif output.url == response.url and "job" in output.meta:  # the callback retries its request
                return FetchResult(
                    result.job, Outcome.FAILED, location=result.job.target, retry=serialize(output, spider)
                )
            elif url := web_url(output.url):
                result.requests.setdefault(url, serialize(output, spider))
        return result

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """After the spider's own start requests, give the engine each turn's items, one at a time."""
        async for output in start:
            if isinstance(output, Request):
                output.meta.setdefault("is_start_request", True)
            yield output
        if not (run := self._context.run) or self._context.error:
            return
        scheduler = scheduler_of(self._crawler)
        assert isinstance(scheduler, PoolScheduler)
        with self._context.failing_on_error():
            async for turn in scheduler.turns():
                run.turn = turn
                # An earlier run's record has been through the pipelines.
                for line in lines_of(turn.record):
                    await self._announce(PageItem.from_record(line))
                for item in turn.items:
                    turn.current_item = item
                    turn.item_done.clear()
                    yield item
                    await turn.item_done.wait()
                if self._context.error:
                    return
                run.end_turn(turn)

    async def _announce(self, item: PageItem) -> None:
        crawler = self._crawler
        await crawler.signals.send_catch_log_async(
            signals.item_scraped, item=item, response=None, spider=crawler.spider
        )
