"""A response's bytes in, its filtered record and its links out. `serve` is a reader process."""

import resource
import signal
from contextlib import suppress
from typing import BinaryIO

import msgspec
from xxhash import xxh3_64_intdigest

from index_builder.collection.journal import LeftOut, Reason, Traits
from index_builder.records import Link, Page, encode_page
from index_builder.rules import Blacklists
from scrapy_project.extraction import UnreadableError, extract
from scrapy_project.frontier.jobs import ReadResult
from scrapy_project.options import Limits
from scrapy_project.urls import signs_out, tidy_links
from scrapy_project.workers.frames import read_frame, write_frame

_STUB_CHARACTERS = 400  # with no more text than this, a page with a meta refresh is only a redirect


class ReadTask(msgspec.Struct, array_like=True, gc=False):
    url: str
    body: bytes
    content_type: str
    noindex: bool
    nofollow: bool
    signed_in: bool


def read(task: ReadTask, blacklists: Blacklists) -> ReadResult:
    extracted = extract(task.url, task.body, task.content_type)
    page = extracted.page
    if extracted.refresh_url:
        if len(page.text) <= _STUB_CHARACTERS:
            return ReadResult(refresh_url=extracted.refresh_url)
        page.links = [*page.links, Link(extracted.refresh_url)]
    if task.nofollow or extracted.nofollow:
        for link in page.links:
            link.nofollow = True
    tidy_links(page.links)
    traits = Traits(needs_javascript=extracted.needs_javascript, sign_in_form=extracted.sign_in_form)
    reading = describe(page, traits, blacklists, task.signed_in)
    if task.noindex or extracted.noindex:
        reading.record = b""
    return reading


def describe(page: Page, traits: Traits, blacklists: Blacklists, signed_in: bool) -> ReadResult:
    """Filter a page, and sum it up for the pool."""
    filtered = blacklists.filter_page(page)
    if filtered is None:
        return ReadResult(error="it was blacklisted when the crawl began")
    title = filtered.title.encode()
    content = title + b"\n" + filtered.text.encode()
    traits = msgspec.structs.replace(
        traits,
        content=xxh3_64_intdigest(content),
        wording=xxh3_64_intdigest(content.translate(None, b"0123456789 \n")),
        title=xxh3_64_intdigest(title),
        rules=blacklists.version,
        masked=filtered.masked,
    )
    return ReadResult(encode_page(filtered), *sort_links(page.links, signed_in), traits)


def sort_links(links: list[Link], signed_in: bool) -> tuple[list[str], list[LeftOut]]:
    """The distinct links that may be followed, and the others with their reasons."""
    followed = dict.fromkeys([link.url for link in links if not link.nofollow])
    withheld = {link.url: Reason.NOFOLLOW for link in links if link.nofollow and link.url not in followed}
    if signed_in:
        withheld |= {link.url: Reason.SIGN_OUT for link in links if signs_out(link.url, link.text)}
        followed = dict.fromkeys(url for url in followed if url not in withheld)
    return list(followed), [LeftOut(url, reason) for url, reason in withheld.items()]


def warm_up() -> None:
    """Load what reads HTML, compiling its kernels if this is the first use."""
    extract("http://a.test/", b"<a href=a>a</a>", "text/html")


def serve(blacklists: Blacklists, limits: Limits, tasks: BinaryIO, results: BinaryIO) -> None:
    with suppress(ValueError, OSError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_DATA, (limits.read_memory_mib << 20,) * 2)
    decode = msgspec.msgpack.Decoder(ReadTask).decode
    write_frame(results, b"")  # from here on, a crash is the fault of a file
    while message := read_frame(tasks):
        # With no handler the alarm ends the process, even in the middle of a library's C code.
        signal.setitimer(signal.ITIMER_REAL, limits.read_seconds)
        try:
            reading = read(decode(message), blacklists)
        except UnreadableError as error:
            reading = ReadResult(error=ascii(str(error)[:300])[1:-1])
        except Exception as error:
            reading = ReadResult(error=f"its reader failed with {type(error).__name__}")
        signal.setitimer(signal.ITIMER_REAL, 0)
        write_frame(results, msgspec.msgpack.encode(reading))
