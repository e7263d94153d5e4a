"""Servers on 127.0.0.1 that last as long as a `with` block."""

import getpass
import select
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryFile
from urllib.parse import urlsplit

from benchmarks.harness.measure import ENVIRONMENT, Command
from benchmarks.harness.work import program, scratch, warm

_NGINX_SETTINGS = """
daemon off; user {user}; pid nginx.pid;
events {{}}
http {{
    types {{ text/html html; text/plain txt; text/css css; text/javascript js; application/pdf pdf; }}
    default_type application/octet-stream;
    access_log off; log_not_found off; sendfile on; keepalive_requests 1000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root "{root}"; }}
}}
"""


@dataclass
class Server:
    url: str  # ends with a slash
    pid: int


@contextmanager
def serving(command_for_port: Callable[[int], Command], cwd: Path | None = None) -> Iterator[Server]:
    """Start a server on a free port, and wait until it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with (
        TemporaryFile("w+") as log,
        subprocess.Popen(command_for_port(port), cwd=cwd, env=ENVIRONMENT, stdout=log, stderr=log) as process,
    ):
        try:
            while not _listens(port):
                if process.poll() is not None:
                    log.seek(0)
                    raise RuntimeError(f"{process.args!r} did not start:\n{log.read()}")
                time.sleep(0.01)
            yield Server(f"http://127.0.0.1:{port}/", process.pid)
        finally:
            process.terminate()


@contextmanager
def nginx(root: Path) -> Iterator[str]:
    """Serve a folder, and give its URL."""
    warm(root)
    with scratch() as folder:

        def command(port: int) -> Command:
            settings = folder / "nginx.conf"
            settings.write_text(
                _NGINX_SETTINGS.format(user=getpass.getuser(), port=port, root=root.resolve())
            )
            return [program("nginx", "Debian's nginx"), "-p", folder, "-c", settings, "-e", "stderr"]

        with serving(command) as server:
            yield server.url


@contextmanager
def connect(server: Server, statuses: tuple[int, ...] = (200,)) -> Iterator[Callable[[str], bytes]]:
    """A function that gets a path over one kept connection, and insists on one of the statuses."""
    with closing(HTTPConnection(urlsplit(server.url).netloc)) as connection:

        def get(path: str) -> bytes:
            if connection.sock and select.select([connection.sock], [], [], 0)[0]:
                connection.close()  # the server has closed it for being idle
            connection.request("GET", path)
            response = connection.getresponse()
            body = response.read()
            if response.status not in statuses:
                raise RuntimeError(f"{path} answered {response.status}: {body[:300]!r}")
            return body

        yield get


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
