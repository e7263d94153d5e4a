"""Downloads what a rendered page asks for. Each request goes through Scrapy, and so past every guard."""

import asyncio
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from scrapy.http import Response

from index_builder.collection.journal import Outcome
from index_builder.urls import origin_of
from scrapy_project.download.errors import FetchError
from scrapy_project.download.responses import header_values, is_server_fault

_CACHE_BYTES = 64 << 20
_ALLOW_ORIGIN = "access-control-allow-origin"
_PASSED_ON = ("content-type", _ALLOW_ORIGIN, "access-control-allow-credentials")


class Resource(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes

    @classmethod
    def of(cls, response: Response) -> "Resource":
        headers = {
            name: value for name, value in header_values(response.headers).items() if name in _PASSED_ON
        }
        # Where this header is missing, Playwright would add one that lets any site read the answer.
        return cls(response.status, {_ALLOW_ORIGIN: "none"} | headers, response.body)


class ResourceRequest(NamedTuple):
    url: str
    headers: tuple[tuple[str, str], ...]
    is_anonymous: bool  # another site's page asks, so it gets no credentials


class Resources:
    """A site's pages share their scripts, so each is downloaded once."""

    def __init__(self, download: Callable[..., Awaitable[Response]], size: int) -> None:
        self._download = download
        self._size = size
        self._cache: OrderedDict[ResourceRequest, asyncio.Task[Resource | FetchError]] = OrderedDict()
        self._sizes: dict[ResourceRequest, int] = {}

    def __contains__(self, request: ResourceRequest) -> bool:
        return request in self._cache

    async def get(self, request: ResourceRequest) -> Resource | FetchError:
        if request not in self._cache:
            self._cache[request] = asyncio.create_task(self._fetch(request))
        self._cache.move_to_end(request)
        return await asyncio.shield(self._cache[request])

    async def _fetch(self, request: ResourceRequest) -> Resource | FetchError:
        meta = {"from_browser": True, "is_anonymous": request.is_anonymous}
        answer: Resource | FetchError
        try:
            response = await self._download(request.url, self._size, headers=request.headers, **meta)
            answer = Resource.of(response)
            # The browser does not see redirects, so it would take another site's answer for the page's own.
            if origin_of(response.url) != origin_of(request.url) and answer.headers[_ALLOW_ORIGIN] != "*":
                answer = FetchError(Outcome.FAILED, "it redirects to another site")
        except FetchError as error:
            answer = error
        if answer.transient if isinstance(answer, FetchError) else is_server_fault(answer.status):
            del self._cache[request]  # or one failure would cost every page that needs it
            return answer
        self._sizes[request] = 10_000 + (len(answer.body) if isinstance(answer, Resource) else 0)
        while sum(self._sizes.values()) > _CACHE_BYTES:
            oldest = next(each for each in self._cache if each in self._sizes)
            del self._cache[oldest], self._sizes[oldest]
        return answer
