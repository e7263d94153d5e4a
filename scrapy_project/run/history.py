"""How a crawl relates to the collection's published crawl, and to its unfinished one."""

from time import time

from index_builder.collection import Collection
from scrapy_project.options import Arguments, CrawlPart, Options, Plan
from scrapy_project.run.planning import Saved, read_saved, saved_access


class History:
    def __init__(self, collection: Collection, arguments: Arguments, plan: Plan) -> None:
        self._arguments = arguments
        self.current = collection.find_current()
        self._published = published = read_saved(self.current)
        unfinished = read_saved(collection.unfinished())
        self._unfinished = unfinished
        self._stopped = stopped = unfinished if unfinished and unfinished.plan == plan else None

        old_seeds, seeds = set(published.plan.seeds if published else ()), set(plan.seeds)
        adds = arguments.add or bool(stopped and stopped.refreshes)
        self.new_seeds = seeds - old_seeds if published and adds else set()
        # Any other crawl replaces the collection.
        self.continues = bool(published and (published.plan == plan or (adds and old_seeds <= seeds)))
        # What `orbweb index` published of an unfinished first crawl is nothing to refresh.
        is_first = bool(stopped and not (stopped.refreshes or arguments.restart))
        self.refreshes = self.continues and not is_first

    @property
    def stopped_addition(self) -> list[str]:
        """The seeds of a stopped `--add --only`, which a plain `orbweb crawl` resumes as it began."""
        stopped = self._stopped
        return stopped.part.seeds if stopped and stopped.part and self.new_seeds else []

    @property
    def spares_draft(self) -> bool:
        """Whether this crawl runs beside the unfinished one, in a temporary folder."""
        arguments, is_other = self._arguments, self._unfinished and not self._stopped
        return bool(arguments.page or (arguments.only and not arguments.add and is_other))

    def resumes(self, part: CrawlPart | None) -> bool:
        return self._was_stopped(part) and not self._arguments.restart

    def abandons_draft(self, part: CrawlPart | None) -> bool:
        return bool(self._unfinished) and not (self.spares_draft or self._was_stopped(part))

    def outdates_draft(self, seeds: list[str]) -> bool:
        """Whether the unfinished crawl that this one spares has older copies of these sites."""
        other = self._unfinished
        return bool(other and self.spares_draft and set(seeds) & set((other.part or other.plan).seeds))

    def _was_stopped(self, part: CrawlPart | None) -> bool:
        return self._stopped is not None and self._stopped.part == part

    def to_save(self, options: Options, signed_in: bool, part: CrawlPart | None) -> Saved:
        """The draft's `options.json`."""
        resumed = self._stopped if self.resumes(part) else None
        return Saved(
            options.plan,
            saved_access(options.access),
            options.guessed,
            self.refreshes,
            signed_in=signed_in or bool(resumed and resumed.signed_in),
            baselines=self._published.baselines if self._published and self.refreshes else {},
            part=part,
            began=resumed.began if resumed else int(time()),
        )
