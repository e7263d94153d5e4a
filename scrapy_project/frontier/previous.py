"""The published crawl, as a refresh needs it: what to ask servers, and the last good copy of each page."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Traits, Visit, checksum, decode_visit
from index_builder.records import Link, decode_page, url_of_record
from index_builder.rules import Blacklists
from scrapy_project.frontier.jobs import PageSummary
from scrapy_project.frontier.page_summary import sort_links, summarize
from scrapy_project.items import lines_of, placed_records

_RECENT_PAGES = 256  # each is read to request it, and again at its turn


class _Links(msgspec.Struct):
    links: list[Link] = []
    alternates: list[Link] = []


class _Copy(NamedTuple):
    visit: Visit | None
    record: bytes = b""
    is_intact: bool = False  # the record is still as the crawl wrote it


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

    def overwrite(self, key: str, where: int) -> None:
        self._places[hash(key)] = where

    def get(self, key: str) -> bytes:
        offset, size = divmod(self._places.get(hash(key), 0), 1 << 32)
        return os.pread(self._file.fileno(), size, offset) if size else b""


class PreviousCrawl:
    """Damaged lines are passed over: those pages are simply fetched whole."""

    def __init__(
        self, generation: Path, blacklists: Callable[[], Blacklists], signed_in: bool, reader: str | None
    ) -> None:
        """Only records of this `reader` are asked for conditionally."""
        self.generation = generation
        self._blacklists = blacklists
        self._signed_in = signed_in
        self._reader = reader
        self._visits, self._records = LineIndex(generation / JOURNAL), LineIndex(generation / RECORDS)
        self._copy = lru_cache(maxsize=_RECENT_PAGES)(self._read_copy)
        self.pages = 0
        for line, where in self._visits.scan():
            if visit := decode_visit(line):
                self._visits.add(visit.url, where)
                if visit.outcome is Outcome.STORED:  # after a splice, it may follow the page's duplicates
                    self._visits.overwrite(visit.page_url, where)
                    self.pages += 1
        for line, where in self._records.scan():
            self._records.add(url_of_record(line), where)

    def close(self) -> None:
        self._visits.close()
        self._records.close()

    def visits(self) -> Iterator[Visit]:
        return filter(None, (decode_visit(line) for line, _ in self._visits.scan()))

    def visit(self, url: str) -> Visit | None:
        return decode_visit(self._visits.get(url))

    def record(self, url: str) -> bytes:
        """That of the page which this URL gave, if it gave one."""
        return self._copy(url).record

    def _read_copy(self, url: str) -> _Copy:
        visit = self.visit(url)
        if visit and visit.outcome is Outcome.DUPLICATE:
            visit = self.visit(visit.page_url)
        if not visit or visit.outcome is not Outcome.STORED:
            return _Copy(visit)
        record = b"".join(map(self._records.get, visit.record_urls or [visit.page_url]))
        return _Copy(visit, record, checksum(record) == visit.checksum)

    def validators(self, url: str) -> tuple[str, str]:
        """The ETag and Last-Modified to ask with."""
        copy = self._copy(url)
        if copy.visit and copy.visit.page_url == url and self._is_reusable(copy):
            return copy.visit.etag, copy.visit.last_modified
        return "", ""

    def _is_reusable(self, copy: _Copy) -> bool:
        """Not if it would now be read differently, or was masked by a rule that may have been lifted since."""
        if not (
            copy.is_intact and copy.visit and (traits := copy.visit.traits) and traits.reader == self._reader
        ):
            return False
        if traits.needs_javascript or (traits.unread_scans and shutil.which("tesseract")):
            return False
        return not traits.masked or traits.rules == self._blacklists().version

    def reuse(self, visit: Visit, target: str) -> tuple[str, PageSummary | None]:
        """Stand in for a page that is unchanged or has failed for now. Gives its URL and its summary."""
        copy = self._copy(target)
        if not (copy.visit and copy.visit.traits) and target != visit.url:
            copy = self._copy(visit.url)
        if not ((old := copy.visit) and old.traits):
            return target, None
        visit.requests, visit.temporary = dict(old.requests), old.temporary and old.url == visit.url
        if old.outcome is not Outcome.STORED:  # it is not indexed, but its links count
            return target, PageSummary(links=old.links, traits=old.traits)
        page = self._summary(copy, old.traits)
        if not page.record:
            if visit.status == 304:  # it was blacklisted while the request was under way
                visit.outcome, visit.detail = Outcome.BLOCKED, page.error
            return target, None
        if visit.status == 304:
            visit.status = old.status
        else:
            visit.outcome, visit.change, visit.time = Outcome.STORED, "kept", old.time
        if self._is_reusable(copy):
            visit.etag, visit.last_modified = old.etag, old.last_modified
        page.links, visit.record_urls = old.links or page.links, old.record_urls
        page.record = placed_records(page.record, visit.depth, visit.position)
        return old.page_url, page

    def _summary(self, copy: _Copy, traits: Traits) -> PageSummary:
        """Under today's blacklists."""
        blacklists, lines = self._blacklists(), lines_of(copy.record)
        if copy.is_intact and traits.rules == blacklists.version:
            stored = msgspec.json.decode(lines[0], type=_Links)
            links = stored.links + stored.alternates
            return PageSummary(copy.record, *sort_links(links, self._signed_in), traits)
        try:
            page, *others = (
                summarize(decode_page(line), traits, blacklists, self._signed_in) for line in lines
            )
        except ValueError:
            return PageSummary()
        page.record = b"\n".join(filter(None, (each.record for each in (page, *others))))
        return page

    def change(self, visit: Visit, record: bytes) -> str:
        old, old_record, _ = self._copy(visit.page_url)
        if not (old and old_record and old.page_url == visit.page_url):
            return "added"
        with suppress(ValueError):
            if old_record == record or placed_records(old_record, 0, 0) == placed_records(record, 0, 0):
                return "unchanged"
        return "changed"
