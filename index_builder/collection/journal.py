"""The journal: one JSON line for each turn of a crawl, in order.

It is only appended to. Resuming, refreshing, `export visits`, `why` and `status` all read it.
"""

from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from pathlib import Path

import msgspec
from xxhash import xxh3_64_intdigest

from index_builder.errors import OrbwebError

JOURNAL = "journal"
RECORDS = "pages.jsonl"


class Outcome(StrEnum):
    """How a turn ended. `Visit.detail` says more."""

    STORED = "stored"
    DUPLICATE = "duplicate"  # an earlier turn stored `final_url`
    NOINDEX = "noindex"
    SITEMAP = "sitemap"  # the seed is a sitemap, not a page
    BLOCKED = "blocked"  # a seed or a redirect's target is blacklisted
    ROBOTS = "robots"
    OUT_OF_SCOPE = "out_of_scope"  # it redirects to `final_url`, which was not requested
    PRIVATE_ADDRESS = "private_address"
    UNSUPPORTED = "unsupported"  # not a type of file that can be read
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"  # the file is broken, or its reader hung or crashed
    NOT_FOUND = "not_found"  # it answers 200 with a page that says there is no such page
    ACTION = "action"  # requesting it, or where it redirects to, could change the site
    DROPPED = "dropped"  # by a Scrapy component of the user's own
    FAILED = "failed"  # an error status, or no answer (status 0)


class Reason(StrEnum):
    """Why a link never had a turn."""

    BLOCKED = "blocked"
    OUT_OF_SCOPE = "out_of_scope"
    TOO_DEEP = "too_deep"
    POOL_FULL = "pool_full"
    PAST_Y = "past_y"  # it was still in the pool at the end; found by `trace`, never written
    NOFOLLOW = "nofollow"
    FILE_TYPE = "file_type"
    TOO_LONG = "too_long"
    TRAP = "trap"
    SIGN_OUT = "sign_out"
    ACTION = "action"


OUTCOME_PHRASES = {
    Outcome.STORED: "stored",
    Outcome.DUPLICATE: "led to a page that was already stored",
    Outcome.NOINDEX: "asked not to be indexed",
    Outcome.SITEMAP: "read as a sitemap",
    Outcome.BLOCKED: "blocked by the blacklist",
    Outcome.ROBOTS: "refused by robots.txt",
    Outcome.OUT_OF_SCOPE: "redirected out of scope",
    Outcome.PRIVATE_ADDRESS: "at a private address",
    Outcome.UNSUPPORTED: "of a type that cannot be read",
    Outcome.TOO_LARGE: "too large",
    Outcome.UNREADABLE: "could not be read",
    Outcome.NOT_FOUND: "answered with a page that says it was not found",
    Outcome.ACTION: "not followed, as that could change the site",
    Outcome.DROPPED: "dropped by a pipeline, a middleware or the spider",
    Outcome.FAILED: "failed",
}
REASON_PHRASES = {
    Reason.BLOCKED: "blocked by the blacklist",
    Reason.OUT_OF_SCOPE: "out of scope",
    Reason.TOO_DEEP: "too deep",
    Reason.POOL_FULL: "dropped by a full pool",
    Reason.PAST_Y: "still in the pool when the crawl stopped",
    Reason.NOFOLLOW: "marked nofollow",
    Reason.FILE_TYPE: "to a type of file that cannot be read",
    Reason.TOO_LONG: "too long",
    Reason.TRAP: "into a crawler trap",
    Reason.SIGN_OUT: "for signing out",
    Reason.ACTION: "for changing the site",
}


class LeftOut(msgspec.Struct, array_like=True, frozen=True, gc=False):
    url: str
    reason: Reason
    detail: str = ""  # the rule, as "file:line: text", the kind of trap, or why it would act


class Traits(msgspec.Struct, omit_defaults=True, frozen=True, gc=False):
    """What a crawl must know of a page without reading its record."""

    content: int = 0  # a hash of the title and text
    wording: int = 0  # the same without digits and spaces, which is all that a calendar's pages differ in
    rules: str = ""  # the version of the blacklists that filtered it
    reader: str = ""  # the version of the code and the settings that extracted it
    masked: bool = False
    needs_javascript: bool = False
    sign_in_form: bool = False
    unread_scans: int = 0  # its pages that are only pictures, and were not read


class Visit(msgspec.Struct, kw_only=True, omit_defaults=True, gc=False):
    position: int
    url: str
    outcome: Outcome
    parent: str = ""  # the page that linked to it; empty for a seed
    on_request: bool = False  # it was fetched by itself, after the crawl of its site
    depth: int = 0
    pool_size: int = 0  # once this turn's links were taken
    admitted: int = 0
    dropped: int = 0  # links of this page that found the pool full
    status: int = 0
    final_url: str = ""  # where its redirects led, if elsewhere
    temporary: bool = False  # one of those redirects was temporary
    detail: str = ""  # the error, the blacklist rule or the robots.txt rule
    time: int = 0  # when the page was last fetched, in seconds since 1970
    change: str = ""  # in a refresh: "added", "changed", "unchanged", or "kept" through a transient failure
    queued: list[str] = []  # the links that entered the pool or, depth first, moved to its front
    left_out: list[LeftOut] = []  # each URL once for each reason, at the first page where it applied
    links: list[str] = []  # only where no record is sure to hold them
    sitemap_urls: list[str] = []
    sitemap_dates: dict[str, str] = {}
    etag: str = ""
    last_modified: str = ""
    traits: Traits | None = None
    requests: dict[str, bytes] = {}  # by URL: those that a spider's own callback made, serialized
    record_urls: list[str] = []  # only if it gave other records than one for `page_url`
    checksum: int = 0  # of its lines among the records

    @property
    def page_url(self) -> str:
        return self.final_url or self.url


class Trace(msgspec.Struct):
    """What became of a URL: it had a `visit`, or was `left_out` at the page `parent`."""

    visit: Visit | None = None
    left_out: LeftOut | None = None
    parent: str = ""


checksum = xxh3_64_intdigest
_decode = msgspec.json.Decoder(Visit).decode
_SEAL = b',"seal":"%016x"}\n'  # each line ends with the checksum of the rest


def encode_visit(visit: Visit) -> bytes:
    body = msgspec.json.encode(visit)[:-1]
    return body + _SEAL % checksum(body)


def decode_visit(line: bytes) -> Visit | None:
    """None if the line has been cut or altered."""
    return _decode(line) if line.endswith(_SEAL % checksum(line[: -len(_SEAL % 0)])) else None


def read_visits(generation: Path, containing: bytes = b"") -> Iterator[Visit]:
    """The visits in order; none if the records did not come from a crawl. `containing` skips lines unread."""
    path = generation / JOURNAL
    with suppress(FileNotFoundError), path.open("rb", buffering=1 << 20) as lines:
        for visit in (decode_visit(line) for line in lines if containing in line):
            if visit is None:
                raise OrbwebError(f"{path} is damaged. Crawl again, or run `orbweb rollback`.")
            yield visit


def aliases(generation: Path, lasting: bool = False) -> dict[str, str]:
    """For each URL that redirects to a stored page, that page's URL. `lasting` leaves out temporary redirects."""
    return {
        visit.url: visit.final_url
        for visit in read_visits(generation, b'"final_url"')
        if visit.outcome in (Outcome.STORED, Outcome.DUPLICATE) and not (lasting and visit.temporary)
    }


def trace(generation: Path, url: str) -> Trace | None:
    """What the crawl did with exactly this URL, or None if nothing linked to it."""
    found = None
    for visit in read_visits(generation, msgspec.json.encode(url)):
        if url in (visit.url, visit.final_url):
            return Trace(visit=visit, parent=visit.parent)
        if url in visit.queued:
            found = Trace(left_out=LeftOut(url, Reason.PAST_Y), parent=visit.page_url)
        elif found is None:
            links = (
                Trace(left_out=link, parent=visit.page_url) for link in visit.left_out if link.url == url
            )
            found = next(links, None)
    return found


def whole_turns(draft: Path) -> Iterator[tuple[Visit, bytes, bytes]]:
    """The turns that an unfinished crawl wrote whole: each visit, its line, and its records' lines if any.

    A crash can cut either file anywhere, so the turns end where the two first disagree.
    """
    with (
        suppress(FileNotFoundError),
        (draft / JOURNAL).open("rb", buffering=1 << 20) as journal,
        (draft / RECORDS).open("rb", buffering=1 << 20) as records,
    ):
        for position, line in enumerate(journal, 1):
            visit = decode_visit(line)
            if visit is None or visit.position != position:
                return
            count = (len(visit.record_urls) or 1) if visit.outcome is Outcome.STORED else 0
            record = b"".join(islice(records, count))
            if visit.outcome is Outcome.STORED and checksum(record) != visit.checksum:
                return
            yield visit, line, record
