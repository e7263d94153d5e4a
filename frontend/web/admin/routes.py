"""The table of admin routes, and the guard that each of them passes."""

from collections.abc import Callable
from functools import partial
from hmac import compare_digest
from pathlib import Path
from time import time
from typing import Any
from urllib.parse import parse_qsl

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from frontend.web.admin import complaints, missing, pins, searches, sites
from frontend.web.admin.context import Context, Notice, Values
from frontend.web.admin.progress import progress
from frontend.web.admin.sessions import Sessions, TooManyGuessesError
from frontend.web.api import json_response
from frontend.web.rendering import render
from frontend.web.service import Service
from index_builder.collection import Collection
from index_builder.errors import NoIndexError, OrbwebError
from index_builder.wording import age

FORM_BYTES = 1 << 17
HEADERS = {"content-security-policy": "frame-ancestors 'none'", "x-frame-options": "DENY"}

PAGES: dict[str, tuple[str, Callable[[Context], Values]]] = {  # each with its template
    "admin": ("sites", sites.page),
    "admin/searches": ("searches", searches.page),
    "admin/pins": ("pins", pins.page),
    "admin/complaints": ("complaints", complaints.page),
    "admin/missing": ("missing", missing.page),
}
ACTIONS: dict[str, tuple[str, Callable[[Context], Notice | None]]] = {  # each with the page that follows it
    "admin/add-site": ("admin", sites.add),
    "admin/refresh": ("admin", sites.refresh),
    "admin/accept": ("admin", sites.accept),
    "admin/remove-site": ("admin", sites.remove),
    "admin/update-page": ("admin", sites.update_page),
    "admin/schedule": ("admin", sites.schedule),
    "admin/stop": ("admin", sites.stop),
    "admin/retry": ("admin", sites.retry),
    "admin/index": ("admin", sites.index),
    "admin/rollback": ("admin", sites.rollback),
    "admin/pin": ("admin/pins", pins.add_pin),
    "admin/unpin": ("admin/pins", pins.remove_pin),
    "admin/add-synonyms": ("admin/pins", pins.add_synonyms),
    "admin/remove-synonyms": ("admin/pins", pins.remove_synonyms),
    "admin/block": ("admin/complaints", complaints.block),
    "admin/unblock": ("admin/complaints", complaints.unblock),
}

Handler = Callable[[Request, Context], Response]


class Admin:
    def __init__(self, service: Service, collection: Collection) -> None:
        assert service.settings.admin_password
        self._service, self._collection = service, collection
        self._sessions = Sessions(collection, service.settings.admin_password)

    def routes(self) -> list[BaseRoute]:
        return [
            *(self._route(path, partial(self._show, path)) for path in PAGES),
            *(self._route(path, partial(self._act, path), "POST") for path in ACTIONS),
            self._route("admin/progress", lambda _, context: json_response(progress(context))),
            self._route("admin/sign-out", self._sign_out, "POST"),
            self._route("admin/sign-in", self._sign_in, "GET", "POST", is_open=True),
            self._route("admin/", lambda *_: _redirect("admin"), is_open=True),
            Mount("/admin/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ]

    def _route(self, path: str, handler: Handler, *methods: str, is_open: bool = False) -> Route:
        async def endpoint(request: Request) -> Response:
            sent = await request.body() if request.method == "POST" else request.scope["query_string"]
            context = Context(self._service, self._collection, parse_qsl(sent.decode(errors="replace")))
            response = await run_in_threadpool(self._guard, handler, is_open, request, context)
            response.headers.update(HEADERS)
            return response

        return Route(f"/{path}", endpoint, methods=methods or ["GET"], max_body_size=FORM_BYTES)

    def _guard(self, handler: Handler, is_open: bool, request: Request, context: Context) -> Response:
        cookie = _cookie(request)
        if not (is_open or (cookie and self._sessions.is_valid(cookie))):
            problem = "You were signed out, so nothing was changed." * (request.method == "POST")
            return self._render(request, "sign-in", 403, problem=problem)
        if request.method == "POST":
            is_own_page = request.headers.get("sec-fetch-site", "same-origin") in ("same-origin", "none")
            token = self._sessions.form_token(cookie).encode()
            if not (is_own_page and (is_open or compare_digest(context["token"].encode(), token))):
                problem = (
                    "That form did not come from this page, so nothing was changed. Reload, and try again."
                )
                return self._render(request, "problem", 403, problem=problem)
        return handler(request, context)

    def _show(self, path: str, request: Request, context: Context) -> Response:
        template, page = PAGES[path]
        stored = self._sessions.swap_notice(_cookie(request), None)
        notice = msgspec.json.decode(stored, type=Notice) if stored else None
        context.fields += notice.typed.items() if notice else ()
        try:
            status, values = 200, page(context)
        except NoIndexError:
            template, status, values = "no-index", 200, {}
        except OrbwebError as error:
            template, status, values = "problem", 503, {"problem": str(error)}
        token = self._sessions.form_token(_cookie(request))
        return self._render(
            request, template, status, tab=path, token=token, notice=notice, typed=context, **values
        )

    def _act(self, path: str, request: Request, context: Context) -> Response:
        next_page, action = ACTIONS[path]
        try:
            notice = action(context)
        except OrbwebError as error:
            typed = {name: value for name, value in context.fields if name != "token"}
            notice = Notice(str(error), is_error=True, typed=typed)
        self._sessions.swap_notice(_cookie(request), msgspec.json.encode(notice) if notice else None)
        return _redirect(next_page)

    def _sign_in(self, request: Request, context: Context) -> Response:
        """The link's parameter is named `key` because the request log leaves that one out."""
        if not (guess := dict(context.fields).get("key")):
            return self._render(request, "sign-in", 200, problem="")
        try:
            cookie = self._sessions.start(guess)
        except TooManyGuessesError as error:
            response = self._render(request, "sign-in", 429, problem=str(error))
            response.headers["retry-after"] = str(error.seconds)
            return response
        if not cookie:
            problem = (
                "That is not the password." if request.method == "POST" else "That link no longer works."
            )
            return self._render(request, "sign-in", 403, problem=problem)
        response = _redirect("admin")
        is_https = self._service.settings.public_url.startswith("https:")
        is_https |= request.headers.get("x-forwarded-proto") == "https"
        # With no path, a browser keeps the cookie to this route's folder, wherever a proxy has put that.
        response.set_cookie(_cookie_name(request), cookie, path=None, secure=is_https, httponly=True)
        return response

    def _sign_out(self, request: Request, context: Context) -> Response:
        self._sessions.end(_cookie(request))
        response = _redirect("admin/sign-in")
        response.set_cookie(_cookie_name(request), max_age=0, path=None)
        return response

    def _render(self, request: Request, template: str, status: int, **values: Any) -> Response:
        shared: dict[str, Any] = {"tab": None, "notice": None, "language": "en", "ago": _ago}
        return render(self._service, request, f"admin/{template}.html", status, **(shared | values))


def _redirect(page: str) -> Response:
    """From a route in `admin/`. The address is relative, so it holds behind any proxy."""
    return RedirectResponse(f"../{page}", 303)


def _cookie_name(request: Request) -> str:
    """Cookies ignore ports, so two servers on one machine would otherwise sign each other out."""
    return f"orbweb-admin-{request.scope['server'][1]}"


def _ago(seconds: float) -> str:
    return f"{age(time() - seconds)} ago"


def _cookie(request: Request) -> str:
    return request.cookies.get(_cookie_name(request), "")
