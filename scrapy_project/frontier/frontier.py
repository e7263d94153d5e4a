"""The crawl's one source of order. Results arrive in any order; turns are taken strictly in the pool's."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from msgspec.structs import replace

from index_builder.collection.journal import LeftOut, Outcome, Reason, Visit
from index_builder.rules import Blacklists
from index_builder.urls import folder_of, site_of, tidy
from scrapy_project.frontier.admission import Admission
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import ROOT_SITEMAP, FetchResult, Job, PageSummary
from scrapy_project.frontier.pool import Pool
from scrapy_project.frontier.previous import PreviousCrawl
from scrapy_project.frontier.reorder_buffer import ReorderBuffer
from scrapy_project.frontier.traps import LinkPath
from scrapy_project.items import is_page, place
from scrapy_project.options import CrawlPart, Options, Plan

_REACHED = (Outcome.STORED, Outcome.DUPLICATE, Outcome.NOINDEX)


@dataclass(slots=True)
class Turn:
    """One URL taken from the pool. Its items go through the pipelines, and then it is written."""

    visit: Visit
    record: bytes = b""  # an earlier run's JSON lines, or those that the items become
    items: list[Any] = field(default_factory=list)
    is_written: bool = False  # by the run that this one resumes
    current_item: Any = None  # the one that is in the pipelines
    item_done: asyncio.Event = field(default_factory=asyncio.Event)
    drop_reason: str = ""

    @property
    def is_stored(self) -> bool:
        return self.visit.outcome is Outcome.STORED

    def add_record(self, url: str, line: bytes) -> None:
        self.record += line
        self.visit.record_urls.append(url)


class PartialScope(Protocol):
    """What a crawl of some sites or pages of a collection covers."""

    part: CrawlPart
    redirected_seeds: dict[str, str]

    def is_elsewhere(self, url: str) -> bool: ...

    def link_path(self, page: str) -> LinkPath: ...


class Frontier:
    def __init__(
        self,
        options: Options,
        blacklists: Callable[[], Blacklists],
        signed_in: bool,
        queues: HostQueues,
        buffer: ReorderBuffer,
        previous: PreviousCrawl | None,
        partial: PartialScope | None = None,
    ) -> None:
        plan = options.plan
        part = partial.part if partial else CrawlPart(plan.seeds)
        budget = plan.Y if part.seeds else 0
        self.pool = Pool(part.seeds + part.pages, LinkPath(), plan.X, budget, plan.order == "depth")
        self.buffer = buffer
        self._options = options
        self._blacklists = blacklists
        self._seeds = _with_sitemaps(replace(plan, seeds=part.seeds))
        self._admission = Admission(options, blacklists, signed_in)
        self._queues = queues
        self._previous = previous
        self._stored: set[str] = set()
        self._requests: dict[str, bytes] = {}  # of the waiting URLs that a callback asked for
        self._dates: dict[str, str] = {}  # from sitemaps
        self._partial = partial
        if partial:
            self.pool.waiting.update((page, partial.link_path(page)) for page in part.pages)
            for seed, final_url in partial.redirected_seeds.items():
                self._admission.scope.follow_seed(seed, final_url)

    def replay(self, visit: Visit) -> None:
        """Take a turn as the journal has it."""
        url, link_path = self.pool.take()
        assert url == visit.url
        self.pool.admit(visit.queued, self._note(visit, link_path))
        self._admission.first_mentions(visit.left_out)
        self._requests |= visit.requests

    def fetch_ahead(self) -> None:
        urls, depth_first = self.pool.newly_certain(), self._options.plan.order == "depth"
        for url in reversed(urls) if depth_first else urls:
            job = Job(url, url, request=self._requests.pop(url, b""))
            if url in self._seeds:
                job.is_seed, job.sitemaps = True, self._seeds[url]
            self._start(job, urgent=depth_first)

    def take_jobs(self, most: int) -> list[Job]:
        jobs = self._queues.take(most)
        if self._previous:
            for job in jobs:
                job.etag, job.last_modified = (
                    ("", "") if job.request else self._previous.validators(job.target)
                )
        return jobs

    def deliver(self, result: FetchResult) -> None:
        if not self._follow(result):
            self.buffer.put(result)

    def next_turn(self) -> Turn | None:
        """Take the next turn if its result is in."""
        while (url := self.pool.head) and (result := self.buffer.pop(url)):
            # A seed whose turn came after this result did may have brought its target into scope.
            if not self._follow(result):
                return self._take_turn(result)
        return None

    def _start(self, job: Job, urgent: bool) -> None:
        if job.target in self._stored and not job.is_seed:
            self.buffer.put(FetchResult(job, Outcome.DUPLICATE))
        else:
            self._queues.add(job, urgent)

    def _follow(self, result: FetchResult) -> bool:
        job = result.job
        if not result.location or self._redirect_refusal(result):
            return False
        hop = replace(job, target=result.location, redirects=job.redirects + 1, cookies=result.cookies)
        hop.is_temporary |= result.status in (302, 303, 307)
        hop.request = result.retry or job.request
        self._start(hop, urgent=True)
        return True

    def _redirect_refusal(self, result: FetchResult) -> tuple[Outcome, str] | None:
        """The blacklist and robots.txt have their say when the hop is about to be requested."""
        job, target, limits = result.job, result.location, self._options.limits
        if job.redirects >= limits.redirects:
            return Outcome.FAILED, f"it redirects more than {limits.redirects} times"
        if len(target) > limits.url_characters:
            return Outcome.FAILED, f"it redirects to a URL of over {limits.url_characters} characters"
        if not job.is_seed and target not in self._admission.scope:
            return Outcome.OUT_OF_SCOPE, ""
        if target != job.target and (link := self._admission.action(target, is_listed=job.is_seed)):
            return Outcome.ACTION, link.detail or "it redirects to a sign-out address"
        return None

    def _take_turn(self, result: FetchResult) -> Turn:
        url, link_path = self.pool.take()
        visit = Visit(
            position=self.pool.taken,
            url=url,
            outcome=result.outcome,
            parent=link_path.parent,
            depth=link_path.depth,
            requests=result.requests,
        )
        page = self._conclude(visit, result)
        visit.traits, visit.links = page.traits, page.links
        visit.sitemap_urls, visit.sitemap_dates = result.sitemap_urls, result.sitemap_dates
        if (
            self._previous
            and (result.sitemaps_failed or result.transient)
            and (old := self._previous.visit(url))
        ):
            visit.sitemap_urls = list(dict.fromkeys(old.sitemap_urls + visit.sitemap_urls))
            visit.sitemap_dates = old.sitemap_dates | visit.sitemap_dates
        self._admit(visit, page, self._note(visit, link_path))
        self.fetch_ahead()
        items = [] if visit.outcome is Outcome.DUPLICATE else result.items
        for item in filter(is_page, items):
            place(
                item, visit.depth, visit.position, self._dates.get(visit.page_url) or self._dates.get(url, "")
            )
        return Turn(visit, page.record, items)

    def _conclude(self, visit: Visit, result: FetchResult) -> PageSummary:
        """Fill in how the turn ended, and give what it has to follow."""
        job, page = result.job, result.page
        target = tidy(job.target) if job.redirects else visit.url
        visit.status, visit.detail, visit.time = result.status, result.detail, result.time
        visit.etag, visit.last_modified = result.etag, result.last_modified
        if result.location and (refusal := self._redirect_refusal(result)):
            visit.outcome, visit.detail = refusal
            result.transient = visit.outcome is Outcome.FAILED  # a redirect loop is a fault that sites mend
            target = visit.url if result.transient else result.location
        if visit.url in self._stored:
            target = visit.url
        elif self._previous and target not in self._stored and (result.transient or result.status == 304):
            target, page = self._previous.reuse(visit, target)
        visit.final_url = "" if target == visit.url else target
        visit.temporary |= job.is_temporary and bool(visit.final_url)
        if target not in self._stored:
            if (
                page
                and visit.outcome is Outcome.STORED
                and (rule := self._blacklists().noindex.match(target))
            ):
                visit.outcome, visit.detail, visit.change = Outcome.NOINDEX, str(rule), ""
                page.record, result.items = b"", []
            return page or PageSummary()
        # Whether it was fetched ahead or not, a duplicate reads the same.
        visit.outcome, visit.status, visit.time, visit.requests = Outcome.DUPLICATE, 200, 0, {}
        visit.detail = visit.etag = visit.last_modified = visit.change = ""
        return PageSummary()

    def _note(self, visit: Visit, link_path: LinkPath) -> LinkPath:
        """All that a turn changes apart from the pool's links. A replay goes through here too."""
        is_page = visit.outcome is Outcome.STORED or (visit.outcome is Outcome.DROPPED and bool(visit.time))
        if visit.final_url and (is_page or visit.outcome in _REACHED):
            self.pool.mark_seen(visit.final_url)
            if visit.url in self._seeds:
                self._admission.scope.follow_seed(visit.url, visit.final_url)
        self._dates |= visit.sitemap_dates
        if is_page:
            self._stored.add(visit.page_url)
        return self._admission.traps.extend(link_path, visit.page_url, visit.traits)

    def _admit(self, visit: Visit, page: PageSummary, link_path: LinkPath) -> None:
        pool, admission, listed = self.pool, self._admission, set(visit.sitemap_urls)
        links = page.links
        if listed or visit.requests:
            links = list(dict.fromkeys([*links, *visit.requests, *visit.sitemap_urls]))
        left_out = [link for link in page.withheld if link.url not in pool.processed]
        candidates = []
        for url in pool.unseen(links):
            if url in admission.scope.outside or (self._partial and self._partial.is_elsewhere(url)):
                continue
            if refusal := admission.refusal(url, link_path, url in listed):
                left_out.append(refusal)
            else:
                candidates.append(url)
        size = len(pool.waiting)
        if visit.requests:
            visit.requests = {url: visit.requests[url] for url in candidates if url in visit.requests}
            self._requests |= visit.requests
        visit.queued, dropped = pool.admit(candidates, link_path)
        visit.left_out = admission.first_mentions(
            left_out + [LeftOut(url, Reason.POOL_FULL) for url in dropped]
        )
        visit.pool_size = len(pool.waiting)
        visit.admitted = visit.pool_size - size
        visit.dropped = len(dropped)


def _with_sitemaps(plan: Plan) -> dict[str, tuple[str, ...]]:
    """Each seed, with the usual places for a sitemap that no earlier seed has: its folder, and the root."""
    seeds: dict[str, tuple[str, ...]] = dict.fromkeys(plan.seeds, ())
    taken = set()
    for seed in plan.seeds if plan.sitemaps and plan.depth != 0 else ():
        for path in (folder_of(seed) + ROOT_SITEMAP[1:], ROOT_SITEMAP):
            if (site_of(seed), path) not in taken:
                taken.add((site_of(seed), path))
                seeds[seed] += (path,)
    return seeds
