"""Requests keep to their host's pace, slow down when it struggles, and stop when it is dead."""

import asyncio
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic, time
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from index_builder.urls import host_of, origin_of
from scrapy_project.context import context_of
from scrapy_project.download import responses
from scrapy_project.download.errors import FetchError, NoAnswerError
from scrapy_project.download.pacing import HostThrottle
from scrapy_project.download.requests import web_url

_BUSY = (429, 503)
_SILENCES_BEFORE_PROBE = 4
_REFUSALS_BEFORE_GIVING_UP = 8
_RETRIES_WHEN_ASKED = 3  # further ones, for a server that says "later" rather than "broken"
_PROBE: dict[str, Any] = dict.fromkeys(
    ("is_probe", "truncate", "dont_retry", "dont_cache", "dont_obey_robotstxt"), True
)


class PacingMiddleware:
    """The last middleware, so that it counts only requests that reach the network. Scrapy's own does the retries."""

    def __init__(self, crawler: Crawler) -> None:
        context = context_of(crawler)
        self._throttles = context.throttles
        self._download_file = context.download_file
        self._longest_wait = context.options.limits.wait_seconds
        self._retries = crawler.settings.getint("RETRY_TIMES")
        self._first_wait = crawler.settings.getfloat("RETRY_WAIT")
        self._started: dict[Request, tuple[HostThrottle, float]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if not (url := web_url(request.url)):
            return
        host = self._throttles[host_of(url)]
        if retries := request.meta.get("retry_times"):
            await asyncio.sleep(self._first_wait * 2 ** (retries - 1))
        if host.silences >= _SILENCES_BEFORE_PROBE and "is_probe" not in request.meta:
            await self._wait_out_silence(host, url)
        self._started[request] = host, await host.acquire()

    def process_exception(self, request: Request, exception: Exception) -> None:
        if started := self._started.pop(request, None):
            started[0].release()
            started[0].silences += isinstance(exception, NoAnswerError)

    def process_response(self, request: Request, response: Response) -> Response:
        if started := self._started.pop(request, None):
            host, start = started
            host.release()
            if response.status in _BUSY:
                self._back_off(host, request, response, start)
            else:
                host.answered(keeps_alive=response.protocol == "HTTP/1.1")
        return response

    def _back_off(self, host: HostThrottle, request: Request, response: Response, start: float) -> None:
        is_first_try = not request.meta.get("retry_times")
        host.silences = 0
        host.refusals += is_first_try
        pause = _retry_after(response)
        if pause is not None:
            host.pause(pause)
        if is_first_try or response.status == 429:  # one URL that keeps failing is no sign of load
            host.slow_down(start)
        is_asked = pause is not None or response.status == 429
        if is_asked and self._retries:
            request.meta.setdefault("max_retry_times", self._retries + _RETRIES_WHEN_ASKED)
        patience = self._longest_wait if is_asked else host.patience
        if host.refusals >= _REFUSALS_BEFORE_GIVING_UP and monotonic() - host.last_answer > patience:
            host.give_up(f"the server keeps answering {response.status}")

    async def _wait_out_silence(self, host: HostThrottle, url: str) -> None:
        """Tell a dead host from a few broken URLs, by asking for the one file that we may always ask for."""
        async with host.probing:
            deadline, wait = monotonic() + host.patience, self._first_wait
            while host.silences >= _SILENCES_BEFORE_PROBE:
                host.check()
                try:
                    await self._download_file(f"{origin_of(url)}/robots.txt", 1, seconds=10, **_PROBE)
                    host.silences = 0
                except FetchError as error:
                    if monotonic() + wait > deadline:
                        host.give_up(error.detail)
                    else:
                        await asyncio.sleep(wait)
                        wait = min(2 * wait + 0.05, 10)


def _retry_after(response: Response) -> float | None:
    value = responses.header_values(response.headers).get("retry-after", "").strip()
    if value.isascii() and value.isdigit():
        return float(value)
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(value)
        return max(0, date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time())
    return None
