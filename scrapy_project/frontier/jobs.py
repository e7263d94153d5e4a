"""What goes to a downloader and what comes back. Both can be written to disk or sent to another machine."""

from typing import Any

import msgspec

from index_builder.collection.journal import LeftOut, Outcome, Traits

ROOT_SITEMAP = "/sitemap.xml"


class Job(msgspec.Struct, gc=False):
    """One request of the turn of `url`. After a redirect, `target` differs."""

    url: str
    target: str
    redirects: int = 0
    cookies: tuple[tuple[str, str], ...] = ()  # the URL and Set-Cookie header of earlier hops
    is_temporary: bool = False  # one of those hops was a temporary redirect
    is_seed: bool = False
    sitemaps: tuple[str, ...] = ()  # for a seed: where to look for sitemaps, on the site where it ends
    etag: str = ""
    last_modified: str = ""
    request: bytes = b""  # the serialized request, if a callback made it


class PageSummary(msgspec.Struct, array_like=True, gc=False):
    """A response once it is extracted and filtered."""

    record: bytes = b""  # empty if the page is not to be stored
    links: list[str] = []  # those that may be followed, each once, in document order
    withheld: list[LeftOut] = []
    traits: Traits | None = None
    refresh_url: str = ""  # the page only sends its visitors there
    not_found: bool = False  # the page only says that there is no such page
    error: str = ""


class FetchResult(msgspec.Struct):
    """How a job ended. With a `location`, it redirects, and `outcome` applies if that is not followed."""

    job: Job
    outcome: Outcome
    status: int = 0
    detail: str = ""
    transient: bool = False  # the failure may pass, so a refresh keeps the last good copy
    location: str = ""
    cookies: tuple[tuple[str, str], ...] = ()
    retry: bytes = b""  # the serialized request to make for `location`
    etag: str = ""
    last_modified: str = ""
    time: int = 0
    size: int = 0  # of the response
    page: PageSummary | None = None
    items: list[Any] = []  # what the spider yielded
    requests: dict[str, bytes] = {}  # likewise, serialized, by URL
    sitemap_urls: list[str] = []
    sitemap_dates: dict[str, str] = {}
    sitemaps_failed: bool = False
