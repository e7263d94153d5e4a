"""Each site's robots.txt, fetched and read as RFC 9309 says."""

import asyncio
import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import cached_property
from time import monotonic, time

from protego import Protego
from scrapy.http import Response

from index_builder.collection.journal import Outcome
from index_builder.urls import host_of, origin_of
from scrapy_project.download.errors import FetchError, RefusedError
from scrapy_project.download.pacing import HostThrottles

_FILE_BYTES = 512 << 10
_FRESH_SECONDS = 24 * 3600
_ASK_AGAIN_SECONDS = 60
_AGENT_LINE = re.compile(r"user[- ]?agent\b[\s:]*(\*|[\w-]*)", re.IGNORECASE)
_RULE_LINE = re.compile(r"(?:d\w+w|allow)\b", re.IGNORECASE)  # Protego knows misspellings of "disallow"


class Robots:
    """Protego matches the paths. The group is chosen here, since Protego matches agents by any prefix."""

    def __init__(self, body: bytes, agent: str) -> None:
        text = body.lstrip(BOM_UTF8).decode(errors="replace")  # even part of a byte order mark
        groups = _lines_by_agent(text)
        self._lines = groups.get(agent.lower(), groups["*"])
        self._parser = _parse(*self._lines.values())
        self.delay = self._parser.crawl_delay("*") or 0
        self.sitemaps = list(Protego.parse(text).sitemaps)

    def refusing_rule(self, url: str) -> str | None:
        url = url.partition("#")[0]
        if not self._lines or self._parser.can_fetch(url, "*"):
            return None
        # Protego gives only the verdict, so each rule is tried alone, the most specific first.
        refusing = (rule for rule, alone in self._rules if not alone.can_fetch(url, "*"))
        return next(refusing, "a Disallow rule")

    @cached_property
    def _rules(self) -> list[tuple[str, Protego]]:
        lines = sorted(self._lines.items(), key=lambda numbered: -len(numbered[1]))
        return [(f"line {number}: {ascii(line[:200])[1:-1]}", _parse(line)) for number, line in lines]


def _lines_by_agent(text: str) -> defaultdict[str, dict[int, str]]:
    """For each product token, the lines of its groups by number. Only a rule ends a run of User-agent lines."""
    groups: defaultdict[str, dict[int, str]] = defaultdict(dict)
    current: list[dict[int, str]] = []
    has_rules = False
    for number, whole in enumerate(text.splitlines(), 1):
        line = whole.partition("#")[0].strip()
        if agent := _AGENT_LINE.match(line):
            current, has_rules = [*([] if has_rules else current), groups[agent[1].lower()]], False
        elif (is_rule := bool(_RULE_LINE.match(line))) or line.lower().startswith("crawl"):
            has_rules |= is_rule
            for lines in current[-1000:]:
                lines[number] = line
    return groups


def _parse(*lines: str) -> Protego:
    return Protego.parse("\n".join(["User-agent: *", *lines]))


class RobotsFiles:
    def __init__(
        self,
        download: Callable[..., Awaitable[Response]],
        throttles: HostThrottles,
        agent: str,
        longest_wait: float,
    ) -> None:
        self.bodies: dict[str, tuple[bytes, float]] = {}  # by origin, each with when it was fetched
        self._download = download
        self._throttles = throttles
        self._agent = agent
        self._longest_wait = longest_wait
        self._files: dict[str, asyncio.Task[Robots | FetchError]] = {}
        self._stale_at: dict[str, float] = {}

    async def of(self, url: str) -> Robots:
        """Raises if the file is unreachable: then nothing on that site may be fetched."""
        origin = origin_of(url)
        if self._stale_at.get(origin, 0) < monotonic():
            self._stale_at[origin] = monotonic() + _FRESH_SECONDS
            self._files[origin] = asyncio.create_task(self._load(origin))
        robots = await self._files[origin]
        if isinstance(robots, FetchError):
            raise robots.final()
        return robots

    async def _load(self, origin: str) -> Robots | FetchError:
        try:
            if origin not in self.bodies or self.bodies[origin][1] + _FRESH_SECONDS <= time():
                self.bodies[origin] = await self._fetch(origin), time()
        except FetchError as error:
            self._stale_at[origin] = monotonic() + _ASK_AGAIN_SECONDS
            if origin not in self.bodies:  # otherwise yesterday's copy still holds
                return error
        robots = Robots(self.bodies[origin][0], self._agent)
        if robots.delay > self._longest_wait:
            detail = f"Crawl-delay: {robots.delay:g} is longer than wait_seconds under [limits]"
            return RefusedError(Outcome.ROBOTS, detail, transient=True)
        host = self._throttles[host_of(origin + "/")]
        host.delay = max(host.delay, robots.delay)
        return robots

    async def _fetch(self, origin: str) -> bytes:
        try:
            response = await self._download(
                f"{origin}/robots.txt", _FILE_BYTES, seconds=20, truncate=True, dont_obey_robotstxt=True
            )
        except FetchError as error:
            if error.transient:
                raise
            return b""  # it is blacklisted, or at an address that we may not reach
        if response.status >= 500 or response.status == 429:
            detail = f"robots.txt answered {response.status}, which closes the site to crawlers for now"
            raise RefusedError(Outcome.ROBOTS, detail, transient=True)
        return response.body if response.status < 300 else b""
