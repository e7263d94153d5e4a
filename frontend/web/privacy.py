"""Keeps a collection that was crawled with credentials from people who have none."""

from starlette.requests import Request

from frontend.web.settings import ServeSettings
from index_builder.errors import UsageError
from index_builder.urls import hostname_of, is_loopback

PROXY_HEADERS = frozenset(
    [
        b"forwarded",
        b"via",
        b"x-forwarded-for",
        b"x-forwarded-host",
        b"x-forwarded-proto",
        b"x-forwarded-server",
        b"x-real-ip",
        b"cf-connecting-ip",
        b"true-client-ip",
    ]
)


class PrivateCollectionError(UsageError):
    """Its argument says how the collection would be exposed."""

    def __str__(self) -> str:
        return (
            f"The collection was crawled with credentials, and {self.args[0]}, so it is not served. "
            "Set ORBWEB_PASSWORD or ORBWEB_TOKEN, or add --guarded-by-proxy if a proxy makes visitors sign in."
        )


def server_exposure(settings: ServeSettings, on_loopback: bool) -> str | None:
    """How the settings let in people who are not on this machine, if they do."""
    if not on_loopback:
        return f"the server listens on {settings.host}, beyond this machine"
    if settings.public_url:
        return f"the server has the public URL {settings.public_url}"
    for host in settings.allow_hosts:
        if not is_loopback(host.strip("[]")):
            return f"the server answers to the name {host}"
    for origin in settings.allow_origins:
        if origin == "*" or not is_loopback(hostname_of(f"{origin}/")):
            return f"pages of {'any site' if origin == '*' else origin} may read it"
    return None


def request_exposure(request: Request) -> str | None:
    # By default nginx adds no header, but it speaks HTTP/1.0, which no browser does.
    if request.scope["http_version"] == "1.0" or PROXY_HEADERS & dict(request.scope["headers"]).keys():
        return "a request came through a proxy"
    return None
