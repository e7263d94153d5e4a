"""The URLs that a site lists in its sitemaps, in file order."""

import gzip
import re
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO

from scrapy.http import Response

from index_builder.collection.journal import Outcome
from index_builder.dates import iso_date
from index_builder.urls import origin_of, resolve, site_of, tidy
from scrapy_project.download.errors import FetchError
from scrapy_project.download.responses import is_server_fault
from scrapy_project.download.robots import RobotsFiles
from scrapy_project.frontier.jobs import ROOT_SITEMAP, FetchResult

_FILE_BYTES = 50 << 20  # the protocol's own limit
_ONE_FULL_FILE = 50_000
_MOST_FILES = 2000
_MOST_URLS = 5_000_000
_DEEPEST_INDEX = 3
_FEWEST_OF_A_BUILD = 5
_DATES = ("{*}news/{*}publication_date", "{*}lastmod", "{*}pubDate", "{*}published", "{*}updated")
_ROOT = re.compile(
    rb"\s*(?:(?:<!--(?s:.*?)-->|<[?!][^>]*>)\s*)*+<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)\b"
)
_FEEDS = ("rss", "feed", "RDF")
_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\w+);)")
_URL_LIST = re.compile(rb"(?:https?://\S+\s*)++", re.IGNORECASE)


class SitemapWalk:
    """Only files on the seed's own host or below it are read."""

    def __init__(self, download: Callable[..., Awaitable[Response]], seed: str, budget: int) -> None:
        # A trial of a few pages must not first read all the sitemaps of a huge site.
        self._most_urls = max(_ONE_FULL_FILE, 100 * budget) if budget else _MOST_URLS
        self._urls: dict[str, str] = {}  # each with its date, or ""
        self.failed = False  # for a reason that may pass
        self.has_sitemap = False  # a feed is none: it lists only the latest pages
        self._download = download
        self._site = "." + site_of(seed)
        self._files: set[str] = set()

    def report_to(self, result: FetchResult) -> FetchResult:
        result.sitemap_urls, result.sitemap_dates = list(self._urls), self._dates()
        result.sitemaps_failed = self.failed
        return result

    def _dates(self) -> dict[str, str]:
        """A day that most pages share is when the site was built, or today."""
        days = Counter(date[:10] for date in self._urls.values() if date)
        today = datetime.now(UTC).date().isoformat()
        shared = [
            day
            for day, count in days.most_common(1)
            if 2 * count > days.total() and count >= (2 if day == today else _FEWEST_OF_A_BUILD)
        ]
        return {url: date for url, date in self._urls.items() if date and date[:10] not in shared}

    async def fetch(self, url: str, level: int = 0) -> None:
        full = len(self._files) >= _MOST_FILES or len(self._urls) >= self._most_urls
        if full or url in self._files or not f".{site_of(url)}".endswith(self._site):
            return
        self._files.add(url)
        try:
            response = await self._download(url, _FILE_BYTES)
        except FetchError as error:
            self.failed |= error.transient
        else:
            self.failed |= is_server_fault(response.status)
            url, body = response.url, response.body
            del response  # Scrapy holds downloads back while responses are alive
            await self.read(url, body, level)

    async def read(self, url: str, body: bytes, level: int = 0) -> None:
        try:
            kind, locations = parse_sitemap(body)
        except (OSError, EOFError, zlib.error):
            self.failed = True
            return
        self.has_sitemap |= bool(locations) and kind not in _FEEDS
        for location, date in locations:
            if not (found := resolve(url, location)):
                continue
            if kind != "sitemapindex":
                self._urls[tidy(found)] = date and iso_date(date)
            elif level < _DEEPEST_INDEX:
                await self.fetch(tidy(found), level + 1)


async def add_sitemaps(
    result: FetchResult, robots: RobotsFiles, download: Callable[..., Awaitable[Response]], budget: int
) -> None:
    """To a seed's result: those that robots.txt names, with the site's first seed, and else the usual ones."""
    if result.outcome is Outcome.SITEMAP:
        return
    seed, usual = result.job.target, result.job.sitemaps
    try:
        named = (await robots.of(seed)).sitemaps
    except FetchError:
        result.sitemaps_failed = True
        return
    walk = SitemapWalk(download, seed, budget)
    for name in named if ROOT_SITEMAP in usual else ():
        if url := resolve(origin_of(seed), name):
            await walk.fetch(tidy(url))
    for name in usual if not (walk.has_sitemap or (named and ROOT_SITEMAP not in usual)) else ():
        await walk.fetch(origin_of(seed) + name)
    walk.report_to(result)


def is_sitemap(body: bytes) -> bool:
    with suppress(OSError, EOFError, zlib.error):
        start = _unpacked(body, 4096)
        return bool(_ROOT.match(start) or _URL_LIST.fullmatch(start.rpartition(b"\n")[0] or start))
    return False


def parse_sitemap(body: bytes) -> tuple[str, list[tuple[str, str]]]:
    """The kind of file, judged by its content since servers give it any type, and its locations and dates."""
    from lxml import etree  # type: ignore[import-untyped]

    body = _unpacked(body, _FILE_BYTES)
    if not (root := _ROOT.match(body)):
        lines = body.decode(errors="replace").split() if _URL_LIST.match(body[:100]) else []
        return "text", [(line, "") for line in lines if line.lower().startswith("http")]
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    locations = []
    entries = etree.iterparse(
        BytesIO(body),
        tag=("{*}url", "{*}sitemap", "{*}item", "{*}entry"),
        recover=True,
        encoding="utf-8",
        resolve_entities=False,
    )
    with suppress(etree.XMLSyntaxError):
        for _, entry in entries:
            links = (
                link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"
            )
            location = entry.findtext("{*}loc") or next(
                (link.get("href") or link.text or "" for link in links), ""
            )
            locations.append((location, next(filter(None, map(entry.findtext, _DATES)), "")))
            entry.clear()
    return root[1].decode(), [(location, date) for location, date in locations if location.strip()]


def _unpacked(body: bytes, size: int) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        body = gzip.GzipFile(fileobj=BytesIO(body)).read(size)
    if body.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        body = body[:size].decode("utf-16", "ignore").encode()
    return body[:size].removeprefix(BOM_UTF8).lstrip()
