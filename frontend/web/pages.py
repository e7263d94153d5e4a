"""The routes that people see."""

from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from frontend.i18n import choose_language
from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.web.deep_links import picture_url
from frontend.web.filters import list_menus
from frontend.web.listing import PageSearch, list_results
from frontend.web.markup import is_web_url
from frontend.web.parameters import read_parameters
from frontend.web.rendering import render, visitors_languages
from frontend.web.service import Service
from index_builder.collection.journal import Outcome, read_visits


class Picture(msgspec.Struct):
    url: str = ""  # of its page
    image: str = ""


async def search(service: Service, request: Request) -> Response:
    asked = read_parameters(request, PageSearch)
    languages = visitors_languages(service, request, asked)

    def page(engine: SearchEngine, deadline: Deadline) -> Response:
        if not asked.q.strip():
            return render(service, request, "home.html", asked=asked, overview=engine.overview())
        listing = list_results(engine, asked, languages, deadline)
        response = render(
            service,
            request,
            "results.html",
            asked=asked,
            listing=listing,
            menus=list_menus(engine, asked, listing.found, choose_language(languages), deadline),
            display_url=engine.display_url,
        )
        service.count_search(request, asked, listing.found)
        return response

    return await service.search(request, page, inline=bool(asked.q.strip()))


async def picture(service: Service, request: Request) -> Response:
    """Leads to a picture's place in its page. Only the page's record has that, so it is read on a click."""
    asked = read_parameters(request, Picture)
    page = await service.read(request, lambda engine, _: engine.page(asked.url))
    if not (page and is_web_url(page.url)):
        raise HTTPException(404)
    return RedirectResponse(picture_url(page, asked.image))


async def about(service: Service, request: Request) -> Response:
    asked = PageSearch(lang=read_parameters(request, PageSearch).lang)
    overview, fetched = await service.read(
        request, lambda engine, _: (engine.overview(), _days_fetched(engine.generation))
    )
    return render(
        service,
        request,
        "about.html",
        asked=asked,
        overview=overview,
        fetched=fetched,
        built=_day(overview.built_at),
    )


async def opensearch(service: Service, request: Request) -> Response:
    return render(service, request, "opensearch.xml", address=service.address(request))


@lru_cache(maxsize=1)
def _days_fetched(generation: Path) -> tuple[str, str] | None:
    """The first and the last. None if the records did not come from a crawl."""
    times = [
        visit.time for visit in read_visits(generation) if visit.outcome is Outcome.STORED and visit.time
    ]
    return (_day(min(times)), _day(max(times))) if times else None


def _day(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).date().isoformat()
