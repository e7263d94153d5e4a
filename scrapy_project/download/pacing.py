"""The pace of each host: how many connections, how often, and when to stop trying."""

import asyncio
from collections import deque
from time import monotonic

from scrapy.settings import BaseSettings

from index_builder.urls import hostname_of, is_loopback
from scrapy_project.download.errors import NoAnswerError
from scrapy_project.options import Limits

_FIRST_CONNECTIONS = 6  # what browsers use, and what the smallest servers can queue
# Requests bunch up a little on their way, and the server must still see no more than the limit.
_MARGIN = 1.03
_FIRST_BACK_OFF = 0.1
_LONGEST_BACK_OFF = 10
_GIVEN_UP_SECONDS = 60
_PROVEN_ANSWERS = 50


class HostThrottle:
    """A request starts after `acquire`, and `release` must follow."""

    def __init__(self, connections: int, delay: float, longest_wait: float) -> None:
        self.most_connections = connections
        self.delay = delay
        self.back_off = 0.0
        self._paused_until = 0.0
        self._last_start = float("-inf")
        self.answers = 0
        self.silences = 0  # requests in a row that got no answer
        self.refusals = 0  # URLs in a row that the server was too busy for
        self.last_answer = monotonic()
        self.probing = asyncio.Lock()
        self._longest_wait = longest_wait
        self._connections = min(connections, _FIRST_CONNECTIONS)
        self._active = 0
        self._slowed_at = float("-inf")
        self._given_up = ""
        self._given_up_until = 0.0
        # Behind a lock, requests would start one for each round of the event loop, which costs far more.
        self._queue: deque[asyncio.Future[None]] = deque()
        self._timer: asyncio.Handle | None = None

    async def acquire(self) -> float:
        """Gives the time of the start."""
        self._queue.append(permit := asyncio.get_running_loop().create_future())
        if not self._timer:
            self._admit()
        try:
            await permit
            self.check()
        except BaseException:
            if permit.done() and not permit.cancelled():
                self.release()
            raise
        self._last_start = monotonic()
        return self._last_start

    def release(self) -> None:
        self._active -= 1
        if self._queue:  # not at once: the answer may yet slow the host down
            self._admit_after(0)

    def _admit_after(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self._admit)

    def _admit(self) -> None:
        """Those of a host that has been given up are admitted only to be told so."""
        self._timer = None
        while self._queue:
            now = monotonic()
            if now >= self._given_up_until:
                if (wait := self.next_start - now) > 0:
                    self._admit_after(min(max(wait, 0.001), 1))
                if wait > 0 or self._active >= self._connections:
                    return
            if not (permit := self._queue.popleft()).cancelled():
                self._active += 1
                self._last_start = now
                permit.set_result(None)

    @property
    def next_start(self) -> float:
        return max(self._last_start + max(self.delay, self.back_off), self._paused_until)

    @property
    def patience(self) -> float:
        """How long an outage is waited out. A host that has given much is likely to be only restarting."""
        return min(2 + self.answers / 10, self._longest_wait)

    def check(self) -> None:
        if self._given_up and monotonic() < self._given_up_until:
            raise NoAnswerError(self._given_up)

    def answered(self, keeps_alive: bool) -> None:
        self.answers += 1
        self.silences = self.refusals = 0
        self.last_answer = monotonic()
        self.back_off = self.back_off * 0.7 if self.back_off > 0.01 else 0
        if self._connections < self.most_connections and (
            keeps_alive or self._connections < _FIRST_CONNECTIONS
        ):
            self._connections += 1

    def slow_down(self, request_start: float) -> None:
        """Requests that were already under way at the last slowing say nothing new."""
        if request_start > self._slowed_at:
            self._slowed_at = monotonic()
            self._connections = max(1, self._connections // 2)
            self.back_off = min(max(2 * self.back_off, 2 * self.delay, _FIRST_BACK_OFF), _LONGEST_BACK_OFF)

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)
        if seconds > self._longest_wait:
            self.give_up(f"the server asked for a pause of {seconds:.0f} s", seconds)

    def give_up(self, cause: str, seconds: float = _GIVEN_UP_SECONDS) -> None:
        self._given_up = cause
        self._given_up_until = monotonic() + seconds
        if self._queue:
            self._admit_after(0)


class HostThrottles(dict[str, HostThrottle]):
    def __init__(self, limits: Limits, settings: BaseSettings) -> None:
        self._limits = limits
        self._connections = max(1, settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))

    def __missing__(self, name: str) -> HostThrottle:
        connections, delay, limits = self._connections, 0.0, self._limits
        if limits.polite_on_loopback or not is_loopback(hostname_of(f"//{name}/")):
            connections = min(connections, limits.connections)
            delay = _MARGIN / limits.requests_per_second
        host = self[name] = HostThrottle(connections, delay, limits.wait_seconds)
        return host

    def give_up(self, cause: str) -> None:
        for host in self.values():
            host.give_up(cause)

    def allowance(self, name: str) -> int:
        """How many of a host's jobs are worth starting: its connections stay busy while pages are read."""
        host = self[name]
        is_quick = not host.delay and host.answers > _PROVEN_ANSWERS  # the readers then need a longer queue
        return host.most_connections * (4 if is_quick else 2)
