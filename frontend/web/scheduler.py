"""Runs each request's work under the time limit, in such a way that quick work never waits for slow work.

It is a multilevel feedback queue: work is tried on the event loop, and then in one thread after another, each
of which allows it more time. Each queue is in order of arrival, with a delay for the length of the request.
"""

import asyncio
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from queue import PriorityQueue
from time import monotonic
from typing import Any, Generic, TypeVar

from starlette.requests import Request

from frontend.search.deadline import Deadline, TimeLimitError

INLINE_SECONDS = 0.002  # most queries take less, and would spend longer in going to a thread and back
INLINE_BYTES = 200  # of a query string; merely parsing a longer one may hold up the event loop
LEVEL_SECONDS = 0.01, 0.1, math.inf
DELAY_PER_BYTE = 0.0005  # seconds; so the longest queries cannot get ahead of ordinary ones

Result = TypeVar("Result")
Work = Callable[[Deadline], Result]


class _Attempt(Generic[Result]):
    def __init__(self, work: Work[Result], end: float) -> None:
        self.future: Future[Result | Exception] = Future()
        self._work, self._end = work, end
        self._deadline: Deadline | None = None

    def run(self, seconds: float) -> None:
        deadline = self._deadline = Deadline(min(seconds, self._end - monotonic()))
        if self.future.set_running_or_notify_cancel():
            try:
                self.future.set_result(self._work(deadline))
            except TimeLimitError as error:  # a queue of their tracebacks would hold much memory
                self.future.set_result(TimeLimitError(*error.args))
            except Exception as error:
                self.future.set_result(error)

    def stop(self) -> None:
        if not self.future.cancel() and self._deadline:
            self._deadline.cancel()


class _Level:
    """A queue, and threads that give each attempt in it `seconds` at most."""

    def __init__(self, seconds: float, threads: int = 1) -> None:
        self._queue: PriorityQueue[tuple[float, int, _Attempt[Any]]] = PriorityQueue()
        self._arrivals = count()
        for _ in range(threads):
            threading.Thread(target=self._serve, args=[seconds], daemon=True).start()

    def put(self, attempt: _Attempt[Any], rank: float) -> None:
        self._queue.put((rank, next(self._arrivals), attempt))

    def _serve(self, seconds: float) -> None:
        while True:
            self._queue.get()[2].run(seconds)
            self._queue.task_done()

    def is_idle(self) -> bool:
        return not self._queue.unfinished_tasks


class Scheduler:
    """Both methods raise `TimeLimitError` when the time is up or the visitor has hung up. Waiting counts."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._search_levels = [_Level(each) for each in LEVEL_SECONDS]
        self._read_levels = [_Level(math.inf, threads=2)]

    async def search(self, request: Request, work: Work[Result], inline: bool) -> Result:
        """`work` may be started several times, so it must change nothing."""
        if inline and len(request.scope["query_string"]) <= INLINE_BYTES:
            try:
                return work(Deadline(min(INLINE_SECONDS, self._seconds)))
            except TimeLimitError:
                pass
        last = self._search_levels[-1]  # if it is free, the work need not be started over and over
        return await self._run(request, work, [last] if last.is_idle() else self._search_levels)

    async def read(self, request: Request, work: Work[Result]) -> Result:
        """For stored copies, whose loading cannot be interrupted. Once begun, it runs to its end."""
        return await self._run(request, work, self._read_levels)

    async def _run(self, request: Request, work: Work[Result], levels: Sequence[_Level]) -> Result:
        end = monotonic() + self._seconds
        stopped: asyncio.Future[Any] = asyncio.create_task(_disconnection(request, self._seconds))
        try:
            for level in levels:
                attempt = _Attempt(work, end)
                level.put(attempt, end + DELAY_PER_BYTE * len(request.scope["query_string"]))
                answer = asyncio.wrap_future(attempt.future)
                try:
                    await asyncio.wait([answer, stopped], return_when=asyncio.FIRST_COMPLETED)
                finally:
                    attempt.stop()
                if attempt.future.cancelled():
                    break
                if not isinstance(outcome := await answer, Exception):
                    return outcome
                if not isinstance(outcome, TimeLimitError):
                    raise outcome
                if stopped.done():
                    break
        finally:
            stopped.cancel()
        raise TimeLimitError("This search took too long.")


async def _disconnection(request: Request, seconds: float) -> None:
    """Returns when the visitor hangs up, or after `seconds`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while (await request.receive())["type"] != "http.disconnect":
                pass
