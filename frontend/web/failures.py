"""Errors as answers: JSON for programs, a page for people. The server's own paths go only to its log."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.deadline import TimeLimitError
from frontend.web.api import json_response
from frontend.web.parameters import Query, Search, read_parameters
from frontend.web.privacy import PrivateCollectionError
from frontend.web.rendering import render
from frontend.web.service import Service
from index_builder.errors import NoIndexError, OrbwebError, UsageError

JSON_ROUTES = ("/api/", "/customsearch/", "/healthz", "/openapi.json")
HTTP_ERRORS = {
    401: ("This search is private", "Give its password, or its token."),
    404: ("There is no such page", "Check the address, or search for what you wanted."),
    405: ("That method is not allowed", "Every route takes GET."),
    421: (
        "This server does not answer to that name",
        "Its administrator can add the name with --public-url or --allow-host.",
    ),
}


async def answer_failure(service: Service, request: Request, error: Exception) -> Response:
    status, title, advice = _explain(service, error)
    if request.scope["path"].startswith(JSON_ROUTES):
        message = advice if status == 400 else f"{title}. {advice}"
        response = json_response({"error": {"code": status, "message": message}}, status)
    else:
        response = render(
            service,
            request,
            "no-index.html" if isinstance(error, NoIndexError) else "error.html",
            status,
            title=title,
            advice=advice,
            asked=Search(q=read_parameters(request, Query).q),
        )
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _explain(service: Service, error: Exception) -> tuple[int, str, str]:
    if isinstance(error, HTTPException):
        return error.status_code, *HTTP_ERRORS[error.status_code]
    if isinstance(error, PrivateCollectionError):
        service.log_once(error)
        return (
            403,
            "This collection is private",
            "Its administrator must set a password first. The log says how.",
        )
    if isinstance(error, TimeLimitError):
        limit = f"The limit is {service.settings.query_seconds:g} s."
        return (
            503,
            "That search took too long",
            f"{limit} Use fewer words or phrases, or try again in a moment.",
        )
    if isinstance(error, UsageError):
        return 400, "That search cannot be run", str(error)
    if isinstance(error, NoIndexError):
        return 503, "There is no index yet", "Crawl a site with `orbweb crawl URL`, then try again."
    if isinstance(error, OrbwebError):
        service.log_once(error)
        return 503, "Search is unavailable", "The server's log tells its administrator why."
    return 500, "Something went wrong", "The fault is in the server, and its log has the details."
