"""Scrapy's downloader, made to keep a job together with whatever request a middleware puts in its place."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from twisted.internet.defer import Deferred

from index_builder.collection.journal import Outcome
from index_builder.urls import hostname_of
from scrapy_project.context import context_of
from scrapy_project.download.errors import FetchError
from scrapy_project.download.requests import web_url

_MOST_REPLACEMENTS = 20  # besides retries


class JobDownloader(Downloader):
    def fetch(self, request: Request, replacements: int = 0) -> Deferred[Any]:  # type: ignore[override]
        if "job" in request.meta:
            return super().fetch(request).addCallback(self._follow, request, replacements)
        if self._is_typed(request) and (url := web_url(request.url)):
            context_of(self.crawler).address_guard.add_seed(hostname_of(url))
        return super().fetch(request)

    def _follow(
        self, answer: Response | Request, request: Request, replacements: int
    ) -> Response | Deferred[Any]:
        """Through the scheduler, the new request could be filtered out, and its job would never end."""
        if isinstance(answer, Response):
            answer.request = answer.request or request
            answer.request.meta["job"] = request.meta["job"]
            return answer
        if replacements - answer.meta.get("retry_times", 0) > _MOST_REPLACEMENTS:
            raise FetchError(Outcome.FAILED, "a middleware kept putting another request in its place")
        answer.meta["job"] = request.meta["job"]
        return self.fetch(answer, replacements + 1)

    def _is_typed(self, request: Request) -> bool:
        """Whether the user chose this URL, as another spider's start request or in the shell, and no page did."""
        meta = request.meta
        is_first = meta.get("is_start_request") or not self.crawler.engine.running
        return bool(is_first) and "redirect_times" not in meta and "is_site_file" not in meta

    def get_slot_key(self, request: Request) -> str:
        """Servers on different ports of one host are paced apart."""
        key, address = super().get_slot_key(request), urlparse_cached(request)
        return address.netloc if key == address.hostname else key
