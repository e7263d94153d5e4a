"""Recent answers. A cache belongs to one searcher, so a new generation or a new rule starts an empty one."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

from msgspec import Struct

from frontend.search.results import Facets, Hit

_URLS_PER_ENTRY = 50  # on average; an answer with a great many hits pushes out more than its share


class Answer(Struct, gc=False):
    total: int
    hits: list[Hit]
    doubtful: list[str]  # the query's words that may be misspelt
    total_all: int | None = None


Cached = TypeVar("Cached", Answer, Facets)


class AnswerCache(Generic[Cached]):
    def __init__(self, size: int) -> None:
        self._size = size
        self._answers: OrderedDict[Hashable, tuple[Cached, int]] = OrderedDict()
        self._urls = 0
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Cached | None:
        if not self._answers:
            return None
        with self._lock:
            if key not in self._answers:
                return None
            self._answers.move_to_end(key)
            return self._answers[key][0]

    def put(self, key: Hashable, answer: Cached) -> None:
        if not self._size:
            return
        urls = sum(1 + len(getattr(hit, "pages", ())) for hit in getattr(answer, "hits", ()))
        with self._lock:
            if key not in self._answers:
                self._answers[key] = answer, urls
                self._urls += urls
            while len(self._answers) > (self._size if self._urls <= self._size * _URLS_PER_ENTRY else 1):
                self._urls -= self._answers.popitem(last=False)[1][1]
