"""Each site's robots.txt, fetched and read as RFC 9309 says."""

import asyncio
import re
from codecs import BOM_UTF8
from collections.abc import Awaitable, Callable
from functools import cached_property
from time import monotonic, time

from protego import Protego
from scrapy.http import Response

from index_builder.collection.journal import Outcome
from scrapy_project.download.errors import NotFetchedError
from scrapy_project.download.pacing import HostThrottles
from scrapy_project.urls import host_of, origin_of

_REQUEST = {
    "dont_obey_robotstxt": True,
    "download_maxsize": 512 << 10,
    "truncate": True,
    "download_timeout": 20,
}
_FRESH_SECONDS = 24 * 3600
_ASK_AGAIN_SECONDS = 60
_RULE_LINE = re.compile(r"\s*(?:d\w+w|allow)\b", re.IGNORECASE)  # Protego knows misspellings of "disallow"


class Robots:
    def __init__(self, body: bytes, agent: str) -> None:
        self._text = body.lstrip(BOM_UTF8).decode(errors="replace")  # even part of a byte order mark
        self._agent = agent
        self._parser = Protego.parse(self._text)
        self._ours: dict[int, bool] = {}
        self.delay = self._parser.crawl_delay(agent) or 0
        self.sitemaps = list(self._parser.sitemaps)

    def refusing_rule(self, url: str) -> str | None:
        if not self._text or self._parser.can_fetch(url, self._agent):
            return None
        # Protego gives only the verdict, so each rule is tried alone, the most specific first.
        for number, rule, alone in self._rules:
            if not alone.can_fetch(url, self._agent) and self._is_ours(number, url):
                return f"line {number + 1}: {ascii(rule[:200])[1:-1]}"
        return "a Disallow rule"

    @cached_property
    def _rules(self) -> list[tuple[int, str, Protego]]:
        lines = enumerate(line.partition("#")[0].strip() for line in self._text.splitlines())
        rules = [
            (n, line, Protego.parse(f"User-agent: *\n{line}")) for n, line in lines if _RULE_LINE.match(line)
        ]
        return sorted(rules, key=lambda rule: -len(rule[1]))

    def _is_ours(self, number: int, refused_url: str) -> bool:
        """Whether the rule on this line is in a group that applies to us."""
        if number not in self._ours:
            lines = enumerate(self._text.splitlines())
            text = "\n".join(
                "Allow:" if n != number and _RULE_LINE.match(line) else line for n, line in lines
            )
            self._ours[number] = not Protego.parse(text).can_fetch(refused_url, self._agent)
        return self._ours[number]


class RobotsFiles:
    def __init__(
        self,
        download: Callable[..., Awaitable[Response]],
        hosts: HostThrottles,
        agent: str,
        longest_wait: float,
    ) -> None:
        self.bodies: dict[str, tuple[bytes, float]] = {}  # by origin, each with when it was fetched
        self._download = download
        self._hosts = hosts
        self._agent = agent
        self._longest_wait = longest_wait
        self._files: dict[str, asyncio.Task[Robots | NotFetchedError]] = {}
        self._stale_at: dict[str, float] = {}

    async def of(self, url: str) -> Robots:
        """Raises if the file is unreachable: then nothing on that site may be fetched."""
        origin = origin_of(url)
        if self._stale_at.get(origin, 0) < monotonic():
            self._stale_at[origin] = monotonic() + _FRESH_SECONDS
            self._files[origin] = asyncio.create_task(self._load(origin))
        robots = await self._files[origin]
        if isinstance(robots, NotFetchedError):
            raise robots.with_traceback(None)
        return robots

    async def _load(self, origin: str) -> Robots | NotFetchedError:
        try:
            if origin not in self.bodies or self.bodies[origin][1] + _FRESH_SECONDS <= time():
                self.bodies[origin] = await self._fetch(origin), time()
        except NotFetchedError as error:
            self._stale_at[origin] = monotonic() + _ASK_AGAIN_SECONDS
            if origin not in self.bodies:  # otherwise yesterday's copy still holds
                return error
        robots = Robots(self.bodies[origin][0], self._agent)
        if robots.delay > self._longest_wait:
            detail = f"Crawl-delay: {robots.delay:g} is longer than wait_seconds under [limits]"
            return NotFetchedError(Outcome.ROBOTS, detail, transient=True)
        host = self._hosts[host_of(origin + "/")]
        host.delay = max(host.delay, robots.delay)
        return robots

    async def _fetch(self, origin: str) -> bytes:
        try:
            response = await self._download(f"{origin}/robots.txt", **_REQUEST)
        except NotFetchedError as error:
            if error.transient:
                raise
            return b""  # it is blacklisted, or at an address that we may not reach
        if response.status >= 500 or response.status == 429:
            detail = f"robots.txt answered {response.status}, which closes the site to crawlers for now"
            raise NotFetchedError(Outcome.ROBOTS, detail, transient=True)
        return response.body
