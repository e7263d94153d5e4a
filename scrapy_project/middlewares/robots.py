"""A URL that robots.txt refuses is never requested."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from index_builder.collection.journal import Outcome
from scrapy_project.download.errors import NotFetchedError
from scrapy_project.middlewares.base import Middleware


class RobotsMiddleware(Middleware):
    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        super().__init__(crawler)

    async def process_request(self, request: Request) -> None:
        if not request.meta.get("dont_obey_robotstxt"):
            robots = await self.spider.robots.of(request.url)
            if rule := robots.refusing_rule(request.url):
                raise NotFetchedError(Outcome.ROBOTS, rule)
