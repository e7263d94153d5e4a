"""What every request passes through: the sub-path, the Host check, the password and the security headers."""

import re
from base64 import b64decode
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import unquote

from ada_url import URL
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from frontend.web.failures import answer_failure
from frontend.web.service import Service

# Pictures come from the crawled sites. All else comes from here, and nothing inline runs.
CONTENT_SECURITY_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' http: https:; form-action 'self'; base-uri 'none'; frame-ancestors 'self'"
)
# A new blacklist entry must apply at once. With `no-cache`, Back would still show a stored answer.
CACHE_CONTROL = b"no-store"
OPEN_ROUTES = ("/healthz", "/widget.js", "/static/")  # they hold nothing from the collection


class Gate:
    """Plain ASGI, and one layer for all four jobs, since each layer costs every request some microseconds."""

    def __init__(self, app: ASGIApp, service: Service) -> None:
        settings = service.settings
        self.app = app
        self.service = service
        self.sub_path = unquote(settings.sub_path)
        # The admin pages have a password of their own.
        self.open_routes = (*OPEN_ROUTES, "/admin") if service.collection else OPEN_ROUTES
        self.secrets = [secret.encode() for secret in settings.secrets]
        self.checks_host = service.on_loopback or bool(settings.allow_hosts)
        self.host_names = frozenset(settings.allow_hosts) | {settings.host.lower()}
        if settings.public_url:
            self.host_names |= {URL(settings.public_url).hostname}
        self.headers = [
            (
                b"content-security-policy",
                " ".join([CONTENT_SECURITY_POLICY, *settings.allow_origins]).encode(),
            ),
            (b"referrer-policy", b"no-referrer"),
            (b"x-content-type-options", b"nosniff"),
        ]
        self.uncached_headers = [*self.headers, (b"cache-control", CACHE_CONTROL)]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        path = scope["path"]
        if self.sub_path and f"{path}/".startswith(f"{self.sub_path}/"):  # unless the proxy has taken it off
            path = scope["path"] = path.removeprefix(self.sub_path) or "/"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                is_cached = any(name == b"cache-control" for name, _ in message["headers"])
                message["headers"] += self.headers if is_cached else self.uncached_headers
            await send(message)

        app = self.app
        if self.checks_host and not _is_allowed_host(
            dict(scope["headers"]).get(b"host", b""), self.host_names
        ):
            app = await answer_failure(self.service, Request(scope), HTTPException(421))
        elif self.secrets and not path.startswith(self.open_routes) and not self._has_secret(Request(scope)):
            challenge = {"www-authenticate": 'Basic realm="Search", charset="UTF-8"'}
            app = await answer_failure(self.service, Request(scope), HTTPException(401, headers=challenge))
        return await app(scope, receive, send_with_headers)

    def _has_secret(self, request: Request) -> bool:
        """Browsers send it as a Basic password, programs as a Bearer token, and Google's clients as a key."""
        scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
        offered = credentials.strip().encode("latin-1")
        if scheme.lower() == "basic":
            try:
                offered = b64decode(offered).partition(b":")[2]
            except ValueError:
                return False
        elif scheme.lower() != "bearer":
            offered = request.query_params.get("key", request.headers.get("x-goog-api-key", "")).encode()
        return any(compare_digest(offered, secret) for secret in self.secrets)


@lru_cache(maxsize=64)
def _is_allowed_host(host_header: bytes, names: frozenset[str]) -> bool:
    """A web page can point a name of its own at 127.0.0.1 and then read the answers (DNS rebinding)."""
    name = re.sub(r":\d*$", "", host_header.decode("latin-1").lower())
    try:
        return name in names or name == "localhost" or ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return False
