"""Everything that one page of results shows: the hits, the way to other pages, the filters."""

import functools
from dataclasses import dataclass
from itertools import islice
from math import ceil

import msgspec

from frontend.search.deadline import Deadline
from frontend.search.engine import SearchEngine
from frontend.search.query.periods import days_ago
from frontend.search.results import Facets, Hit, Results
from frontend.web.parameters import Search
from index_builder.rules.words import MASK

PAGE_SIZE = {"web": 10, "images": 40}
FILTER_CHOICES = 8
PAGES_EACH_SIDE = 3


@dataclass
class Listing:
    found: Results
    partial: Results | None  # with no hits, the pages that have some of the words
    corrected: Results | None  # with none of those either, the corrected spelling's hits
    first_rank: int
    last_page: int
    nearby_pages: range

    @property
    def hits(self) -> list[Hit]:
        return (self.corrected or self.partial or self.found).results


def list_results(engine: SearchEngine, asked: Search, lang: str, deadline: Deadline) -> Listing:
    size = PAGE_SIZE[asked.type]
    search = functools.partial(engine.search, type=asked.type, sort=asked.sort, lang=lang, deadline=deadline)
    found = search(asked.query, page=asked.page, limit=size, match=asked.match, explain=asked.explain)
    partial = corrected = None
    if not found.total and asked.match == "all":
        partial = search(asked.query, limit=size // 2, match="any")
    if not found.total and not (partial and partial.total) and found.suggestion:
        corrected = search(found.suggestion, limit=size // 2)
    last_page = ceil(min(found.total, engine.settings.result_depth) / size)
    start = max(1, min(asked.page - PAGES_EACH_SIDE, last_page - 2 * PAGES_EACH_SIDE))
    nearby_pages = range(start, min(start + 2 * PAGES_EACH_SIDE, last_page) + 1)
    return Listing(found, partial, corrected, (asked.page - 1) * size + 1, last_page, nearby_pages)


def recent_periods() -> list[tuple[str, str]]:
    """Each one's name, and its value for `after`."""
    return [
        (name, days_ago(days)) for name, days in (("Past week", 7), ("Past month", 31), ("Past year", 365))
    ]


def list_filters(engine: SearchEngine, asked: Search, deadline: Deadline) -> Facets:
    """Each filter is counted without its own choice, so that the others stay on offer."""
    without_site = msgspec.structs.replace(asked, site="").query
    without_filetype = msgspec.structs.replace(asked, filetype="").query
    facets = {
        query: engine.facets(query, type=asked.type, match=asked.match, deadline=deadline)
        for query in {without_site, without_filetype}
    }
    # A host with a masked word in it could not be searched for.
    sites = ((site, count) for site, count in facets[without_site].sites.items() if site and MASK not in site)
    filetypes = facets[without_filetype].filetypes.items()
    return Facets(dict(islice(sites, FILTER_CHOICES)), dict(islice(filetypes, FILTER_CHOICES)))
