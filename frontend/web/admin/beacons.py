"""What a visitor's browser tells the search log."""

from starlette.requests import Request
from starlette.responses import Response

from frontend.web.parameters import Search, read_parameters
from frontend.web.search_counter import is_new_search
from frontend.web.service import Service


async def returned(service: Service, request: Request) -> Response:
    """Back asks for the results again, and only the browser knows that this was no new search."""
    asked = read_parameters(request, Search)
    if service.counter and is_new_search(asked):
        service.counter.take_back(asked.q)
    return Response(status_code=204)
