"""The routes that people see. They are plain functions, so Starlette runs them in threads."""

from starlette.requests import Request
from starlette.responses import Response

from frontend.web.listing import list_filters, list_results
from frontend.web.parameters import Search, read_parameters
from frontend.web.rendering import render
from frontend.web.service import Service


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


def about(service: Service, request: Request) -> Response:
    return render(service, request, "about.html", overview=service.engine().overview())


def opensearch(service: Service, request: Request) -> Response:
    return render(service, request, "opensearch.xml", address=service.address(request))
