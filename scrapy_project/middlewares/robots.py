"""A URL that robots.txt refuses is never requested."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from index_builder.collection.journal import Outcome
from scrapy_project.context import context_of
from scrapy_project.download.errors import RefusedError
from scrapy_project.download.requests import web_url
from scrapy_project.download.robots import RobotsFiles


class RobotsMiddleware:
    def __init__(self, robots: RobotsFiles) -> None:
        self._robots = robots

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(context_of(crawler).robots)

    async def process_request(self, request: Request) -> None:
        if not request.meta.get("dont_obey_robotstxt") and (url := web_url(request.url)):
            robots = await self._robots.of(url)
            if rule := robots.refusing_rule(url):
                raise RefusedError(Outcome.ROBOTS, rule)
