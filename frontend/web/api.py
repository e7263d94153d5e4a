"""The JSON routes."""

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from frontend.web.parameters import ApiSearch, Filtered, read_parameters
from frontend.web.service import Service

SUGGESTIONS = "application/x-suggestions+json"

_encode = msgspec.json.Encoder().encode


def json_response(content: object, status: int = 200, media_type: str = "application/json") -> Response:
    return Response(_encode(content), status, media_type=media_type)


def json_error(status: int, message: str) -> Response:
    return json_response({"error": {"code": status, "message": message}}, status)


async def search(service: Service, request: Request) -> Response:
    asked = read_parameters(request, ApiSearch)
    results = await service.search(
        request,
        lambda engine, deadline: engine.search(
            asked.query,
            type=asked.type,
            page=asked.page,
            limit=asked.limit,
            match=asked.match,
            prefix=asked.prefix,
            spell=asked.spell,
            sort=asked.sort,
            lang=asked.lang,
            explain=asked.explain,
            deadline=deadline,
        ),
        inline=True,
    )
    service.count_search(request, asked, results)
    return json_response(results)


async def suggest(service: Service, request: Request) -> Response:
    asked = read_parameters(request, Filtered)
    filters = " ".join(asked.conditions())
    completions = await service.search(
        request,
        lambda engine, deadline: engine.suggest(asked.q, type=asked.type, filters=filters, deadline=deadline),
        inline=True,
    )
    return json_response([asked.q, completions], media_type=SUGGESTIONS)


async def about(service: Service, request: Request) -> Response:
    return json_response(await service.search(request, lambda engine, _: engine.overview()))


async def health(service: Service, request: Request) -> Response:
    """Runs a real search, so that a missing or damaged index shows. It needs no password, so it shows no result."""
    await service.search(
        request,
        lambda engine, deadline: engine.search("health", limit=1, snippets=False, deadline=deadline),
        inline=True,
    )
    return json_response({"status": "ok"})
