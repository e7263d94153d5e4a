"""`/openapi.json`, made from the structs that the routes read and return, so that it cannot drift."""

from importlib.metadata import version
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from frontend.search.page_text import PageText
from frontend.search.results import ImageHit, Overview, PageHit, Results
from frontend.web.api import SUGGESTIONS, json_response
from frontend.web.customsearch import CustomSearch
from frontend.web.page_api import PageRequest
from frontend.web.parameters import ApiSearch, Filtered, describe
from frontend.web.service import Service


class Problem(msgspec.Struct):
    """`code` repeats the HTTP status."""

    code: int
    message: str


class Failure(msgspec.Struct):
    error: Problem


def document(service: Service, request: Request) -> Response:
    types = [Results, PageHit, ImageHit, tuple[str, list[str]], PageText, Overview, Failure]
    (results, page_hit, image_hit, suggestions, page, overview, failure), schemas = (
        msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    )
    del schemas["Hit"]
    schemas["Results"]["properties"]["results"]["items"] = {"anyOf": [page_hit, image_hit]}

    def operation(
        name: str,
        summary: str,
        parameters: type[msgspec.Struct] | None,
        answer: Any,
        media: str = "application/json",
    ) -> dict[str, Any]:
        return {
            "operationId": name,
            "summary": summary,
            "parameters": [
                {"name": key, "in": "query", "description": schema.pop("description"), "schema": schema}
                for key, schema in (describe(parameters) if parameters else {}).items()
            ],
            "responses": {
                "200": {"description": "The answer.", "content": {media: {"schema": answer}}},
                "default": {"description": "An error.", "content": {"application/json": {"schema": failure}}},
            },
        }

    anything = {"type": "object"}
    operations = {
        "/api/search": operation("search", "Search pages or images", ApiSearch, results),
        "/api/suggest": operation("suggest", "Complete a query", Filtered, suggestions, SUGGESTIONS),
        "/api/page": operation("page", "A stored page's text", PageRequest, page),
        "/api/about": operation("about", "What the collection holds", None, overview),
        "/customsearch/v1": operation(
            "customSearch", "Search in Google's JSON shape", CustomSearch, anything
        ),
        "/healthz": operation("health", "Whether searches work", None, anything) | {"security": []},
    }
    schemes = {scheme: {"type": "http", "scheme": scheme} for scheme in ("bearer", "basic")}
    return json_response(
        {
            "openapi": "3.1.0",
            "info": {"title": f"{service.settings.name} API", "version": version("orbweb")},
            "servers": [{"url": service.address(request).rstrip("/")}],
            "security": [{scheme: []} for scheme in schemes if service.settings.secrets],
            "paths": {path: {"get": get} for path, get in operations.items()},
            "components": {"schemas": schemas, "securitySchemes": schemes},
        }
    )
