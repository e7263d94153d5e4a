"""Takes session ids and tracking parameters off a page's links, and gives a rendered page's their routes."""

import re
from collections import defaultdict
from urllib.parse import unquote

from index_builder.records import Link, Page
from index_builder.urls import path_of, tidy

ROUTE_PARAMETER = "_escaped_fragment_"

_ESCAPED_ROUTE = re.compile(rf"[?&]{ROUTE_PARAMETER}=(.*)")
_PERHAPS_SESSION = re.compile(
    r"(?<=[?&])(?:s|sid|sess|sess_?id|session|session_?id)=[\w-]{6,}", re.IGNORECASE
)


def tidy_links(links: list[Link]) -> None:
    """Tidy a page's links in place.

    A name such as `sid` may as well select a story, so it counts as a session id only where the page
    hands one value to several paths.
    """
    cluttered = [link for link in links if "?" in (url := link.url) or ";" in url or "(" in url or "@" in url]
    if not cluttered:
        return
    paths = defaultdict(set)
    for link in cluttered:
        for pair in _PERHAPS_SESSION.findall(link.url):
            paths[pair].add(path_of(link.url))
    sessions = frozenset(pair for pair, seen in paths.items() if len(seen) > 1 and _is_token(pair))
    for link in cluttered:
        link.url = tidy(link.url, sessions)


def _is_token(pair: str) -> bool:
    value = pair.partition("=")[2]
    return len(value) >= 16 or not (value.isalpha() or value.isdigit())


def restore_routes(page: Page, url: str) -> None:
    """For a rendered page, which was read under its URL without the route."""
    for link in page.links:
        link.url = _ESCAPED_ROUTE.sub(lambda found: f"#{unquote(found[1])}", link.url)
    # The canonical address is the whole application's, and links to its first page were dropped.
    if "#" in url:
        page.canonical, page.links = "", [*page.links, Link(page.url)]
    page.url, page.links = url, [link for link in page.links if link.url != url]
