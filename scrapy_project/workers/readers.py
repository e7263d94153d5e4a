"""Processes that extract pages. A file that hangs or crashes one costs that file only."""

import asyncio
import os
import pickle
import signal
import socket
from collections import deque
from contextlib import suppress
from functools import partial
from typing import cast

import msgspec

from index_builder.errors import OrbwebError
from scrapy_project.frontier.jobs import PageSummary
from scrapy_project.workers.forks import FORKS
from scrapy_project.workers.reading import ReaderSetup, ReadTask, serve

_MOST_READERS = 8  # the crawl's own process cannot keep more busy
_QUEUED_FOR_EACH = 32  # enough that a reader does not run dry while the crawl's process waits for a core
_HEADER = 4  # the bytes of the length before each message, as `multiprocessing.connection` has it
_decode = msgspec.msgpack.Decoder(PageSummary).decode

Pending = tuple[ReadTask, asyncio.Future[PageSummary]]


class ReaderPool:
    def __init__(self, setup: ReaderSetup) -> None:
        self.setup = _framed(pickle.dumps(partial(serve, setup)))
        self.seconds = setup.options.limits.read_seconds
        self._most = min(os.cpu_count() or 1, _MOST_READERS)
        self._readers: list[Reader] = []
        self._waiting: deque[Pending] = deque()

    def read(self, task: ReadTask) -> asyncio.Future[PageSummary]:
        future = asyncio.get_running_loop().create_future()
        self._waiting.append((task, future))
        self.hand_out()
        return future

    def hand_out(self) -> None:
        while self._waiting:
            reader = min(self._readers, key=lambda reader: len(reader.pending), default=None)
            if reader is None or (len(reader.pending) > 1 and len(self._readers) < self._most):
                self._readers.append(reader := Reader(self))
            if len(reader.pending) >= _QUEUED_FOR_EACH:
                return
            reader.send(self._waiting.popleft())

    def replace(self, dead: "Reader") -> None:
        """The tasks behind the one that ended a reader go to the others."""
        if dead in self._readers:
            self._readers.remove(dead)
            self._waiting.extendleft(reversed(dead.pending))
            self.hand_out()

    def close(self) -> None:
        readers, self._readers = self._readers, []
        for reader in readers:
            reader.stop()
        while self._waiting:
            self._waiting.pop()[1].set_result(PageSummary(error="the crawl has stopped"))


class Reader(asyncio.Protocol):
    """One process, which answers its tasks in order."""

    def __init__(self, owner: ReaderPool) -> None:
        self.pending: deque[Pending] = deque()
        self._owner = owner
        self._pid = 0
        self._has_started = self._is_stopped = False
        self._received = bytearray()
        self._unsent = [owner.setup]
        self._transport: asyncio.Transport | None = None
        loop = asyncio.get_running_loop()
        self._socket = FORKS.fork()
        self._connecting = loop.create_task(
            loop.create_unix_connection(lambda: self, sock=self._socket.dup())
        )

    def send(self, pending: Pending) -> None:
        self.pending.append(pending)
        message = _framed(msgspec.msgpack.encode(pending[0]))
        if self._transport is None:
            self._unsent.append(message)
        elif not self._transport.is_closing():
            self._transport.write(message)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.writelines(self._unsent)
        self._unsent = []
        if self._is_stopped:
            self._transport.abort()

    def data_received(self, data: bytes) -> None:
        self._take(data)
        self._owner.hand_out()

    def _take(self, data: bytes) -> None:
        received = self._received
        received += data
        while len(received) >= (end := _HEADER + int.from_bytes(received[:_HEADER])):
            if self._has_started:
                self._answer(_decode(memoryview(received)[_HEADER:end]))
            elif self._pid:
                self._has_started = True
            else:
                self._pid = int.from_bytes(received[_HEADER:end])
            del received[:end]

    def connection_lost(self, exc: Exception | None) -> None:
        # A failed write closes the transport before it has read the last answers, and the wrong file would be blamed.
        with self._socket, suppress(OSError):
            while not self._is_stopped and (data := self._socket.recv(1 << 20, socket.MSG_DONTWAIT)):
                self._take(data)
        ending = self._end_process()
        if self.pending and not self._has_started:
            self.pending.popleft()[1].set_exception(
                OrbwebError("A process for reading pages could not start.")
            )
        elif self.pending:
            timed_out = ending == signal.SIGALRM
            cause = (
                f"reading it took over {self._owner.seconds:g} s" if timed_out else "it crashed its reader"
            )
            self._answer(PageSummary(error=cause))
        self._owner.replace(self)

    def _answer(self, summary: PageSummary) -> None:
        _, future = self.pending.popleft()
        if not future.done():
            future.set_result(summary)

    def _end_process(self) -> int:
        """One that has not started yet ends by itself, on finding its connection closed."""
        pid, self._pid = self._pid, 0
        return FORKS.end(pid) if pid else 0

    def stop(self) -> None:
        self._end_process()
        while self.pending:
            self._answer(PageSummary(error="the crawl has stopped"))
        self._is_stopped = True
        if self._transport:
            self._transport.abort()
        self._socket.close()


def _framed(message: bytes) -> bytes:
    return len(message).to_bytes(_HEADER) + message
