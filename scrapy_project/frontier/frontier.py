"""The crawl's one source of order. Outcomes arrive in any order; turns are settled strictly in the pool's."""

from collections.abc import Callable

from index_builder.collection.journal import LeftOut, Outcome, Reason, Visit, checksum
from index_builder.rules import Blacklists
from scrapy_project.frontier.admission import Admission
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import ROOT_SITEMAP, FetchResult, Job, ReadResult
from scrapy_project.frontier.pool import Pool
from scrapy_project.frontier.reorder_buffer import ReorderBuffer
from scrapy_project.frontier.traps import LinkPath
from scrapy_project.options import Options, Plan
from scrapy_project.run.previous import PreviousCrawl, place
from scrapy_project.urls import folder_of, site_of, tidy

_REACHED = (Outcome.STORED, Outcome.DUPLICATE, Outcome.NOINDEX)


class Frontier:
    def __init__(
        self,
        options: Options,
        blacklists: Callable[[], Blacklists],
        signed_in: bool,
        lists: HostQueues,
        spool: ReorderBuffer,
        previous: PreviousCrawl | None,
    ) -> None:
        plan = options.plan
        self.pool = Pool(plan.seeds, LinkPath(), plan.X, plan.Y, plan.order == "depth")
        self.stored: set[str] = set()
        self._options = options
        self._seeds = _with_sitemaps(plan)
        self._admission = Admission(options, blacklists, signed_in)
        self._lists = lists
        self._spool = spool
        self._previous = previous

    def replay(self, visit: Visit) -> None:
        """Take a turn as the journal has it."""
        url, link_path = self.pool.take()
        assert url == visit.url
        self.pool.admit(visit.queued, self._note(visit, link_path))
        self._admission.first_mentions(visit.left_out)

    def fetch_ahead(self) -> None:
        urls, depth_first = self.pool.newly_certain(), self._options.plan.order == "depth"
        for url in reversed(urls) if depth_first else urls:
            self._start(Job(url, url, sitemaps=self._seeds.get(url, ())), urgent=depth_first)

    def take_jobs(self, most: int) -> list[Job]:
        jobs = self._lists.take(most)
        if self._previous:
            for job in jobs:
                job.etag, job.last_modified = self._previous.validators(job.target)
        return jobs

    def deliver(self, fetched: FetchResult) -> None:
        if not self._follow(fetched):
            self._spool.put(fetched)

    def settle(self) -> tuple[Visit, bytes] | None:
        """Take the next turn if its outcome is in. Gives the visit, and the record to store if any."""
        while (url := self.pool.head) and (fetched := self._spool.pop(url)):
            # A seed that was settled since this outcome arrived may have brought its target into scope.
            if not self._follow(fetched):
                return self._take_turn(fetched)
        return None

    def _start(self, job: Job, urgent: bool) -> None:
        if job.target in self.stored and job.url not in self._seeds:
            self._spool.put(FetchResult(job, Outcome.DUPLICATE))
        else:
            self._lists.add(job, urgent)

    def _follow(self, fetched: FetchResult) -> bool:
        job, target = fetched.job, fetched.location
        if not target or self._redirect_refusal(fetched):
            return False
        self._start(Job(job.url, target, job.redirects + 1, fetched.cookies, job.sitemaps), urgent=True)
        return True

    def _redirect_refusal(self, fetched: FetchResult) -> tuple[Outcome, str] | None:
        """The blacklist and robots.txt have their say when the hop is about to be requested."""
        job, target, limits = fetched.job, fetched.location, self._options.limits
        if job.redirects >= limits.redirects:
            return Outcome.FAILED, f"it redirects more than {limits.redirects} times"
        if len(target) > limits.url_characters:
            return Outcome.FAILED, f"it redirects to a URL of over {limits.url_characters} characters"
        if self._admission.signs_out(target):
            return Outcome.OUT_OF_SCOPE, "it redirects to a sign-out address"
        if job.url not in self._seeds and target not in self._admission.scope:
            return Outcome.OUT_OF_SCOPE, ""
        return None

    def _take_turn(self, fetched: FetchResult) -> tuple[Visit, bytes]:
        url, link_path = self.pool.take()
        visit = Visit(
            position=self.pool.taken,
            url=url,
            outcome=fetched.outcome,
            parent=link_path.parent,
            depth=link_path.depth,
        )
        reading = self._judge(visit, fetched)
        record = place(reading.record, visit) if reading.record else b""
        visit.checksum = checksum(record) if record else 0
        visit.traits = reading.traits
        visit.links = [] if record else reading.links
        visit.sitemap_urls = fetched.sitemap_urls
        if self._previous:
            self._previous.complete(visit, record, fetched.sitemaps_failed or fetched.transient)
        self._admit(visit, reading, self._note(visit, link_path))
        self.fetch_ahead()
        return visit, record

    def _judge(self, visit: Visit, fetched: FetchResult) -> ReadResult:
        """Fill in how the turn ended, and give what it has to store and to follow."""
        job, reading = fetched.job, fetched.reading
        target = tidy(job.target) if job.redirects else visit.url
        visit.status, visit.detail, visit.time = fetched.status, fetched.detail, fetched.time
        visit.etag, visit.last_modified = fetched.etag, fetched.last_modified
        if fetched.location and (refusal := self._redirect_refusal(fetched)):
            visit.outcome, visit.detail = refusal
            target = fetched.location if visit.outcome is Outcome.OUT_OF_SCOPE else visit.url
        if visit.url in self.stored:
            target = visit.url
        elif self._previous and target not in self.stored and (fetched.transient or fetched.status == 304):
            target, reading = self._previous.reuse(visit, target)
        visit.final_url = "" if target == visit.url else target
        if target not in self.stored:
            return reading or ReadResult()
        # Whether it was fetched ahead or not, a duplicate reads the same.
        visit.outcome, visit.status, visit.time = Outcome.DUPLICATE, 200, 0
        visit.detail = visit.etag = visit.last_modified = visit.change = ""
        return ReadResult()

    def _note(self, visit: Visit, link_path: LinkPath) -> LinkPath:
        """All that a turn changes apart from the pool's links. A replay goes through here too."""
        if visit.final_url and visit.outcome in _REACHED:
            self.pool.mark_seen(visit.final_url)
            if visit.url in self._seeds:
                self._admission.scope.follow_seed(visit.url, visit.final_url)
        if visit.outcome is Outcome.STORED:
            self.stored.add(visit.page_url)
        return self._admission.traps.extend(link_path, visit.page_url, visit.traits)

    def _admit(self, visit: Visit, reading: ReadResult, link_path: LinkPath) -> None:
        pool, admission = self.pool, self._admission
        links = (
            list(dict.fromkeys(reading.links + visit.sitemap_urls)) if visit.sitemap_urls else reading.links
        )
        left_out = [link for link in reading.withheld if link.url not in pool.processed]
        candidates = []
        for url in pool.unseen(links):
            if url in admission.scope.outside:
                continue
            if refusal := admission.refusal(url, link_path):
                left_out.append(refusal)
            else:
                candidates.append(url)
        size = len(pool.waiting)
        visit.queued, dropped = pool.admit(candidates, link_path)
        visit.left_out = admission.first_mentions(
            left_out + [LeftOut(url, Reason.POOL_FULL) for url in dropped]
        )
        visit.pool_size, visit.admitted, visit.dropped = (
            len(pool.waiting),
            len(pool.waiting) - size,
            len(dropped),
        )

    def forget(self) -> None:
        """Free the memory of a finished crawl, which the build will want."""
        del self.pool, self.stored, self._admission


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
