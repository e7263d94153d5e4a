"""`/browse`: results beside a reading pane. It shows stored copies; the server never fetches for a visitor."""

import re
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Literal

from msgspec import Meta
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response

from frontend.i18n import choose_language
from frontend.search.deadline import Deadline, TimeLimitError
from frontend.search.engine import SearchEngine
from frontend.search.results import Span
from frontend.web.absence import cause_of, find_trace
from frontend.web.filters import Menu, list_menus
from frontend.web.listing import Listing, PageSearch, list_results
from frontend.web.parameters import Address, read_parameters
from frontend.web.placement import LONGEST_LABEL
from frontend.web.reader import Layout, lay_out
from frontend.web.rendering import query_string, render, visitors_languages
from frontend.web.service import Service
from index_builder.records import Page
from index_builder.rules.words import MASK
from index_builder.typed_urls import guess_url, has_scheme, spellings

_SITES_TRIED = 20  # for a path that is typed without its site
# A browser would also take `hours` for a host, and `2024` for an IP address.
_EVIDENT_HOST = re.compile(r"(?:[^/?#]*(?:\.[^\W\d][\w-]*\.?|:\d+|\])|\d+(?:\.\d+){3}|localhost)(?:[/?#]|$)")
_ROUTE_SECTION = re.compile(r"(#[/!][^?#]*)[?#].*")  # as in `#/guide?id=setup`


class Browse(PageSearch, gc=False):
    url: Address = ""
    part: Annotated[int, Meta(ge=0, description="a part number, from 1")] = 0


@dataclass
class Pane:
    state: Literal["empty", "blocked", "invalid", "unknown", "missing", "stored"]
    url: str = ""
    shown_url: str = ""
    title: str = ""
    layout: Layout | None = None
    date: str = ""
    cause: str = ""  # why it is missing, as a message of the catalog
    status: int = 0


async def browse(service: Service, request: Request) -> Response:
    asked = read_parameters(request, Browse)
    asked.type, languages = "web", visitors_languages(service, request, asked)
    language = choose_language(languages)

    def list_hits(engine: SearchEngine, deadline: Deadline) -> tuple[Listing | None, list[Menu]]:
        if not asked.q.strip():
            return None, []
        listing = list_results(engine, asked, languages, deadline)
        return listing, list_menus(engine, replace(asked, url="", part=0), listing.found, language, deadline)

    def page(engine: SearchEngine, deadline: Deadline) -> Response:
        pane = _fill_pane(engine, asked, (listing and listing.found.corrected) or asked.q, deadline)
        if pane.state == "blocked":
            asked.url = ""  # or the page's links and forms would repeat it
        top_pages = [] if listing else engine.overview().top_pages
        return render(
            service,
            request,
            "browse.html",
            asked=asked,
            pane=pane,
            listing=listing,
            menus=menus,
            top_pages=top_pages,
        )

    listing, menus = await service.search(request, list_hits, inline=bool(asked.q.strip()))
    return await service.read(request, page)


def _fill_pane(engine: SearchEngine, asked: Browse, query: str, deadline: Deadline) -> Pane:
    typed = asked.url.strip()
    if not typed:
        return Pane("empty")
    page = _find_page(engine, typed, deadline)
    if isinstance(page, Pane):
        return page

    def find_marks(text: str) -> list[Span]:
        try:
            return engine.highlights(query, text, deadline=deadline)
        except TimeLimitError:  # loading a very large page may take all the time, and it can still be read
            return []

    link_prefix = len(query_string(asked, url=""))
    layout = lay_out(page, typed.partition("#")[2], asked.part, find_marks, link_prefix)
    title = page.title[:LONGEST_LABEL]
    return Pane("stored", page.url, _shown(engine, page.url), title, layout, page.date[:10])


def _find_page(engine: SearchEngine, typed: str, deadline: Deadline) -> Page | Pane:
    """The page under any spelling of its address, or else the pane that says why there is none."""
    address, candidates, is_blocked = typed.partition("#")[0], spellings(typed), engine.blacklists.urls.match
    url, route = guess_url(typed) or address, _ROUTE_SECTION.sub(r"\1", typed)
    if is_blocked(url):
        return Pane("blocked")
    if page := _first_stored(engine, [typed, *candidates, *spellings(route), address, url]):
        return page
    if any(map(is_blocked, candidates)):
        return Pane("blocked")
    if (candidates or "/" in typed) and not has_scheme(typed) and not _EVIDENT_HOST.match(typed):
        sites = islice(engine.overview().sites, _SITES_TRIED if "/" in typed else 0)
        urls = [url for site in sites for url in spellings(f"{site}/{typed.lstrip('/')}")]
        return _first_stored(engine, urls) or Pane("unknown", shown_url=_shown(engine, typed))
    if not candidates:
        return Pane("invalid", shown_url=_shown(engine, typed))
    found = find_trace(engine, candidates, deadline)
    visit = found.visit if found else None
    if visit and is_blocked(visit.page_url):
        return Pane("blocked")
    if visit and (page := engine.page(visit.page_url)):
        return page
    return Pane(
        "missing", url, _shown(engine, url), cause=cause_of(found), status=visit.status if visit else 0
    )


def _first_stored(engine: SearchEngine, urls: list[str]) -> Page | None:
    return next(filter(None, map(engine.page, urls)), None)


def _shown(engine: SearchEngine, url: str) -> str:
    """Exact where it can be, so that Fetch finds it again."""
    readable = engine.display_url(url)
    return readable if MASK in readable else url
