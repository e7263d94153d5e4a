"""The X/Y algorithm as a plain data structure: the URL Pool and the Processed URL Pool."""

from collections import OrderedDict
from typing import Generic, TypeVar

Origin = TypeVar("Origin")


class Pool(Generic[Origin]):
    """At most `capacity` (X) URLs wait, and `budget` (Y) are taken; 0 is no limit.

    Each URL carries its origin: whatever the caller wants to know about how it was reached.
    """

    def __init__(
        self, seeds: list[str], origin: Origin, capacity: int, budget: int, depth_first: bool
    ) -> None:
        self.waiting: OrderedDict[str, Origin] = OrderedDict.fromkeys(seeds, origin)
        self.processed: set[str] = set()
        self.taken = 0
        self._capacity = capacity
        self._budget = budget
        self._depth_first = depth_first
        self._certain = seeds[: budget or None]

    @property
    def head(self) -> str | None:
        """The URL whose turn is next, or None when the crawl is over."""
        if self._budget and self.taken >= self._budget:
            return None
        return next(iter(self.waiting), None)

    def take(self) -> tuple[str, Origin]:
        url, origin = self.waiting.popitem(last=False)
        self.processed.add(url)
        self.taken += 1
        return url, origin

    def mark_seen(self, url: str) -> None:
        """A redirect has led here. If the URL is waiting, it still has its turn."""
        if url not in self.waiting:
            self.processed.add(url)

    def unseen(self, urls: list[str]) -> list[str]:
        """The links that could change the pool. Depth first, a waiting one can: it moves to the front."""
        processed, waiting = self.processed, () if self._depth_first else self.waiting
        return [url for url in urls if url not in waiting and url not in processed]

    def admit(self, urls: list[str], origin: Origin) -> tuple[list[str], list[str]]:
        """Offer one page's unseen links in order. Gives those queued, and those that found no room."""
        queued, dropped = [], []
        for url in urls:
            if url not in self.waiting:
                if self._capacity and len(self.waiting) >= self._capacity:
                    dropped.append(url)
                    continue
                if not self._budget or self.taken + len(self.waiting) < self._budget:
                    self._certain.append(url)
            self.waiting[url] = origin
            queued.append(url)
        if self._depth_first:
            for url in reversed(queued):
                self.waiting.move_to_end(url, last=False)
        return queued, dropped

    def newly_certain(self) -> list[str]:
        """The URLs that are now sure to have a turn, and may be fetched ahead. Ask once after each turn.

        Breadth first, nothing overtakes a waiting URL, so all within the budget are sure. Depth first,
        anything can, so with a budget only the head is.
        """
        certain, self._certain = self._certain, []
        if self._depth_first and self._budget:
            return [head] if (head := self.head) else []
        return [url for url in certain if url in self.waiting]
