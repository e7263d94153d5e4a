"""One page of results, and the way to the other pages."""

import functools
from dataclasses import dataclass
from itertools import groupby
from math import ceil

from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.search.results import Hit, PageHit, Results
from frontend.web.parameters import Match, Search

PAGE_SIZE = {"web": 10, "images": 40}
PAGES_EACH_SIDE = 3


class PageSearch(Search, gc=False):
    """People get `match=auto` unless they ask for another."""

    match: Match = "auto"


@dataclass
class Listing:
    found: Results
    partial: Results | None  # with no hits for every word, the pages that have some of them
    suggested: Results | None  # with none of those either, the hits of the suggested query
    first_rank: int
    last_page: int
    nearby_pages: range

    @property
    def hits(self) -> list[Hit]:
        return (self.suggested or self.partial or self.found).results

    @property
    def groups(self) -> list[tuple[bool, list[tuple[int, Hit]]]]:
        """The hits, numbered from 1, and then the related pages; true for those."""
        runs = groupby(enumerate(self.hits, 1), lambda pair: isinstance(pair[1], PageHit) and pair[1].related)
        return [(is_related, list(run)) for is_related, run in runs]


def list_results(engine: SearchEngine, asked: Search, lang: str, deadline: Deadline) -> Listing:
    size = PAGE_SIZE[asked.type]
    search = functools.partial(
        engine.search, type=asked.type, prefix=asked.prefix, sort=asked.sort, lang=lang, deadline=deadline
    )
    found = search(
        asked.query, page=asked.page, limit=size, match=asked.match, spell=asked.spell, explain=asked.explain
    )
    partial = suggested = None
    if not found.total and asked.match == "all":
        partial = search(asked.query, limit=size // 2, match="any")
    if not found.total and not (partial and partial.total) and found.suggestion and asked.spell:
        suggested = search(found.suggestion, limit=size // 2)
    last_page = ceil(min(found.total, engine.settings.result_depth) / size)
    start = max(1, min(asked.page - PAGES_EACH_SIDE, last_page - 2 * PAGES_EACH_SIDE))
    nearby_pages = range(start, min(start + 2 * PAGES_EACH_SIDE, last_page) + 1)
    return Listing(found, partial, suggested, (asked.page - 1) * size + 1, last_page, nearby_pages)
