"""`/browse`: results beside a reading pane. It shows stored copies; the server never fetches for a visitor."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.deadline import Deadline, TimeLimitError
from frontend.search.engine import SearchEngine
from frontend.search.results import Span
from frontend.web.listing import list_results
from frontend.web.parameters import Search, read_parameters, visitors_languages
from frontend.web.reader import LONGEST_LABEL, LONGEST_URL, Layout, lay_out
from frontend.web.rendering import query_string, render
from frontend.web.service import Service
from index_builder.rules.words import MASK
from index_builder.typed_urls import guess_url, spellings


class Browse(Search, gc=False):
    url: Annotated[str, Meta(max_length=LONGEST_URL, description="an address of up to 8,192 characters")] = ""
    part: Annotated[int, Meta(ge=0, description="a part number, from 1")] = 0


@dataclass
class Pane:
    state: Literal["empty", "blocked", "invalid", "missing", "stored"]
    url: str = ""
    shown_url: str = ""
    title: str = ""
    layout: Layout | None = None
    date: str = ""


async def browse(service: Service, request: Request) -> Response:
    asked = read_parameters(request, Browse)
    asked.type = "web"

    def list_hits(engine: SearchEngine, deadline: Deadline) -> dict[str, object]:
        lang = visitors_languages(request, asked)
        listing = list_results(engine, asked, lang, deadline) if asked.q.strip() else None
        return {"listing": listing, "hits": listing.hits if listing else engine.overview().top_pages}

    def page(engine: SearchEngine, deadline: Deadline) -> Response:
        pane = _fill_pane(engine, asked, deadline)
        if pane.state == "blocked":
            asked.url = ""  # or the page's links and forms would repeat it
        return render(service, request, "browse.html", 200, asked=asked, pane=pane, **results)

    results = await service.search(request, list_hits, inline=bool(asked.q.strip()))
    return await service.read(request, page)


def _fill_pane(engine: SearchEngine, asked: Browse, deadline: Deadline) -> Pane:
    typed = asked.url.strip()
    if not typed:
        return Pane("empty")
    address, _, fragment = typed.partition("#")
    url, candidates = guess_url(typed), spellings(typed)
    is_blocked = engine.blacklists.urls.match
    if is_blocked(url or address):
        return Pane("blocked")
    page = next(filter(None, map(engine.page, [typed, address, url or address, *candidates])), None)
    if not page and any(map(is_blocked, candidates)):
        return Pane("blocked")
    url = page.url if page else url or address
    readable = engine.display_url(url)
    shown_url = readable if MASK in readable else url  # exact where it can be, so that Fetch finds it again
    if page is None:
        return Pane("missing" if candidates else "invalid", url, shown_url)

    def find_marks(text: str) -> list[Span]:
        try:
            return engine.highlights(asked.q, text, deadline=deadline)
        except TimeLimitError:  # loading a very large page may take all the time, and it can still be read
            return []

    link_prefix = len(query_string(asked, url=""))
    layout = lay_out(page, fragment, asked.part, find_marks, link_prefix)
    return Pane("stored", url, shown_url, page.title[:LONGEST_LABEL], layout, page.date[:10])
