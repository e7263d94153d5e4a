"""Endless sites. A trap is known by URLs that repeat themselves, or by pages that say nothing new.

Only settled turns count, so the same links are refused on every run.
"""

import re
from collections import Counter

import msgspec

from index_builder.collection.journal import Traits
from index_builder.urls import folder_of, path_of, site_of
from scrapy_project.options import Limits

_DATED = re.compile(
    r"(?<!\d)[12]\d{3}(?:[-/_][01]?\d(?!\d)|[01]\d[0-3]\d(?!\d)|-?W\d)|[?&_-](?:date|day|week|month|year)=|[ck]alend",
    re.IGNORECASE,
)
# Percent signs, ampersands, quotes or accented letters that a site has escaped over and over.
_ESCAPED_AGAIN = re.compile(r"%2525|(?:amp(?:;|%(?:25)?3B)){2}|(?:%5C|\\){7}|%C3%83%C2%83", re.IGNORECASE)
_MOST_REPEATS = 4  # of one word among a URL's folders and parameters
_MOST_SHORT_REPEATS = 12  # /0/0/0/1/ is how real sites spread out their files
_MOST_COPIES = 100


class LinkPath(msgspec.Struct, frozen=True, gc=False):
    """The page that a URL was found on, and what the path from the seed to that page was like."""

    parent: str = ""
    depth: int = 0  # of the URL
    content: int = 0
    copies: int = 0  # pages in a row that were exactly the page before
    barren: int = 0  # pages in a row that differed from an earlier one in their numbers at most
    twin: bool = False  # the same path has given this very page under another query
    commonplace: bool = False  # this very page has been seen at a great many URLs


class Traps:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._wordings: set[int] = set()
        self._copies: Counter[int] = Counter()
        self._at_path: set[int] = set()
        self._barren_dates: Counter[str] = Counter()  # in a row, by site

    def extend(self, link_path: LinkPath, url: str, traits: Traits | None) -> LinkPath:
        """Take note of a settled page, and give the path to its links."""
        if traits is None:
            return LinkPath(url, link_path.depth + 1)
        barren = traits.wording in self._wordings
        self._wordings.add(traits.wording)
        if _DATED.search(url):
            site = site_of(url)
            self._barren_dates[site] = self._barren_dates[site] + 1 if barren else 0
        twin = False
        if "?" in url:
            key = hash((url.partition("?")[0], traits.content))
            twin = key in self._at_path
            self._at_path.add(key)
        if barren:
            self._copies[traits.content] += 1
        return LinkPath(
            url,
            link_path.depth + 1,
            traits.content,
            link_path.copies + 1 if traits.content == link_path.content else 0,
            link_path.barren + 1 if barren else 0,
            twin,
            barren and self._copies[traits.content] > _MOST_COPIES,
        )

    def kind(self, url: str, link_path: LinkPath) -> str | None:
        """The kind of trap that this link leads into, if any."""
        if _repeats_itself(url):
            return "its address keeps repeating itself"
        if "?" in url and _ESCAPED_AGAIN.search(url):
            return "its query is escaped again on every page"
        if not link_path.barren:
            return None
        if link_path.commonplace or (link_path.copies >= 2 and _is_deeper(url, link_path.parent)):
            return "every address there gives the same page"
        if link_path.twin and "?" in url:
            return "the same pages keep coming back under new parameters"
        if self._barren_dates[site_of(url)] >= self._limits.calendar_pages and _DATED.search(url):
            return "a calendar whose pages differ only in their dates"
        if link_path.barren >= self._limits.numbered_pages:
            return "an endless series of pages that differ only in their numbers"
        return None


def _repeats_itself(url: str) -> bool:
    parts = url.replace("&", "/").split("/")
    if len(parts) - len(set(parts)) < _MOST_REPEATS:
        return False
    return any(
        n > (_MOST_REPEATS if len(part) > 2 else _MOST_SHORT_REPEATS) for part, n in Counter(parts).items()
    )


def _is_deeper(url: str, page: str) -> bool:
    return folder_of(url) != folder_of(page) and path_of(url).startswith(folder_of(page))
