"""One run of a crawl on a collection: whether it resumes, refreshes or replaces, and how it is published."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, suppress

import msgspec

from index_builder.collection import Collection
from index_builder.collection.journal import JOURNAL, RECORDS, Visit, aliases
from index_builder.collection.manifest import INDEX, read_manifest, sum_file
from index_builder.errors import OrbwebError
from index_builder.rules import Blacklists
from scrapy_project.download.credentials import load_credentials
from scrapy_project.frontier.frontier import Frontier
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.reorder_buffer import ReorderBuffer
from scrapy_project.options import Arguments
from scrapy_project.run.draft import Draft
from scrapy_project.run.losses import assess
from scrapy_project.run.planning import decide_options, encode_saved, read_saved
from scrapy_project.run.previous import PreviousCrawl
from scrapy_project.run.report import Report, explain_failed_addition, explain_no_page
from scrapy_project.run.totals import Totals
from scrapy_project.workers.builder import Builder, Built

BUILT = "built.json"


class Run:
    def __init__(self, arguments: Arguments, cleanup: ExitStack) -> None:
        self.arguments = arguments
        self.collection = collection = Collection(arguments.output)
        self.totals = Totals()
        self.builder = Builder(cleanup)
        self._cleanup = cleanup
        if is_locked := collection.output.is_dir():  # otherwise bad usage would leave a folder behind
            cleanup.enter_context(collection.lock())
        self._current = collection.current() if (collection.output / "current").is_dir() else None
        published, unfinished = read_saved(self._current), read_saved(collection.unfinished())
        self.options = decide_options(arguments, published, unfinished)
        self.credentials = load_credentials(self.options.access.credentials)
        self.blacklists = collection.watch_blacklists(arguments.blacklists, arguments.ignore).current
        if not is_locked:
            cleanup.enter_context(collection.lock())

        plan = self.options.plan
        self._resumes = bool(unfinished and unfinished.plan == plan and not arguments.restart)
        self._abandons = bool(unfinished and unfinished.plan != plan)
        adds = arguments.add or bool(unfinished and unfinished.plan == plan and unfinished.refreshes)
        self._continues = bool(
            published and (published.plan == plan or (adds and set(published.plan.seeds) <= set(plan.seeds)))
        )
        # What `orbweb index` published of an unfinished first crawl is nothing to refresh.
        refreshes = self._continues and not (self._resumes and unfinished and not unfinished.refreshes)
        self._new_seeds = set(plan.seeds) - set(published.plan.seeds) if published and adds else set()
        self._previous = self._open_previous() if refreshes else None
        self.draft = Draft(collection, encode_saved(self.options, refreshes), cleanup)
        self.report = Report(arguments, collection.output, self.options.plan, self.totals, self.blacklists)
        cleanup.callback(self.report.end_progress)

    def _open_previous(self) -> PreviousCrawl | None:
        if not (
            self._current and (self._current / JOURNAL).is_file() and (self._current / RECORDS).is_file()
        ):
            return None
        previous = PreviousCrawl(
            self._current, self.blacklists, bool(self.credentials), not self.arguments.restart
        )
        self._cleanup.callback(previous.close)
        return previous

    def begin(self, lists: HostQueues) -> Iterator[bytes]:
        """Set up the crawl, and replay what an earlier run had settled. Gives that run's records."""
        spool = ReorderBuffer(self.collection.output)
        self._cleanup.callback(spool.close)
        self.crawl = Frontier(
            self.options, self.blacklists, bool(self.credentials), lists, spool, self._previous
        )
        if self._resumes:
            for visit, record in self.draft.resume():
                self.crawl.replay(visit)
                self.totals.count(visit)
                if record:
                    yield record
        self.report.begin(self.crawl.pool.taken, self._previous is not None, self._abandons)
        self.crawl.fetch_ahead()

    def note(self, visit: Visit, record: bytes) -> None:
        self.draft.write_visit(visit)
        self.totals.count(visit)
        self.report.turn(visit, record)
        if record and visit.change not in ("unchanged", "kept"):
            self.builder.prepare()

    def publish(self) -> None:
        """Build the index of the finished crawl and make it current, unless that would do harm."""
        totals, blacklists, gone = self.totals, self.blacklists(), None
        waiting = len(self.crawl.pool.waiting)
        if totals.pages == totals.changes["kept"]:
            self.draft.discard()
            raise OrbwebError(explain_no_page(totals, has_index=self._current is not None))
        failed = [visit for visit in totals.failed_seeds if visit.url in self._new_seeds]
        if failed and len(failed) == len(self._new_seeds):  # a mistyped seed would be saved for good
            self.draft.discard()
            raise OrbwebError(explain_failed_addition(failed[0]))
        if self._previous:
            gone = self._count_gone(self._previous, blacklists)
            self._previous.close()
        self.crawl.forget()
        built = self._keep_index(blacklists) or self._build_index(blacklists)
        (self.draft.folder / BUILT).write_bytes(msgspec.json.encode(built))
        paths = self.collection.blacklist_paths(self.arguments.blacklists, self.arguments.ignore)
        self.collection.remember_blacklists(*paths)
        published = self.collection.publish(
            self.draft.folder, pages=built.pages, replaces=not self._continues
        )
        self.report.summary(built, gone, waiting, published.notice(self.collection.output))

    def _count_gone(self, previous: PreviousCrawl, blacklists: Blacklists) -> int:
        """Raises if the refresh would lose too much."""
        if self.totals.changes["unchanged"] == self.totals.pages == previous.pages:
            return 0
        gone, objection = assess(self.draft.folder, previous, self.crawl.stored, blacklists)
        if objection and not self.arguments.force:
            self.draft.discard()
            raise OrbwebError(self.report.explain_held_back(objection))
        return gone

    def _keep_index(self, blacklists: Blacklists) -> Built | None:
        draft, current = self.draft.folder, self._current
        if not (current and self._previous) or self.totals.changes["added"] or self.totals.changes["changed"]:
            return None
        from index_builder.format import verify_index

        with suppress(OrbwebError, FileNotFoundError, msgspec.DecodeError, UnicodeError):
            built = msgspec.json.decode((current / BUILT).read_bytes(), type=Built)
            same_records = read_manifest(current).files.get(RECORDS) == sum_file(draft / RECORDS)
            if same_records and built.rules == blacklists.version and aliases(current) == aliases(draft):
                verify_index(current / INDEX)
                shutil.copytree(current / INDEX, draft / INDEX, dirs_exist_ok=True)
                return built
        return None

    def _build_index(self, blacklists: Blacklists) -> Built:
        self.report.indexing()
        draft, pages = self.draft.folder, self.totals.pages
        if self.totals.rules == {blacklists.version}:
            return self.builder.build(draft, draft, blacklists, pages)
        # The lists were edited during the crawl, so the records are filtered again.
        with self.collection.workspace() as workspace:
            built = self.builder.build(draft, workspace, blacklists, pages)
            shutil.rmtree(draft / INDEX, ignore_errors=True)
            for name in (INDEX, RECORDS):
                (workspace / name).replace(draft / name)
        return built
