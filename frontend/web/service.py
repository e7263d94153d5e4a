"""What the routes share: the settings, the static files, and the engine once there is an index."""

import threading
from collections.abc import Callable
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from frontend.search.engine import SearchEngine
from frontend.search.results import Results
from frontend.web.assets import Assets
from frontend.web.settings import ServeSettings


class Service:
    def __init__(self, settings: ServeSettings, open_engine: Callable[[], SearchEngine]) -> None:
        self.settings = settings
        self.assets = Assets(settings.logo)
        self._open_engine = open_engine
        self._engine: SearchEngine | None = None
        self._opening = threading.Lock()

    def address(self, request: Request) -> str:
        """The home page's full URL, for documents that are used away from the site."""
        return self.settings.public_url or str(request.base_url)

    def engine(self) -> SearchEngine:
        """May block, so call it from a thread. Raises `NoIndexError` until an index is published."""
        with self._opening:
            if self._engine is None:
                self._engine = self._open_engine()
            return self._engine

    async def search(self, query: str, **options: Any) -> Results:
        return await run_in_threadpool(lambda: self.engine().search(query, **options))
