"""A crawl of part of a collection, some sites or some pages, whose turns are spliced into the rest."""

from collections.abc import Callable, Iterator
from pathlib import Path
from time import time

from msgspec.structs import replace

from index_builder.collection.journal import JOURNAL, Outcome, Visit
from index_builder.collection.sites import SiteLookup, find_seeds, name_of_site
from index_builder.collection.splicing import copy_except, links_into
from index_builder.errors import UsageError
from index_builder.typed_urls import spellings
from index_builder.urls import origin_of
from scrapy_project.frontier.previous import PreviousCrawl
from scrapy_project.frontier.scope import Scope
from scrapy_project.frontier.traps import LinkPath
from scrapy_project.options import CrawlPart, Plan
from scrapy_project.run.draft import Turns, write_turns
from scrapy_project.run.seeds import parse_seeds

_FROM_LINKS = ("pool_size", "admitted", "dropped", "queued", "left_out", "sitemap_urls", "sitemap_dates")


class PartialCrawl:
    def __init__(
        self, plan: Plan, previous: PreviousCrawl, only: str | list[str] | None, pages: str | list[str] | None
    ) -> None:
        """`only` and `pages` are as they were typed."""
        self._previous = previous
        self._lookup = lookup = SiteLookup(plan.seeds, previous.visits())
        self.redirected_seeds = lookup.redirects
        chosen = find_seeds(only.split() if isinstance(only, str) else only or [], plan.seeds)
        self._sites = set(map(name_of_site, chosen))
        self._is_pages_only = bool(pages)
        if pages:
            self.part = CrawlPart(pages=self._find_pages(pages, plan))
            return
        seeds = [seed for seed in plan.seeds if name_of_site(seed) in self._sites]
        # The site's own links may not reach a page that another site links or redirects to.
        linked = [
            old.url
            for old in self.old_visits()
            if old.parent and (self.is_elsewhere(old.parent) or self.is_elsewhere(old.url))
        ]
        if seeds != plan.seeds and not (plan.X or plan.Y):  # under a cap, they would crowd out its own links
            linked += links_into(previous.generation, lookup, self._sites)
        self.part = CrawlPart(seeds, list(dict.fromkeys(url for url in linked if url not in seeds)))

    def _find_pages(self, typed: str | list[str], plan: Plan) -> list[str]:
        scope, origins = Scope(plan), set(map(origin_of, [*plan.seeds, *self.redirected_seeds.values()]))
        for seed, final_url in self.redirected_seeds.items():
            scope.follow_seed(seed, final_url)
        pages = []
        for given in parse_seeds(typed, None, keeps_routes=True).urls:
            urls = spellings(given)
            known = next((url for url in urls if self._previous.visit(url)), None)
            url = known or next((url for url in urls if origin_of(url) in origins), given)
            if not (known or url in scope):
                raise UsageError(
                    f"{url} is not on any of the collection's sites. To add its site, give --add in place of --page."
                )
            if (old := self._previous.visit(url)) and old.outcome is Outcome.STORED:
                # Only its own answer shows whether a redirect's target is gone too.
                pages.append(old.page_url)
            pages.append(url)
        return list(dict.fromkeys(pages))

    def is_elsewhere(self, url: str) -> bool:
        """Whether a link is left for a later crawl."""
        return self._is_pages_only or self._lookup.owner(url) not in {None, *self._sites}

    def link_path(self, page: str) -> LinkPath:
        """How the last crawl reached one of the part's pages."""
        old = self._previous.visit(page)
        return LinkPath(parent=old.parent, depth=old.depth) if old else LinkPath(depth=1)

    def _covers(self, old: Visit) -> bool:
        return self._lookup.owner_of_turn(old) in self._sites

    def old_visits(self) -> Iterator[Visit]:
        """The published turns of the sites that are crawled again."""
        return filter(self._covers, self._previous.visits())

    def splice(self, turns: Callable[[], Turns], folder: Path, records_path: Path) -> None:
        """Write the published crawl's other turns, and then these, as the journal in `folder` and as records."""
        fetched, stored = set(), set()
        for visit, record in turns():
            fetched.add(visit.url)
            if record:
                stored.update(visit.record_urls or [visit.page_url])

        replaced = fetched | stored
        with (folder / JOURNAL).open("wb") as journal, records_path.open("wb", buffering=1 << 20) as records:
            last_position, _ = copy_except(
                self._previous.generation,
                journal,
                records,
                drops_turn=lambda old: old.url in fetched or self._covers(old),
                drops_page=lambda url: url in replaced or self._lookup.owner(url) in self._sites,
            )
            new_turns = self._as_requested(turns()) if self._is_pages_only else turns()
            write_turns(new_turns, journal, records, last_position + 1)

    def _as_requested(self, turns: Turns) -> Turns:
        """The links of single pages are not followed, so each keeps what the last crawl found about them."""
        for visit, record in turns:
            visit.on_request, visit.time = True, int(time())
            if old := self._previous.visit(visit.url):
                for name in _FROM_LINKS:
                    setattr(visit, name, getattr(old, name))
            yield visit, record


def pages_since(previous: PreviousCrawl, began: int) -> list[tuple[Visit, bytes]]:
    """The turns of the single pages that were published while a crawl was stopped."""
    return [
        (visit, previous.record(visit.url) if visit.outcome is Outcome.STORED else b"")
        for visit in previous.visits()
        if visit.on_request and visit.time >= began
    ]


def with_later_pages(turns: Turns, later: list[tuple[Visit, bytes]]) -> Turns:
    """Those turns take the place of the crawl's own, which may be older."""
    urls = {url for visit, _ in later for url in (visit.url, visit.page_url)}
    for visit, record in turns:
        if visit.url not in urls:
            is_replaced = record and visit.page_url in urls
            yield (replace(visit, outcome=Outcome.DUPLICATE), b"") if is_replaced else (visit, record)
    yield from ((replace(visit), record) for visit, record in later)
