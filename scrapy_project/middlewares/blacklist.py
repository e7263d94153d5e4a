"""A blacklisted URL is never requested, be it a seed, a redirect's target or a link blocked just now."""

from collections.abc import Callable
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler

from index_builder.collection.journal import Outcome
from index_builder.rules import Blacklists
from scrapy_project.context import context_of
from scrapy_project.download.errors import RefusedError
from scrapy_project.download.requests import web_url


class BlacklistMiddleware:
    def __init__(self, blacklists: Callable[[], Blacklists]) -> None:
        self._blacklists = blacklists

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(context_of(crawler).blacklists)

    def process_request(self, request: Request) -> None:
        if (url := web_url(request.url)) and (rule := self._blacklists().urls.match(url)):
            raise RefusedError(Outcome.BLOCKED, str(rule))
