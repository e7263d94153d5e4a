"""Counts a worker's searches in memory. A thread adds them to the search log, so no search waits for the disk."""

import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from datetime import date

from frontend.operations.searches import LONGEST_QUERY, QUERIES_A_DAY, Tally, add_counts
from frontend.search.results import PageHit, Results
from frontend.web.parameters import Search
from frontend.web.reloader import Reloader
from frontend.web.threads import background_thread
from index_builder.collection import Collection
from index_builder.errors import NoIndexError, OrbwebError

WRITE_SECONDS = 1


def is_new_search(asked: Search) -> bool:
    """Not if it is half typed, or if it pages through, sorts, narrows or explains earlier results."""
    is_narrowed = asked.filetype or asked.after or asked.before or asked.type != "web"
    return not (asked.prefix or asked.page > 1 or asked.sort != "relevance" or is_narrowed or asked.explain)


def full_matches(found: Results) -> int:
    """How many pages have every word, or else are pinned. A search with none has failed, whatever it lists."""
    matches = found.total if found.total_all is None else found.total_all
    return matches or sum(isinstance(hit, PageHit) and hit.recommended for hit in found.results)


class SearchCounter:
    def __init__(self, collection: Collection, reloader: Reloader, log: Callable[[Exception], None]) -> None:
        self._collection, self._reloader, self._log = collection, reloader, log
        self._lock = threading.Lock()
        self._tallies = defaultdict[str, Tally](Tally)
        self._written_under: object = None  # the day and the blacklists

    def searched(self, query: str, found: Results) -> None:
        with self._lock:
            tally = self._tally(query)
            tally.searches += 1
            tally.results, tally.full_matches = found.total, full_matches(found)

    def take_back(self, query: str) -> None:
        with self._lock:
            self._tally(query).searches -= 1

    def opened(self, query: str) -> None:
        with self._lock:
            self._tally(query).opened += 1

    def _tally(self, query: str) -> Tally:
        has_room = len(self._tallies) < QUERIES_A_DAY or query in self._tallies
        return self._tallies[query] if has_room and len(query) <= LONGEST_QUERY else Tally()

    def write(self) -> None:
        """With nothing to add it still writes on a new day or a new rule, which delete old entries."""
        with self._lock:
            tallies, self._tallies = self._tallies, defaultdict(Tally)
        try:
            rules = self._reloader.engine().blacklists
            if tallies or self._written_under != (date.today(), rules.version):
                add_counts(self._collection, rules, tallies)
                self._written_under = date.today(), rules.version
        except NoIndexError:
            pass
        except OrbwebError as error:
            self._log(error)

    @asynccontextmanager
    async def lifespan(self, _app: object) -> AsyncIterator[None]:
        with background_thread(self._run):
            yield

    def _run(self, stop: threading.Event) -> None:
        while not stop.wait(WRITE_SECONDS):
            self.write()
        self.write()
