"""Writes each page as a JSON line, and hands the finished records to `index_builder`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, cast

import msgspec
from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from scrapy_project.spiders.engine import EngineSpider


@dataclass(slots=True)
class PageItem:
    """A page's record, still as the JSON line that its reader made."""

    line: bytes
    is_written: bool = False  # by the run that this one resumes


class IndexPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._spider = cast("EngineSpider", crawler.spider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: PageItem) -> object:
        """Feeds and later pipelines get the record as a dict."""
        if not (item.is_written or self._spider.failure):
            try:
                self._spider.session.draft.write_record(item.line)
            except Exception as error:
                self._spider.stop_for(error)
        return msgspec.json.decode(item.line) if self._spider.shares_items else item

    def close_spider(self) -> None:
        if self._spider.is_finished and not self._spider.failure:
            self._spider.readers.close()
            try:
                self._spider.session.publish()
            except Exception as error:
                self._spider.failure = error
