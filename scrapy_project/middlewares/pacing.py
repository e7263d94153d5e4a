"""Requests keep to their host's pace, are retried when that may help, and stop when the host is dead."""

import asyncio
from contextlib import suppress
from email.utils import parsedate_to_datetime
from itertools import count
from time import monotonic, time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_project.download.errors import NoAnswerError, NotFetchedError
from scrapy_project.download.pacing import HostThrottle
from scrapy_project.middlewares.base import Middleware
from scrapy_project.urls import host_of, origin_of

_BUSY = (429, 503)
_SILENCES_BEFORE_PROBE = 4
_REFUSALS_BEFORE_GIVING_UP = 8
_RETRIES_WHEN_ASKED = 3  # further ones, for a server that says "later" rather than "broken"
_PROBE = {"download_maxsize": 1, "truncate": True, "download_timeout": 10, "verbatim_url": True}


class PacingMiddleware(Middleware):
    """The last middleware. It makes the download itself, so that one pace covers first tries and retries."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._retry_statuses = {int(status) for status in settings.getlist("RETRY_HTTP_CODES")}
        self._first_wait = settings.getfloat("RETRY_WAIT")

    async def process_request(self, request: Request) -> Response:
        task = asyncio.current_task()
        if self.spider.failure or not task:
            raise NoAnswerError("the crawl has stopped")
        self.spider.downloads.add(task)
        try:
            return await self._fetch(self.spider.hosts[host_of(request.url)], request)
        finally:
            self.spider.downloads.remove(task)

    async def _fetch(self, host: HostThrottle, request: Request) -> Response:
        attempts = count()
        while True:
            attempt = next(attempts)
            if host.silences >= _SILENCES_BEFORE_PROBE:
                await self._wait_out_silence(host, request.url)
            try:
                response, start = await self._download(host, request)
            except NoAnswerError as error:
                if attempt >= self._retries or not error.worth_retrying:
                    raise
            else:
                if not self._try_again(host, response, start, attempt):
                    return response
            await asyncio.sleep(self._first_wait * 2**attempt)

    async def _download(self, host: HostThrottle, request: Request) -> tuple[Response, float]:
        async with host as start:
            try:
                return await self.crawler.engine.downloader.handlers.download_request_async(request), start
            except NoAnswerError:
                host.silences += 1
                raise

    def _try_again(self, host: HostThrottle, response: Response, start: float, attempt: int) -> bool:
        if response.status not in _BUSY:
            host.answered(keeps_alive=response.protocol == "HTTP/1.1")
            return response.status in self._retry_statuses and attempt < self._retries
        host.silences = 0
        host.refusals += attempt == 0
        pause = _retry_after(response)
        if pause is not None:
            host.pause(pause)
        if attempt == 0 or response.status == 429:  # one URL that keeps failing is no sign of load
            host.slow_down(start)
        asked = pause is not None or response.status == 429
        patience = self.spider.options.limits.wait_seconds if asked else host.patience
        if host.refusals >= _REFUSALS_BEFORE_GIVING_UP and monotonic() - host.last_answer > patience:
            host.give_up(f"the server keeps answering {response.status}")
        return attempt < self._retries + _RETRIES_WHEN_ASKED * (asked and self._retries > 0)

    async def _wait_out_silence(self, host: HostThrottle, url: str) -> None:
        """Tell a dead host from a few broken URLs, by asking for the one file that we may always ask for."""
        async with host.probing:
            deadline, wait = monotonic() + host.patience, self._first_wait
            while host.silences >= _SILENCES_BEFORE_PROBE:
                host.check()
                try:
                    await self._download(host, Request(f"{origin_of(url)}/robots.txt", meta=_PROBE))
                    host.silences = 0
                except NotFetchedError as error:
                    if monotonic() + wait > deadline:
                        host.give_up(error.detail)
                    else:
                        await asyncio.sleep(wait)
                        wait = min(2 * wait + 0.05, 10)


def _retry_after(response: Response) -> float | None:
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if value.isascii() and value.isdigit():
        return float(value)
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(value).timestamp() - time())
    return None
