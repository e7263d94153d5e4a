"""The routes that people see. They are plain functions, so Starlette runs them in threads."""

from functools import partial
from typing import Annotated

import msgspec
from ada_url import URL
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.engine import SearchEngine
from frontend.web.listing import list_filters, list_results
from frontend.web.parameters import Search, read_parameters
from frontend.web.reader import lay_out
from frontend.web.rendering import render
from frontend.web.service import Service
from index_builder.rules.words import MASK


class Browse(Search, gc=False):
    url: Annotated[str, msgspec.Meta(max_length=8192, description="an address of up to 8,192 characters")] = (
        ""
    )
    part: Annotated[int, msgspec.Meta(ge=0, description="a part number, from 1")] = 0


def search(service: Service, request: Request) -> Response:
    engine, asked = service.engine(), read_parameters(request, Search)
    if not asked.q.strip():
        return render(service, request, "home.html", asked=asked, overview=engine.overview())
    return render(
        service,
        request,
        "results.html",
        asked=asked,
        listing=list_results(engine, asked),
        filters=list_filters(engine, asked),
        display_url=engine.display_url,
    )


def browse(service: Service, request: Request) -> Response:
    engine, asked = service.engine(), read_parameters(request, Browse)
    asked.type = "web"
    pane = _reading_pane(engine, asked)
    if pane["state"] == "blocked":
        asked.url = ""  # or the page's links and forms would repeat it
    listing = list_results(engine, asked) if asked.q.strip() else None
    top_pages = [] if listing else engine.overview().top_pages
    return render(
        service, request, "browse.html", asked=asked, listing=listing, top_pages=top_pages, pane=pane
    )


def _reading_pane(engine: SearchEngine, asked: Browse) -> dict[str, object]:
    """Only ever the stored copy: the server fetches nothing for a visitor."""
    typed = asked.url.strip()
    if not typed:
        return {"state": "empty", "shown_url": ""}
    address, _, fragment = typed.partition("#")
    spellings = _spellings(address)
    if any(engine.blacklists.urls.match(url) for url in spellings or [address]):
        return {"state": "blocked", "shown_url": ""}
    page = next(filter(None, map(engine.page, [address, *spellings])), None)
    url = page.url if page else spellings[0] if spellings else address
    readable = engine.display_url(url)
    shown = {
        "url": url,
        "shown_url": readable if MASK in readable else url,
    }  # exact, so that Fetch finds it again
    if page is None:
        return {"state": "missing" if spellings else "invalid", **shown}
    reading = lay_out(page, fragment, asked.part or None, partial(engine.highlights, asked.q))
    return {"state": "stored", "page": page, "reading": reading, **shown}


def _spellings(address: str) -> list[str]:
    """The URLs that a typed address may mean. Like a browser, the box does not insist on a scheme."""
    try:
        urls = [
            URL(text)
            for text in ([address] if "://" in address else [f"https://{address}", f"http://{address}"])
        ]
    except ValueError:
        return []
    return [url.href for url in urls if url.protocol in ("http:", "https:")]


def about(service: Service, request: Request) -> Response:
    return render(service, request, "about.html", overview=service.engine().overview())


def opensearch(service: Service, request: Request) -> Response:
    return render(service, request, "opensearch.xml", address=service.address(request))
