"""The browser's process and its tabs. It starts when the first page needs it, and again after a crash."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

from playwright.async_api import Browser, Error, Playwright, async_playwright

from index_builder.collection.journal import Outcome
from index_builder.errors import OrbwebError
from scrapy_project.download.browser.installation import find_chromium
from scrapy_project.download.browser.tab import Tab
from scrapy_project.download.browser.visit import Rendered, TabVisit
from scrapy_project.download.errors import FetchError

_TABS = min(2 * (os.cpu_count() or 1), 8)
_CRASHES = (Error, KeyError, TypeError)  # the latter two if a page has broken the script in page.js
_ARGUMENTS = [
    # No name or address resolves, so a request that is not intercepted, such as a WebSocket's, goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-gpu",
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=1024",
]


class Chromium:
    def __init__(self, user_agent: str, seconds: float) -> None:
        self._user_agent = user_agent
        self._seconds = seconds
        self._tabs = asyncio.Semaphore(_TABS)
        self._idle: list[Tab] = []
        self._starting, self._retrying = asyncio.Lock(), asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None

    async def render(self, origin: str, new_visit: Callable[[], TabVisit]) -> Rendered:
        """Raises `FetchError`. A page that fails is tried again alone, since another may have been the cause."""
        with suppress(TimeoutError, *_CRASHES):
            async with self._tabs:
                return await self._visit(origin, new_visit())
        async with self._retrying, AsyncExitStack() as all_tabs:
            for _ in range(_TABS):
                await all_tabs.enter_async_context(self._tabs)
            try:
                return await self._visit(origin, new_visit())
            except TimeoutError:
                detail = f"its scripts did not stop within {self._seconds:g} s"
            except _CRASHES:
                detail = "it crashed the browser"
        raise FetchError(Outcome.UNREADABLE, detail, transient=True)

    async def _visit(self, origin: str, visit: TabVisit) -> Rendered:
        tab = await self._tab_for(origin)
        is_reusable = False
        try:
            rendered = await visit.run(tab, self._seconds)
            with suppress(Error, TimeoutError):
                is_reusable = await asyncio.wait_for(tab.clear(), self._seconds)
            return rendered
        finally:
            if is_reusable:
                self._idle.append(tab)
            else:
                await tab.close()

    async def _tab_for(self, origin: str) -> Tab:
        browser = await self._running()
        if tab := next((tab for tab in self._idle if tab.origin == origin), None):
            self._idle.remove(tab)
            return tab
        if self._idle:
            await self._idle.pop(0).close()
        return await Tab.open(browser, self._user_agent, origin)

    async def _running(self) -> Browser:
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                self._idle.clear()
                self._playwright = self._playwright or await async_playwright().start()
                try:
                    self._browser = await self._playwright.chromium.launch(
                        executable_path=find_chromium(), args=_ARGUMENTS, chromium_sandbox=os.geteuid() != 0
                    )
                except Error as error:
                    if self._browser:  # it has started before, so this is one more crash
                        raise
                    raise OrbwebError(
                        f"{find_chromium()} did not start: {error.message.splitlines()[0][:200]}. "
                        "Name another Chromium in ORBWEB_CHROMIUM, or crawl with --render never."
                    ) from error
            return self._browser

    async def close(self) -> None:
        if self._playwright:
            await self._playwright.stop()
