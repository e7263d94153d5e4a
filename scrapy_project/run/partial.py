"""A crawl of part of a collection, some sites or some pages, whose turns are spliced into the rest."""

from collections.abc import Callable, Iterator
from pathlib import Path
from time import time

from msgspec.structs import replace

from index_builder.collection.journal import JOURNAL, Outcome, Visit
from index_builder.collection.sites import SiteLookup, find_seeds, name_of_site
from index_builder.collection.splicing import copy_except
from index_builder.errors import UsageError
from index_builder.typed_urls import spellings
from index_builder.urls import origin_of
from scrapy_project.frontier.previous import PreviousCrawl
from scrapy_project.frontier.scope import Scope
from scrapy_project.options import Part, Plan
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
        if pages:
            self.part = Part(pages=self._find_pages(pages, plan))
            return
        seeds = [seed for seed in plan.seeds if name_of_site(seed) in self._sites]
        # The site's own links may not reach a page that another site's link or redirect led to.
        linked = (
            old.url
            for old in self.old_visits()
            if old.parent and (self.is_elsewhere(old.parent) or self.is_elsewhere(old.url))
        )
        self.part = Part(seeds, list(dict.fromkeys(url for url in linked if url not in seeds)))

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
                pages.append(
                    old.page_url
                )  # only its own answer shows whether a redirect's target is gone too
            pages.append(url)
        return list(dict.fromkeys(pages))

    def is_elsewhere(self, url: str) -> bool:
        """Whether a link is left for a later crawl."""
        return not self._sites or self._lookup.owner(url) not in {None, *self._sites}

    def _is_within(self, url: str) -> bool:
        return bool(self._sites) and self._lookup.owner(url) in self._sites

    def old_visits(self) -> Iterator[Visit]:
        """The published turns of the sites that are crawled again."""
        visits = self._previous.visits()
        return (
            old
            for old in visits
            if self._is_within(old.page_url if old.outcome is Outcome.STORED else old.url)
        )

    def splice(self, generation: Path, turns: Callable[[], Turns], folder: Path, records_path: Path) -> None:
        """Write the generation's other turns, and then these, as the journal in `folder` and as records."""
        fetched, stored = set(), set()
        for visit, record in turns():
            fetched.add(visit.url)
            if record:
                stored.update(visit.record_urls or [visit.page_url])

        def drops_turn(url: str) -> bool:
            return url in fetched or self._is_within(url)

        with (folder / JOURNAL).open("wb") as journal, records_path.open("wb", buffering=1 << 20) as records:
            copied = copy_except(
                generation, journal, records, drops_turn, lambda url: url in stored or drops_turn(url)
            )
            write_turns(self._with_origins(turns()), journal, records, copied.last_position + 1)

    def _with_origins(self, turns: Turns) -> Turns:
        """A page that was asked for directly keeps what the last full crawl found about its links."""
        pages = set(self.part.pages)
        for visit, record in turns:
            if visit.url in pages:
                if not self._sites:
                    visit.on_request, visit.time = True, int(time())
                if old := self._previous.visit(visit.url):
                    visit.parent, visit.depth = old.parent, old.depth
                    for name in _FROM_LINKS if visit.on_request else ():
                        setattr(visit, name, getattr(old, name))
                else:
                    visit.depth = 1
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
