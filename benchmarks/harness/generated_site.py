"""The generated pages as a site, packed in one file so that serving them takes little from a crawl."""

import asyncio
import mmap
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import msgspec
import uvloop

from benchmarks.harness.corpus import corpus, render
from benchmarks.harness.manuals import RECORDS_URL
from benchmarks.harness.servers import serving
from benchmarks.harness.work import cached

Places = dict[bytes, tuple[int, int]]  # where each path's response starts and ends

_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
_NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"


@contextmanager
def generated_site(size: int) -> Iterator[str]:
    """Serve that many pages, and give the URL of the first."""
    folder = cached(f"sites/generated-{size}", lambda target: _pack(size, target))
    with serving(lambda port: [sys.executable, "-m", __name__, folder, str(port)]) as server:
        yield server.url + "index.html"


def _pack(size: int, folder: Path) -> None:
    folder.mkdir()
    places: Places = {}
    with (folder / "responses").open("wb") as responses:
        for page in corpus(size):
            body, start = render(page), responses.tell()
            end = start + responses.write(_HEAD % len(body) + body)
            places[b"/" + page.url.removeprefix(RECORDS_URL).encode()] = start, end
    (folder / "places").write_bytes(msgspec.msgpack.encode(places))


class _Connection(asyncio.Protocol):
    def __init__(self, responses: mmap.mmap, places: Places) -> None:
        self._responses, self._places, self._received = responses, places, b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *requests, self._received = (self._received + data).split(b"\r\n\r\n")
        for request in requests:
            place = self._places.get(request.split(b" ", 2)[1])
            self._transport.write(self._responses[place[0] : place[1]] if place else _NOT_FOUND)


async def _serve(folder: Path, port: int) -> None:
    places = msgspec.msgpack.decode((folder / "places").read_bytes(), type=Places)
    with (folder / "responses").open("rb") as file:
        responses = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    server = await asyncio.get_running_loop().create_server(
        lambda: _Connection(responses, places), "127.0.0.1", port
    )
    await server.serve_forever()


if __name__ == "__main__":
    uvloop.run(_serve(Path(sys.argv[1]), int(sys.argv[2])))
