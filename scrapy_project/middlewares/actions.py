"""A crawl of the pool requests no URL that would change the site, however that URL got into the pool."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from index_builder.collection.journal import Outcome
from scrapy_project.context import context_of
from scrapy_project.download.errors import RefusedError
from scrapy_project.download.requests import web_url
from scrapy_project.frontier.actions import action_of, signs_out


class ActionsMiddleware:
    def __init__(self, seeds: list[str], signed_in: bool) -> None:
        self._signed_in = signed_in
        self._seeds = set(seeds)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = context_of(crawler)
        if context.options.plan.is_local:
            raise NotConfigured
        return cls(context.options.plan.seeds, bool(context.credentials))

    def process_request(self, request: Request) -> None:
        from_browser = "from_browser" in request.meta
        if (
            (from_browser or "job" in request.meta)
            and (url := web_url(request.url))
            and url not in self._seeds
        ):
            is_strict = (
                from_browser and self._signed_in
            )  # the frontier has judged a job's URL by the same rules
            if action := action_of(url, is_strict) or (is_strict and signs_out(url) and "it signs out"):
                raise RefusedError(Outcome.ACTION, action)
