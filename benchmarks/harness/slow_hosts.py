"""Many loopback hosts that answer after a fixed latency, and keep count of how they were treated."""

import asyncio
import random
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import uvloop

_LINKS = 30  # each page of a host links to this many more, until all are reached
_WORDS = [
    f"{first}{vowel}{last}" for first in "bcdfghklmnprstvw" for vowel in "aeiou" for last in "bdgklmnprst"
]


@dataclass
class SlowHost:
    pages: int
    latency: float
    url: str = ""
    starts: list[float] = field(default_factory=list)
    most_at_once: int = 0
    _at_once: int = 0

    @property
    def most_in_a_second(self) -> int:
        first, most = 0, 0
        for last, start in enumerate(self.starts):
            while start - self.starts[first] >= 1:
                first += 1
            most = max(most, last - first + 1)
        return most

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                self.starts.append(time.monotonic())
                self._at_once += 1
                self.most_at_once = max(self.most_at_once, self._at_once)
                await asyncio.sleep(self.latency)
                self._at_once -= 1
                status, body = (404, b"") if "." in path else (200, self._page(int(path[1:] or 0)))
                head = (
                    f"HTTP/1.1 {status} -\r\nContent-Type: text/html\r\nContent-Length: {len(body)}\r\n\r\n"
                )
                writer.write(head.encode() + body)
        writer.close()

    def _page(self, number: int) -> bytes:
        words = random.Random(f"{self.url}{number}").choices(_WORDS, k=1000)
        targets = range(number * _LINKS + 1, min(self.pages, (number + 1) * _LINKS + 1))
        links = "".join(f'<a href="/{target}">more</a> ' for target in targets)
        return f"<title>{' '.join(words[:4])}</title><p>{' '.join(words)}</p>{links}".encode()


@contextmanager
def slow_hosts(count: int, pages: int, latency: float) -> Iterator[list[SlowHost]]:
    loop = uvloop.new_event_loop()
    hosts = [SlowHost(pages, latency) for _ in range(count)]
    servers = [loop.run_until_complete(asyncio.start_server(host.serve, "127.0.0.1", 0)) for host in hosts]
    for host, server in zip(hosts, servers, strict=True):
        host.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield hosts
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for server in servers:
            server.close()
        loop.close()


def request_rate(hosts: list[SlowHost]) -> float:
    """Requests a second, from the first that any host saw to the last answer."""
    starts = [start for host in hosts for start in host.starts]
    return len(starts) / (max(starts) + hosts[0].latency - min(starts))
