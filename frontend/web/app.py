"""The table of routes, and the middleware around it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from frontend.web import api, browse, customsearch, openapi, page_api, pages
from frontend.web.failures import answer_failure
from frontend.web.gate import Gate
from frontend.web.mcp import McpEndpoint
from frontend.web.method_override import MethodOverride
from frontend.web.request_log import RequestLog
from frontend.web.service import Service
from index_builder.errors import OrbwebError

ROUTES: dict[str, Callable[[Service, Request], Any]] = {  # tried in order, so the busiest come first
    "/api/search": api.search,
    "/api/suggest": api.suggest,
    "/api/page": page_api.page,
    "/search": pages.search,
    "/": pages.search,
    "/customsearch/v1": customsearch.search,
    "/customsearch/v1/siterestrict": customsearch.search,
    "/browse": browse.browse,
    "/picture": pages.picture,
    "/about": pages.about,
    "/api/about": api.about,
    "/opensearch.xml": pages.opensearch,
    "/openapi.json": openapi.document,
    "/healthz": api.health,
}


def create_app(service: Service) -> ASGIApp:
    settings = service.settings
    site = Starlette(
        routes=[
            *(Route(path, partial(endpoint, service)) for path, endpoint in ROUTES.items()),
            Route("/mcp", McpEndpoint(service)),
            Route("/static/{name}", service.assets.static),
            Route("/widget.js", service.assets.widget),
            *_admin_routes(service),
        ],
        lifespan=service.counter.lifespan if service.counter else None,
        exception_handlers=dict.fromkeys([HTTPException, OrbwebError, 500], partial(answer_failure, service)),
    )
    site.router.redirect_slashes = False  # behind a proxy it would name the wrong host and path
    app: ASGIApp = MethodOverride(Gate(site, service))
    if settings.allow_origins:  # outside the gate, since a preflight request carries no password
        app = CORSMiddleware(
            app,
            settings.allow_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["authorization", "x-goog-api-key"],
        )
    if settings.log != "errors":
        app = RequestLog(app, with_addresses=settings.log == "addresses")
    return app


def _admin_routes(service: Service) -> list[BaseRoute]:
    if not service.collection:
        return []
    from frontend.web.admin import beacons
    from frontend.web.admin.routes import Admin

    return [
        Route("/api/opened", partial(beacons.opened, service), methods=["POST"]),
        Route("/api/returned", partial(beacons.returned, service), methods=["POST"]),
        *Admin(service, service.collection).routes(),
    ]
