"""One page in one tab: answers its requests, waits until it has settled, and takes its HTML."""

import asyncio
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from playwright.async_api import Request, Route

from scrapy_project.download.browser.resources import Resource, ResourceRequest, Resources
from scrapy_project.download.browser.tab import Tab
from scrapy_project.download.errors import FetchError
from scrapy_project.download.requests import web_url
from scrapy_project.workers.links import ROUTE_PARAMETER

_FETCHED_TYPES = ("script", "xhr", "fetch")
_OWN_HEADERS = ("accept", "authorization", "x-", "api")  # prefixes of those that a script sets for its API
_MOST_REQUESTS = 1000
_QUIET_MS = 40
_SHORT_SECONDS = 1  # how long a page with few letters that does nothing is waited for
_TIMER_SECONDS = 3  # and one that does nothing but set timers


class Rendered(NamedTuple):
    url: str  # with its route. It is another if the page's script has sent the visitor on.
    html: str = ""
    fault: str = ""  # why it has stayed empty


class TabVisit:
    def __init__(
        self,
        url: str,
        document: Resource,
        resources: Resources,
        is_anonymous: bool,
        pace: Callable[[str], float],
    ) -> None:
        self._url = url
        self._document: Resource | None = document
        self._resources = resources
        self._is_anonymous = is_anonymous
        self._pace = pace
        self._requests = 0
        self._moved_to = self._fault = ""
        self._is_empty = True
        self._paced_seconds = 0.0  # waiting for a host's pace does not count against the page

    async def run(self, tab: Tab, seconds: float) -> Rendered:
        """An unsettled page is taken after `seconds`. Raises TimeoutError if it hangs or is empty then."""
        self._page, tab.answer, start = tab.page, self._answer, monotonic()
        await asyncio.wait_for(tab.page.goto(self._url, wait_until="commit", timeout=0), seconds)
        busy_at = start
        while not self._moved_to and (left := start + seconds + self._paced_seconds - monotonic()) > 0:
            events = tab.load_events
            state = await asyncio.wait_for(tab.call(f"orbweb.settle({_QUIET_MS})"), left + 1)
            self._is_empty = state["isPlaceholder"]
            patience = max(_TIMER_SECONDS * bool(state["timers"]), _SHORT_SECONDS * state["isShort"])
            if not state["isQuiet"] or tab.loading or events != tab.load_events:
                busy_at = monotonic()
            elif monotonic() - busy_at > patience:
                break
        else:
            if self._is_empty and not self._moved_to:
                raise TimeoutError
        if self._moved_to:
            return Rendered(self._moved_to)
        snapshot = await asyncio.wait_for(tab.call(f"orbweb.snapshot('{ROUTE_PARAMETER}')"), seconds)
        return Rendered(web_url(snapshot["url"]) or self._url, snapshot["html"], self._fault * self._is_empty)

    async def _answer(self, route: Route) -> None:
        if resource := await self._resource_for(route.request):
            await route.fulfill(status=resource.status, headers=resource.headers, body=resource.body)
        else:
            await route.abort("aborted")

    async def _resource_for(self, request: Request) -> Resource | None:
        if request.method not in ("GET", "HEAD") or not (url := web_url(request.url)):
            return None
        if request.is_navigation_request():
            if request.frame is not self._page.main_frame:
                return None
            document, self._document = self._document, None
            self._moved_to = "" if document else url
            return document
        if request.resource_type == "stylesheet":  # some bundlers wait for it, and none of it is text
            return Resource(200, {"content-type": "text/css"}, b"")
        if request.resource_type not in _FETCHED_TYPES or self._requests >= _MOST_REQUESTS:
            return None
        self._requests += 1
        headers = tuple(
            sorted(header for header in request.headers.items() if header[0].startswith(_OWN_HEADERS))
        )
        wanted = ResourceRequest(url, headers, self._is_anonymous)
        self._paced_seconds += self._pace(url) * (wanted not in self._resources)
        answer = await self._resources.get(wanted)
        if isinstance(answer, FetchError):
            self._fault = self._fault or f"{url} was not loaded: {answer.detail}"
            return None
        if answer.status >= 400:
            self._fault = self._fault or f"{url} answered {answer.status}"
        return answer
