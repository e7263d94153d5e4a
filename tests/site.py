"""A loopback web site for tests. It answers from a dict, and logs every request."""

import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

NOT_PAGES = ("/robots.txt", "/sitemap.xml")


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"
    delay: float = 0


class Logged(NamedTuple):
    path: str
    headers: Message
    time: float


def page(title: str, *links: str, text: str = "", head: str = "") -> str:
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return (
        f"<html><head><title>{title}</title>{head}</head><body><p>{text or title}</p>{anchors}</body></html>"
    )


def redirect(target: str, status: int = 302, **headers: str) -> Reply:
    return Reply(status=status, headers={"Location": target, **headers})


def hang_up(handler: BaseHTTPRequestHandler) -> None:
    """A route that closes the connection without a word."""


class Site:
    """A route is HTML, a `Reply`, or a function of the handler that gives one or writes its own answer.

    The route "*" answers every other path. Replies carry an ETag, and honour If-None-Match.
    """

    def __init__(self, routes=None, address: str = "127.0.0.1", tls: ssl.SSLContext | None = None) -> None:
        self.routes: dict[str, str | Reply | Callable] = routes or {}
        self.log: list[Logged] = []
        self.statuses: list[tuple[str, int]] = []
        self.most_at_once = 0
        self.closed = threading.Event()
        self._at_once = 0
        self._lock = threading.Lock()
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, True, do_handshake_on_connect=False)
        self.host = f"{address}:{self._server.server_port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        self.url = self.origin + "/"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    @property
    def paths(self) -> list[str]:
        """What was requested, robots.txt and the usual sitemap aside."""
        return [request.path for request in self.log if not request.path.endswith(NOT_PAGES)]

    def close(self) -> None:
        if not self.closed.is_set():
            self.closed.set()
            self._server.shutdown()
            self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_) -> None:
        self.close()

    def answer(self, handler: BaseHTTPRequestHandler) -> None:
        with self._lock:
            self.log.append(Logged(handler.path, handler.headers, time.monotonic()))
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            fallback = None if handler.path.endswith(NOT_PAGES) else self.routes.get("*")
            route = self.routes.get(handler.path, fallback or Reply("Not found", 404))
            reply = route(handler) if callable(route) else route
            reply = Reply(reply) if isinstance(reply, str) else reply
            if reply:
                self.closed.wait(reply.delay)
        finally:
            with self._lock:
                self._at_once -= 1
        if reply is None or self.closed.is_set():
            handler.close_connection = True
        else:
            self._send(handler, reply)

    def _send(self, handler: BaseHTTPRequestHandler, reply: Reply) -> None:
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        status, etag = reply.status, f'"{xxh3_64_hexdigest(body + repr(reply.headers).encode())}"'
        if status == 200 and handler.headers["If-None-Match"] == etag:
            status, body = 304, b""
        self.statuses.append((handler.path, status))
        handler.send_response(status)
        headers = {"Content-Type": reply.type, "Content-Length": len(body), "ETag": etag, **reply.headers}
        for name, value in headers.items():
            if value != "":
                handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128
    site: Site

    def handle_error(self, request, client_address) -> None:
        """Crawlers hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self.server.site.answer(self)

    do_CONNECT = do_GET

    def log_message(self, *_) -> None:
        pass
