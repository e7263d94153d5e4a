"""What the routes share: the settings, the static files, the engine, and the threads that search it."""

import logging
from collections.abc import Callable
from time import monotonic

from starlette.requests import Request

from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.search.results import Results
from frontend.web.assets import Assets
from frontend.web.parameters import Search
from frontend.web.privacy import PrivateCollectionError, request_exposure, server_exposure
from frontend.web.reloader import Reloader
from frontend.web.scheduler import Result, Scheduler
from frontend.web.search_counter import SearchCounter, is_new_search
from frontend.web.settings import ServeSettings
from index_builder.collection import Collection

EngineWork = Callable[[SearchEngine, Deadline], Result]

log = logging.getLogger(__name__)


class Service:
    """Routes reach the collection only through `search` and `read`, which check its privacy."""

    def __init__(
        self,
        settings: ServeSettings,
        reloader: Reloader,
        on_loopback: bool,
        collection: Collection | None = None,
    ) -> None:
        """`collection` is for the admin pages and the search log, which exist only if it is given."""
        self.settings, self.reloader, self.on_loopback = settings, reloader, on_loopback
        self.collection = collection
        self.counter = SearchCounter(collection, reloader, self.log_once) if collection else None
        self.assets = Assets(settings.logo, settings.language, counts_searches=bool(collection))
        self._scheduler = Scheduler(settings.query_seconds)
        self._is_guarded = bool(settings.secrets) or settings.guarded_by_proxy
        self._exposure = server_exposure(settings, on_loopback)
        self._last_logged = "", 0.0

    def address(self, request: Request) -> str:
        """The home page's full URL, for documents that are used away from the site."""
        return self.settings.public_url or str(request.base_url)

    def log_once(self, error: Exception) -> None:
        """An error that every request meets is logged once a minute."""
        message, when = self._last_logged
        if str(error) != message or monotonic() > when + 60:
            self._last_logged = str(error), monotonic()
            log.error("Error: %s", error)

    def count_search(self, request: Request, asked: Search, found: Results) -> None:
        """A reloaded page, as after Back, is not another search."""
        is_reload = (b"cache-control", b"max-age=0") in request.scope["headers"]
        if self.counter and is_new_search(asked) and not is_reload:
            self.counter.searched(asked.q, found)

    def check_privacy(self, request: Request | None = None) -> None:
        is_at_risk = not self._is_guarded and self.reloader.is_private()
        if is_at_risk and (exposure := self._exposure or (request and request_exposure(request))):
            raise PrivateCollectionError(exposure)

    async def search(self, request: Request, work: EngineWork[Result], inline: bool = False) -> Result:
        """`inline` work is tried on the event loop first, so it must check its deadline throughout."""
        return await self._scheduler.search(request, self._bind(request, work), inline)

    async def read(self, request: Request, work: EngineWork[Result]) -> Result:
        return await self._scheduler.read(request, self._bind(request, work))

    def _bind(self, request: Request, work: EngineWork[Result]) -> Callable[[Deadline], Result]:
        def bound(deadline: Deadline) -> Result:
            self.check_privacy(request)
            result = work(self.reloader.engine(), deadline)
            self.check_privacy(request)  # the generation may have changed meanwhile
            return result

        return bound
