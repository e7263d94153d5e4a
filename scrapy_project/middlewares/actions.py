"""A crawl of the pool requests no URL that would change the site, however that URL got into the pool."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from index_builder.collection.journal import Outcome
from scrapy_project.context import context_of
from scrapy_project.download.errors import RefusedError
from scrapy_project.download.requests import web_url
from scrapy_project.frontier.actions import action_of


class ActionsMiddleware:
    def __init__(self, seeds: list[str]) -> None:
        self._seeds = set(seeds)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        plan = context_of(crawler).options.plan
        if plan.is_local:
            raise NotConfigured
        return cls(plan.seeds)

    def process_request(self, request: Request) -> None:
        url = web_url(request.url)
        if (
            "job" in request.meta
            and url
            and url not in self._seeds
            and (action := action_of(url, signed_in=False))
        ):
            raise RefusedError(Outcome.ACTION, action)
