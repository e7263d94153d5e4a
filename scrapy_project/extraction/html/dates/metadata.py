"""The dates in a page's `<meta>` elements and JSON-LD."""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from index_builder.dates import iso_date
from index_builder.records import Page
from scrapy_project.extraction.html.dates.written import find_date


class Kind(Enum):
    PUBLISHED = auto()
    UNLABELLED = auto()
    MODIFIED = auto()
    CREATED = auto()


Dates = dict[Kind, str]

# The end of a name in Open Graph, Dublin Core, microdata, Highwire and the like, without its punctuation.
_META_NAMES = {
    Kind.PUBLISHED: r"(?:date|first|originally)?publish(?:ed)?(?:time|date|at)?|pub(?:lication)?date|(?:date)?issued",
    Kind.UNLABELLED: r"date",
    Kind.MODIFIED: r"(?:date|last)?(?:modified|updated?)(?:time|date|at)?|revised|lastmod",
    Kind.CREATED: r"(?:date)?created|creationdate",
}
_META_PREFIX = r"(?:og|article|ogarticle|dc|dcterms|citation|parsely|sailthru|cxenseparse|govuk)?"
_PROPERTIES = {
    "datePublished": Kind.PUBLISHED,
    "datePosted": Kind.PUBLISHED,
    "dateModified": Kind.MODIFIED,
    "dateCreated": Kind.CREATED,
}
_WORK = re.compile(r"Article|Posting|Report|Recipe|HowTo|Review\b|Question|Dataset|Episode|CreativeWork\b")
_PAGE = re.compile(r"(?<!Collection)(?<!SearchResults)Page\b")
_HOST = re.compile(r"^(?:https?:)?//[^/]*")


@lru_cache(maxsize=1024)
def kind_of_meta(name: str) -> Kind | None:
    letters = re.sub(r"[^a-z]", "", name.lower())
    kinds = (kind for kind, ends in _META_NAMES.items() if re.fullmatch(f"{_META_PREFIX}(?:{ends})", letters))
    return next(kinds, None)


def read_date(value: str, language: str) -> str:
    """A date that was meant for programs, though some are written as for people."""
    return iso_date(value) or (written.date if (written := find_date(value[:100], language)) else "")


def json_ld_dates(scripts: list[str], page: Page) -> Dates:
    """Those of the one work that the page holds, or else of the page. A listing describes works at other URLs."""
    nodes = [node for script in scripts for node in _top_nodes(_parse(script)) if node.keys() & _PROPERTIES]
    elsewhere = (
        {_place(link.url) for link in page.links} - {_place(page.url), _place(page.canonical)}
        if nodes
        else ()
    )
    nodes = [
        node for node in nodes if _place(str(node.get("url") or node.get("@id") or page.url)) not in elsewhere
    ]
    works = [node for node in nodes if _WORK.search(str(node.get("@type")))]
    if len({str(work.get("headline")) for work in works if "headline" in work}) > 1:
        works = [work for work in works if str(work.get("headline")) in page.title]
    dates: Dates = {}
    for node in works + [node for node in nodes if _PAGE.search(str(node.get("@type")))]:
        for name, kind in _PROPERTIES.items():
            if name in node and (date := read_date(str(node[name]), page.lang)):
                dates.setdefault(kind, date)
    return dates


def _place(url: str) -> str:
    """Without the host, which differs on a mirror or behind a proxy."""
    return _HOST.sub("", url).partition("#")[0].rstrip("/")


def _parse(script: str) -> object:
    try:
        return json.loads(script.strip().removesuffix(";"), strict=False)
    except (ValueError, RecursionError):
        return None


def _top_nodes(value: object) -> Iterator[dict[str, Any]]:
    """Not those nested in another, such as its comments, its pictures or a list's items."""
    pending = [value]
    for item in pending:
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict):
            pending += item.get("@graph"), item.get("mainEntity")
            yield item
