"""The URL Pool as a Scrapy scheduler."""

import logging
import sys
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from scrapy_project.download.spider import FetchingSpider, spider_of


class PoolScheduler(BaseScheduler):
    """Hands out the pooled URLs that are sure to have a turn, in pool order for each host.

    The engine asks for them, and so does a callback that has finished its own.
    They download in any order; `turns.crawl` settles them in the pool's.
    """

    def __init__(self, spider: FetchingSpider) -> None:
        self._spider = spider
        self._most = spider.settings.getint("CONCURRENT_REQUESTS") or sys.maxsize

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def has_pending_requests(self) -> bool:
        return self._spider.lists.pending

    def enqueue_request(self, request: Request) -> bool:
        logging.getLogger(__name__).warning(
            "Ignored %s: a URL is crawled only by entering the pool.", request
        )
        return False

    def next_request(self) -> Request | None:
        spider = self._spider
        try:
            if spider.lists.out < self._most and not spider.failure and (job := spider.next_job()):
                return spider.request_for(job)
        except Exception as error:
            spider.stop_for(error)
        return None
