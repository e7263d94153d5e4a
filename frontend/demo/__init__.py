"""The bundled site that `orbweb demo` crawls, with its blacklists. No link in it leads anywhere else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

SITE = Path(__file__).with_name("site")
BLACKLISTS = Path(__file__).with_name("blacklists")


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class _Server(ThreadingTCPServer):  # HTTPServer would look up this machine's name, which is slow offline
    daemon_threads = True
    request_queue_size = 128  # a crawler opens many connections at once

    def handle_error(self, request: object, client_address: object) -> None:
        """A browser that hangs up is not worth a traceback."""


@contextmanager
def hosted_site() -> Iterator[str]:
    """Keeps the site up on a free loopback port, and gives its URL."""
    with _Server(("127.0.0.1", 0), partial(_QuietHandler, directory=str(SITE))) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/"
        finally:
            server.shutdown()
