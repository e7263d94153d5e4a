"""Makes each page's item a JSON line, and has the index built when the crawl is over."""

import asyncio
import logging
from contextvars import ContextVar
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager

from index_builder.errors import OrbwebError
from scrapy_project.context import CrawlContext, component_error, context_of
from scrapy_project.frontier.frontier import Turn
from scrapy_project.items import is_page, to_record

logger = logging.getLogger(__name__)

# A pipeline may return another object than it was given, so an item's turn goes along with its task.
_turn: ContextVar[Turn | None] = ContextVar("turn", default=None)


class IndexPipeline:
    """The last pipeline, so the index has each page as the others have left it."""

    def __init__(self, context: CrawlContext) -> None:
        self._context = context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(context_of(crawler))
        crawler.signals.connect(pipeline.publish, signals.spider_closed)  # all pipelines have closed by then
        return pipeline

    def process_item(self, item: Any) -> Any:
        if turn := _turn.get():
            try:
                url, line = to_record(item, self._context.blacklists())
            except (TypeError, ValueError) as error:
                raise OrbwebError(
                    f"the item of {turn.visit.page_url} is not a page record ({error})"
                ) from error
            if not line:
                raise DropItem("its URL is blacklisted", log_level="INFO")
            turn.add_record(url, line)
        return item

    def publish(self) -> None:
        context = self._context
        if context.run and not context.error:
            context.readers.close()
            try:
                context.run.publish()
            except Exception as error:
                context.error = error


class ItemProcessor(ItemPipelineManager):
    """Scrapy only logs a pipeline's error. This fails the crawl, and tells a turn when its item is through."""

    crawler: Crawler

    async def process_item_async(self, item: Any) -> Any:
        run = context_of(self.crawler).run
        if not (run and (turn := run.turn) and turn.current_item is item):
            if run and is_page(item):
                logger.warning(
                    "An item is not indexed, since its request did not come from the pool: %s",
                    ItemAdapter(item)["url"],
                )
            return await self._process(item)
        task = asyncio.current_task()
        assert task
        task.add_done_callback(lambda _: turn.item_done.set())  # by then the feeds have had the item too
        _turn.set(turn if turn.is_stored and is_page(item) else None)
        try:
            return await self._process(item)
        except DropItem as drop:
            turn.drop_reason = str(drop)[:200]
            raise

    async def _process(self, item: Any) -> Any:
        try:
            return await super().process_item_async(item)
        except DropItem:
            raise
        except Exception as error:
            self._fail(error)
            raise

    async def close_spider_async(self) -> None:
        try:
            await super().close_spider_async()
        except Exception as error:
            self._fail(error)
            raise

    def _fail(self, error: Exception) -> None:
        if (context := context_of(self.crawler)).run:
            context.fail(component_error("A pipeline", error))
