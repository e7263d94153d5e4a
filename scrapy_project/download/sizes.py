"""How much of a response is worth reading, and how many large ones are held."""

import asyncio

from index_builder.collection.journal import Outcome
from scrapy_project.download.errors import FetchError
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


def size_limit(job: Job, content_type: str, limits: Limits) -> int:
    """The most bytes that a job's response may have. Raises if nothing could read it."""
    filetype = filetype_of(job.target, content_type)
    if not (filetype or job.request) and not (job.is_seed and _may_be_sitemap(job.target, content_type)):
        raise unsupported(content_type)
    return int(MIB * (limits.page_mib if filetype in ("html", "txt") else limits.document_mib))


def _may_be_sitemap(url: str, content_type: str) -> bool:
    return "xml" in content_type or url.endswith((".xml", ".xml.gz"))


def unsupported(content_type: str) -> FetchError:
    media_type = ascii(content_type.partition(";")[0][:100])[1:-1]
    return FetchError(Outcome.UNSUPPORTED, f"its type is {media_type or 'not given'}", status=200)


def too_large(limit: int) -> FetchError:
    detail = f"it is over {limit / MIB:.3g} MiB; [limits] in orbweb.toml and DOWNLOAD_MAXSIZE set that"
    return FetchError(Outcome.TOO_LARGE, detail, status=200)
