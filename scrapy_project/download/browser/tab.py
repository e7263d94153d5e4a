"""A browser tab with a profile of its own. It shows one site's pages in turn, since a new tab costs a process."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from playwright.async_api import Browser, CDPSession, Error, Page, Route

_SCRIPT = Path(__file__).with_name("page.js").read_text()
_AWAITED_TYPES = ("Document", "Script", "Stylesheet", "XHR", "Fetch")
_MOST_USES = 100  # a page may leak memory


class Tab:
    def __init__(self, page: Page, session: CDPSession, origin: str) -> None:
        self.page, self.origin = page, origin
        self.answer: Callable[[Route], Awaitable[None]] | None = None  # of the page that it shows
        self.loading: set[str] = set()
        self.load_events = 0
        self._session = session
        self._uses = 0
        session.on("Network.requestWillBeSent", self._on_request)
        session.on("Network.loadingFinished", self._on_loaded)
        session.on("Network.loadingFailed", self._on_loaded)

    @classmethod
    async def open(cls, browser: Browser, user_agent: str, origin: str) -> Self:
        profile = await browser.new_context(
            user_agent=user_agent, service_workers="block", accept_downloads=False
        )
        await profile.add_init_script(_SCRIPT)
        page = await profile.new_page()
        tab = cls(page, await profile.new_cdp_session(page), origin)
        await profile.route("**", tab._route)
        await tab._session.send("Network.enable")
        return tab

    async def call(self, expression: str) -> Any:
        """Its answer comes on the same channel as the load events, and so after all that happened before it."""
        options = {"expression": expression, "awaitPromise": True, "returnByValue": True}
        return (await self._session.send("Runtime.evaluate", options))["result"]["value"]

    async def clear(self) -> bool:
        """End the page and delete what it stored, so that the next cannot depend on it. False if the tab is spent."""
        self.answer, self._uses = None, self._uses + 1
        if self._uses >= _MOST_USES or len(self.page.context.pages) > 1:
            return False
        await self.page.goto("about:blank")
        await self._session.send("Storage.clearDataForOrigin", {"origin": self.origin, "storageTypes": "all"})
        self.loading.clear()
        return True

    async def close(self) -> None:
        with suppress(Error):
            await self.page.context.close()

    async def _route(self, route: Route) -> None:
        with suppress(Error):  # the page has ended meanwhile
            await (self.answer(route) if self.answer else route.abort("aborted"))

    def _on_request(self, event: dict[str, Any]) -> None:
        # A worker's request has no loader, and its end is reported elsewhere.
        if event.get("type") in _AWAITED_TYPES and event["loaderId"]:
            self.loading.add(event["requestId"])
            self.load_events += 1

    def _on_loaded(self, event: dict[str, Any]) -> None:
        self.load_events += event["requestId"] in self.loading
        self.loading.discard(event["requestId"])
