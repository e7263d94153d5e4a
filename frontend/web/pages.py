"""The routes that people see."""

from starlette.requests import Request
from starlette.responses import Response

from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.web.listing import list_filters, list_results, recent_periods
from frontend.web.parameters import Search, read_parameters, visitors_languages
from frontend.web.rendering import render
from frontend.web.service import Service


async def search(service: Service, request: Request) -> Response:
    asked = read_parameters(request, Search)

    def page(engine: SearchEngine, deadline: Deadline) -> Response:
        if not asked.q.strip():
            return render(service, request, "home.html", asked=asked, overview=engine.overview())
        return render(
            service,
            request,
            "results.html",
            asked=asked,
            listing=list_results(engine, asked, visitors_languages(request, asked), deadline),
            filters=list_filters(engine, asked, deadline),
            periods=recent_periods() if engine.has_dates else [],
            display_url=engine.display_url,
        )

    return await service.search(request, page, inline=bool(asked.q.strip()))


async def about(service: Service, request: Request) -> Response:
    overview = await service.search(request, lambda engine, _: engine.overview())
    return render(service, request, "about.html", overview=overview)


async def opensearch(service: Service, request: Request) -> Response:
    return render(service, request, "opensearch.xml", address=service.address(request))
