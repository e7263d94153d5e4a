"""The bundled site that `orbweb demo` crawls, with its blacklists. No link in it leads anywhere else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

SITE = Path(__file__).with_name("site")
BLACKLISTS = Path(__file__).with_name("blacklists")


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # a crawler opens many connections at once


@contextmanager
def hosted_site() -> Iterator[str]:
    """Keeps the site up on a free loopback port, and gives its URL."""
    with _Server(("127.0.0.1", 0), partial(_QuietHandler, directory=str(SITE))) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
