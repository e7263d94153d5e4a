"""What every middleware starts from."""

from typing import Self

from scrapy.crawler import Crawler

from scrapy_project.download.spider import spider_of


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.spider = spider_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
