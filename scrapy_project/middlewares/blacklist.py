"""A blacklisted URL is never requested, be it a seed, a redirect's target or a link blocked just now."""

from scrapy import Request

from index_builder.collection.journal import Outcome
from scrapy_project.download.errors import NotFetchedError
from scrapy_project.middlewares.base import Middleware


class BlacklistMiddleware(Middleware):
    def process_request(self, request: Request) -> None:
        if rule := self.spider.current_blacklists().urls.match(request.url):
            raise NotFetchedError(Outcome.BLOCKED, str(rule))
