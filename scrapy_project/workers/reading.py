"""A response's bytes in, its filtered record and its links out. `serve` is a reader process."""

import resource
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import msgspec

from index_builder.collection.journal import Traits
from index_builder.records import Link
from index_builder.rules import Blacklists
from scrapy_project.extraction import UnreadableError, extract
from scrapy_project.frontier.jobs import PageSummary
from scrapy_project.frontier.page_summary import summarize
from scrapy_project.options import Options
from scrapy_project.workers.links import restore_routes, tidy_links

_STUB_CHARACTERS = 400  # with no more text than this, a page with a meta refresh is only a redirect


class ReaderSetup(NamedTuple):
    options: Options
    blacklists: Blacklists
    agent: str
    signed_in: bool
    cache: Path | None


class ReadTask(msgspec.Struct, array_like=True, gc=False):
    url: str
    body: bytes
    content_type: str
    headers: dict[str, str]
    directives: set[str]  # of the X-Robots-Tag headers
    is_rendered: bool = False


def read(task: ReadTask, setup: ReaderSetup) -> PageSummary:
    extracted = extract(
        task.url.partition("#")[0],
        task.body,
        task.content_type,
        setup.agent,
        headers=task.headers,
        exclude=setup.options.exclude,
        seconds=setup.options.limits.read_seconds,
        cache=setup.cache,
    )
    if extracted.not_found:
        return PageSummary(not_found=True)
    page = extracted.page
    if extracted.refresh_url:
        if len(page.text) <= _STUB_CHARACTERS:
            return PageSummary(refresh_url=extracted.refresh_url)
        page.links = [*page.links, Link(extracted.refresh_url)]
    if extracted.nofollow or "nofollow" in task.directives:
        page.alternates = []
        for link in page.links:
            link.nofollow = True
    tidy_links(page.links)
    if task.is_rendered:
        restore_routes(page, task.url)
    traits = Traits(
        reader=setup.options.reader,
        needs_javascript=extracted.needs_javascript,
        sign_in_form=extracted.sign_in_form,
        unread_scans=extracted.unread_scans,
    )
    summary = summarize(page, traits, setup.blacklists, setup.signed_in)
    if extracted.noindex or "noindex" in task.directives:
        summary.record = b""
    return summary


def warm_up() -> None:
    """Load what reads HTML, compiling its kernels if this is the first use."""
    extract("http://a.test/", b"<a href=a>a</a>", "text/html")


def serve(setup: ReaderSetup, crawl: Connection) -> None:
    limits = setup.options.limits
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (limits.read_memory_mib << 20,) * 2)
    decode = msgspec.msgpack.Decoder(ReadTask).decode
    crawl.send_bytes(b"")  # from here on, a crash is the fault of a file
    while message := crawl.recv_bytes():
        # With no handler the alarm ends the process, even in the middle of a library's C code.
        signal.setitimer(signal.ITIMER_REAL, limits.read_seconds)
        try:
            summary = read(decode(message), setup)
        except UnreadableError as error:
            summary = PageSummary(error=ascii(str(error)[:300])[1:-1])
        except Exception as error:
            summary = PageSummary(error=f"its reader failed with {type(error).__name__}")
        signal.setitimer(signal.ITIMER_REAL, 0)
        crawl.send_bytes(msgspec.msgpack.encode(summary))
