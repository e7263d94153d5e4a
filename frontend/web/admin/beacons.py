"""What a visitor's browser tells the search log."""

from starlette.requests import Request
from starlette.responses import Response

from frontend.web.parameters import Search, read_parameters
from frontend.web.search_counter import is_new_search
from frontend.web.service import Service


async def opened(service: Service, request: Request) -> Response:
    """A visitor has opened a result. A search made while typing counts only now, and only if its words were whole."""
    asked = read_parameters(request, Search)
    assert service.counter
    if asked.prefix:
        found = await service.search(
            request, lambda engine, deadline: engine.search(asked.query, snippets=False, deadline=deadline)
        )
        if not found.total:
            return Response(status_code=204)
        service.counter.searched(asked.q, found)
    service.counter.opened(asked.q)
    return Response(status_code=204)


async def returned(service: Service, request: Request) -> Response:
    """Back asks for the results again, and only the browser knows that this was no new search."""
    asked = read_parameters(request, Search)
    if service.counter and is_new_search(asked):
        service.counter.take_back(asked.q)
    return Response(status_code=204)
