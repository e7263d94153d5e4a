"""`/browse`: results beside a reading pane. It shows stored copies; the server never fetches for a visitor."""

import re
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

from ada_url import URL
from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.engine import SearchEngine
from frontend.web.listing import list_results
from frontend.web.parameters import Search, read_parameters
from frontend.web.reader import LONGEST_LABEL, LONGEST_URL, Layout, lay_out
from frontend.web.rendering import query_string, render
from frontend.web.service import Service
from index_builder.rules.words import MASK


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


def browse(service: Service, request: Request) -> Response:
    engine, asked = service.engine(), read_parameters(request, Browse)
    asked.type = "web"
    pane = _fill_pane(engine, asked)
    if pane.state == "blocked":
        asked.url = ""  # or the page's links and forms would repeat it
    listing = list_results(engine, asked) if asked.q.strip() else None
    hits = listing.hits if listing else engine.overview().top_pages
    return render(service, request, "browse.html", asked=asked, listing=listing, hits=hits, pane=pane)


def _fill_pane(engine: SearchEngine, asked: Browse) -> Pane:
    typed = asked.url.strip()
    if not typed:
        return Pane("empty")
    address, _, fragment = typed.partition("#")
    spellings = _spellings(address)
    if any(engine.blacklists.urls.match(url) for url in spellings or [address]):
        return Pane("blocked")
    page = next(filter(None, map(engine.page, [typed, address, *spellings])), None)
    url = page.url if page else spellings[0] if spellings else address
    readable = engine.display_url(url)
    shown_url = readable if MASK in readable else url  # exact where it can be, so that Fetch finds it again
    if page is None:
        return Pane("missing" if spellings else "invalid", url, shown_url)
    link_prefix = len(query_string(asked, url=""))
    layout = lay_out(page, fragment, asked.part, partial(engine.highlights, asked.q), link_prefix)
    return Pane("stored", url, shown_url, page.title[:LONGEST_LABEL], layout)


def _spellings(address: str) -> list[str]:
    """The URLs that a typed address may mean. Like a browser, the box does not insist on a scheme."""
    texts = [address] if re.match(r"[\w+.-]+://", address) else [f"https://{address}", f"http://{address}"]
    try:
        return [url.href for url in map(URL, texts) if url.protocol in ("http:", "https:")]
    except ValueError:
        return []
