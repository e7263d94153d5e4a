"""The published crawl, as a refresh needs it: what to ask servers, and the last good copy of each page."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import msgspec

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Traits, Visit, checksum, decode_visit
from index_builder.records import Link, decode_page
from index_builder.rules import Blacklists
from scrapy_project.frontier.jobs import ReadResult
from scrapy_project.workers.reading import describe, sort_links

_URL_START = len(b'{"url":')
_PLACE = b',"depth":'  # a record ends with its depth and its position
_LINKS, _IMAGES = b',"links":', b',"images":'  # neither can stand within a string, where quotes are escaped
_RECENT_PAGES = 160  # each is read to request it, and again at its turn
_decode_links = msgspec.json.Decoder(list[Link]).decode


def place(record: bytes, visit: Visit) -> bytes:
    """The record's line, with this turn's depth and position. The rest is not parsed again."""
    return _unplaced(record) + b'%s%d,"position":%d}\n' % (_PLACE, visit.depth, visit.position)


def _unplaced(record: bytes) -> bytes:
    return record[: record.rfind(_PLACE)]


class LineIndex:
    """A file's lines by key. Only hashes and offsets are held, so a million pages take little memory."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("rb", buffering=1 << 20)
        self._places: dict[int, int] = {}

    def close(self) -> None:
        self._file.close()
        self._places.clear()

    def scan(self) -> Iterator[tuple[bytes, int]]:
        offset = self._file.seek(0)
        for line in self._file:
            yield line, offset << 32 | len(line)
            offset += len(line)

    def add(self, key: str, where: int) -> None:
        self._places.setdefault(hash(key), where)

    def get(self, key: str) -> bytes:
        offset, size = divmod(self._places.get(hash(key), 0), 1 << 32)
        return os.pread(self._file.fileno(), size, offset) if size else b""


class PreviousCrawl:
    """Damaged lines are passed over: those pages are simply fetched whole."""

    def __init__(
        self, generation: Path, blacklists: Callable[[], Blacklists], signed_in: bool, conditional: bool
    ) -> None:
        self._blacklists = blacklists
        self._signed_in = signed_in
        self._conditional = conditional
        self._visits, self._records = LineIndex(generation / JOURNAL), LineIndex(generation / RECORDS)
        self._page = lru_cache(maxsize=_RECENT_PAGES)(self._read_page)
        self.pages = 0
        for visit, where in self._scan_visits():
            self.pages += visit.outcome is Outcome.STORED
            self._visits.add(visit.url, where)
            if visit.final_url and visit.outcome is Outcome.STORED:
                self._visits.add(visit.final_url, where)
        for line, where in self._records.scan():
            with suppress(msgspec.DecodeError, UnicodeError):
                self._records.add(msgspec.json.decode(line[_URL_START : line.find(b',"')], type=str), where)

    def close(self) -> None:
        self._visits.close()
        self._records.close()

    def _scan_visits(self) -> Iterator[tuple[Visit, int]]:
        for line, where in self._visits.scan():
            if visit := decode_visit(line):
                yield visit, where

    def stored_visits(self) -> Iterator[Visit]:
        return (visit for visit, _ in self._scan_visits() if visit.outcome is Outcome.STORED)

    def visit(self, url: str) -> Visit | None:
        return decode_visit(self._visits.get(url))

    def _read_page(self, url: str) -> tuple[Visit | None, bytes, bool]:
        """The visit, its record, and whether that is still as the crawl wrote it."""
        visit = self.visit(url)
        if visit and visit.outcome is Outcome.DUPLICATE:
            visit = self.visit(visit.page_url)
        if not visit or visit.outcome is not Outcome.STORED:
            return visit, b"", False
        record = self._records.get(visit.page_url)
        return visit, record, checksum(record) == visit.checksum

    def validators(self, url: str) -> tuple[str, str]:
        """The ETag and Last-Modified to ask with. None for a copy masked by a rule that may be lifted."""
        visit, _, intact = self._page(url)
        if not (self._conditional and visit and visit.traits and intact and visit.page_url == url):
            return "", ""
        if visit.traits.masked and visit.traits.rules != self._blacklists().version:
            return "", ""
        return visit.etag, visit.last_modified

    def reuse(self, visit: Visit, target: str) -> tuple[str, ReadResult | None]:
        """Stand in for a page that is unchanged or has failed for now. Gives its URL and its reading."""
        old, record, intact = self._page(target)
        if not (old and old.traits) and target != visit.url:
            old, record, intact = self._page(visit.url)
        if not (old and old.traits):
            return target, None
        if old.outcome is not Outcome.STORED:  # it asked not to be indexed, but its links count
            return target, ReadResult(links=old.links, traits=old.traits)
        reading = self._reading(record, old.traits, intact)
        if not reading.record:
            if visit.status == 304:  # it was blacklisted while the request was under way
                visit.outcome, visit.detail = Outcome.BLOCKED, reading.error
            return target, None
        if visit.status == 304:
            visit.status = old.status
        else:
            visit.outcome, visit.change, visit.time = Outcome.STORED, "kept", old.time
        if intact and not (old.traits.masked and old.traits.rules != self._blacklists().version):
            visit.etag, visit.last_modified = old.etag, old.last_modified
        return old.page_url, reading

    def _reading(self, record: bytes, traits: Traits, intact: bool) -> ReadResult:
        blacklists = self._blacklists()
        if intact and traits.rules == blacklists.version:
            end = record.rindex(_IMAGES)
            links = _decode_links(record[record.rindex(_LINKS, 0, end) + len(_LINKS) : end])
            return ReadResult(record, *sort_links(links, self._signed_in), traits)
        try:
            return describe(decode_page(record), traits, blacklists, self._signed_in)
        except (msgspec.DecodeError, UnicodeError):
            return ReadResult()

    def complete(self, visit: Visit, record: bytes, sitemaps_failed: bool) -> None:
        """Say how the page has changed, and let the last sitemap stand in for one that failed."""
        if record and not visit.change:
            old, old_record, _ = self._page(visit.page_url)
            if not (old and old_record and old.page_url == visit.page_url):
                visit.change = "added"
            else:
                is_same = old_record == record or _unplaced(old_record) == _unplaced(record)
                visit.change = "unchanged" if is_same else "changed"
        if sitemaps_failed and (old := self.visit(visit.url)):
            visit.sitemap_urls = list(dict.fromkeys(old.sitemap_urls + visit.sitemap_urls))
