"""How much of a response is worth reading, and how many large ones are held."""

import asyncio

from scrapy import Request

from index_builder.collection.journal import Outcome
from scrapy_project.download.errors import NotFetchedError
from scrapy_project.extraction import filetype_of
from scrapy_project.frontier.jobs import Job
from scrapy_project.options import Limits

MIB = 1 << 20
_LARGE_AT_ONCE = 4


class LargeBodies:
    """Only a few large responses are in memory at once, however many are being downloaded."""

    def __init__(self) -> None:
        self._room = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._holders: set[str] = set()

    async def wait_for_room(self, job: Job) -> None:
        if job.url not in self._holders:
            await self._room.acquire()
            self._holders.add(job.url)

    def release(self, job: Job) -> None:
        if job.url in self._holders:
            self._holders.remove(job.url)
            self._room.release()


def size_limit(request: Request, content_type: str, limits: Limits) -> int:
    """The most bytes that the body may have. Raises if nothing could read it."""
    if "download_maxsize" in request.meta:  # robots.txt and sitemaps come under any type
        return int(request.meta["download_maxsize"])
    filetype = filetype_of(request.url, content_type)
    if not filetype and not (request.meta.get("seed") and _may_be_sitemap(request.url, content_type)):
        raise unsupported(content_type)
    return int(MIB * (limits.page_mib if filetype in ("html", "txt") else limits.document_mib))


def _may_be_sitemap(url: str, content_type: str) -> bool:
    return "xml" in content_type or url.endswith((".xml", ".xml.gz"))


def unsupported(content_type: str) -> NotFetchedError:
    media_type = ascii(content_type.partition(";")[0][:100])[1:-1]
    return NotFetchedError(Outcome.UNSUPPORTED, f"its type is {media_type or 'not given'}", status=200)


def too_large(limit: int) -> NotFetchedError:
    detail = f"it is over {limit / MIB:g} MiB; [limits] in orbweb.toml can raise that"
    return NotFetchedError(Outcome.TOO_LARGE, detail, status=200)
