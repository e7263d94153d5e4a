"""Errors as answers: JSON for programs, a page for people. The server's own paths go only to its log."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from frontend.i18n import N_, Language, QueryError, choose_language
from frontend.search.deadline import TimeLimitError
from frontend.web.api import json_error
from frontend.web.parameters import Search
from frontend.web.privacy import PrivateCollectionError
from frontend.web.rendering import render, visitors_languages
from frontend.web.service import Service
from index_builder.errors import NoIndexError, OrbwebError, UsageError

JSON_ROUTES = ("/api/", "/customsearch/", "/healthz", "/mcp", "/openapi.json")
HTTP_ERRORS = {
    401: (N_("This search is private"), N_("Give its password, or its token.")),
    404: (N_("There is no such page"), N_("Check the address, or search for what you wanted.")),
    405: (N_("That method is not allowed"), N_("Every route takes GET.")),
    421: (
        N_("This server does not answer to that name"),
        N_("Its administrator can add the name with --public-url or --allow-host."),
    ),
}


async def answer_failure(service: Service, request: Request, error: Exception) -> Response:
    """Programs get English unless they ask for another language."""
    asked = Search(q=request.query_params.get("q", ""), lang=request.query_params.get("lang", ""))
    is_json = request.scope["path"].startswith(JSON_ROUTES)
    language = choose_language(asked.lang if is_json else visitors_languages(service, request, asked))
    status, title, advice = _explain(service, error, language)
    if is_json:
        response = json_error(status, advice if status == 400 else f"{title}. {advice}")
    else:
        template = "no-index.html" if isinstance(error, NoIndexError) else "error.html"
        response = render(service, request, template, status, title=title, advice=advice, asked=asked)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _explain(service: Service, error: Exception, language: Language) -> tuple[int, str, str]:
    _ = language.gettext
    if isinstance(error, HTTPException):
        title, advice = HTTP_ERRORS.get(error.status_code, (error.detail, "The request was refused."))
        return error.status_code, _(title), _(advice)
    if isinstance(error, PrivateCollectionError):
        service.log_once(error)
        advice = _("Its administrator must set a password first. The log says how.")
        return 403, _("This collection is private"), advice
    if isinstance(error, TimeLimitError):
        seconds = f"{service.settings.query_seconds:g}"
        advice = _(
            "The limit is %(seconds)s s. Use fewer words or phrases, or try again in a moment.",
            seconds=seconds,
        )
        return 503, _("That search took too long"), advice
    if isinstance(error, UsageError):
        advice = _(error.message, **error.values) if isinstance(error, QueryError) else str(error)
        return 400, _("That search cannot be run"), advice
    if isinstance(error, NoIndexError):
        return 503, _("There is no index yet"), _("Crawl a site with `orbweb crawl URL`, then try again.")
    if isinstance(error, OrbwebError):
        service.log_once(error)
        return 503, _("Search is unavailable"), _("The server's log tells its administrator why.")
    return 500, _("Something went wrong"), _("The fault is in the server, and its log has the details.")
