"""One run of a crawl on a collection: it writes each turn to the draft, and publishes that at the end."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from time import time

from msgspec.structs import replace

from index_builder.collection import Collection
from index_builder.collection.journal import JOURNAL, RECORDS, Outcome, Visit, checksum
from index_builder.collection.manifest import is_private
from index_builder.collection.sites import Attempt, note_attempts
from index_builder.collection.sources import Sources
from index_builder.errors import OrbwebError, UsageError
from index_builder.publishing import build_and_publish
from index_builder.rules import Blacklists
from index_builder.urls import site_of
from scrapy_project.frontier.frontier import Turn
from scrapy_project.frontier.previous import PreviousCrawl
from scrapy_project.options import Arguments, Options, Plan
from scrapy_project.run.draft import Draft, Turns, write_turns
from scrapy_project.run.history import History
from scrapy_project.run.partial import PartialCrawl, pages_since, with_later_pages
from scrapy_project.run.planning import write_saved
from scrapy_project.run.report import (
    Report,
    describe,
    explain_failed_addition,
    explain_no_browser,
    explain_no_page,
)
from scrapy_project.run.soundness import Refresh, Verdict, judge, judge_pages
from scrapy_project.run.totals import Totals
from scrapy_project.workers.builder import Builder


class Run:
    def __init__(
        self,
        arguments: Arguments,
        options: Options,
        signed_in: bool,
        blacklists: Callable[[], Blacklists],
        is_customized: bool,
        cleanup: ExitStack,
    ) -> None:
        """With `is_customized`, the user's own code shapes the records, so it must be given every page whole."""
        plan = options.plan
        if not plan.seeds:
            how = "`orbweb crawl URL`" if arguments.whole else "-a seed=URL"
            raise UsageError(f"No seed was given, and there is no saved crawl to refresh. Give one: {how}.")
        self.collection = collection = Collection(arguments.output, arguments.blacklists, arguments.ignore)
        cleanup.enter_context(collection.lock())
        self.totals = Totals()
        self.builder = Builder(cleanup)
        self.report = Report(arguments, collection.output, plan, self.totals, blacklists)
        cleanup.callback(self.report.end_progress)
        self.turn: Turn | None = None  # the one that is being taken
        self._force = arguments.force
        self._blacklists = blacklists
        self._is_customized = is_customized
        self._waiting: int | None = None  # the URLs that are left in the pool, once the crawl is over

        self._history = history = History(collection, arguments, plan)
        fetches_whole = arguments.restart or is_customized
        self.previous = self._open_previous(signed_in, None if fetches_whole else options.reader, cleanup)
        self.partial = self._choose_part(arguments, plan)
        self._part = part = self.partial.part if self.partial else None
        self._seeds = part.seeds if part else plan.seeds  # those that this run crawls
        self._is_pages_only = bool(arguments.page)
        self._saved = history.to_save(options, signed_in, part)
        self._draft = Draft(collection, self._saved, cleanup, is_temporary=history.spares_draft)

    def _open_previous(self, signed_in: bool, reader: str | None, cleanup: ExitStack) -> PreviousCrawl | None:
        current = self._history.current if self._history.refreshes else None
        if not (current and (current / JOURNAL).is_file() and (current / RECORDS).is_file()):
            return None
        return cleanup.enter_context(closing(PreviousCrawl(current, self._blacklists, signed_in, reader)))

    def _choose_part(self, arguments: Arguments, plan: Plan) -> PartialCrawl | None:
        only = arguments.only if arguments.is_partial else self._history.stopped_addition
        if self.previous and (only or arguments.page):
            return PartialCrawl(plan, self.previous, only, arguments.page)
        if arguments.is_partial:
            raise UsageError(
                "--only and --page need a finished crawl, and keep its X, Y, order, depth, scope and sitemaps. "
                "Run the command without them first."
            )
        return None

    @property
    def advice(self) -> str:
        """For a crawl that has stopped early."""
        if self._history.spares_draft or (self._history.current and not self._history.continues):
            return "Run the same command to go on."
        return "Run the same command to go on, or `orbweb index` to search what has been gathered."

    def resume(self) -> Iterator[tuple[Visit, bytes]]:
        """The turns that an earlier run of this crawl has written."""
        return self._draft.resume() if self._history.resumes(self._part) else iter(())

    def begin(self) -> None:
        urls = self._part.pages if self._part and self._is_pages_only else self._seeds
        refreshes = bool(self.previous and not self._history.new_seeds.issuperset(urls))
        abandons = self._history.abandons_draft(self._part)
        self.report.begin(urls, self.totals.outcomes.total(), refreshes, abandons)

    def end_turn(self, turn: Turn) -> None:
        """Write a turn whose items have been through the pipelines."""
        visit, record = turn.visit, turn.record
        if not turn.is_written:
            self._complete(visit, turn)
            self._draft.write(visit, record)
        self.totals.count(visit)
        self.totals.other_items += len(turn.items) * (not record and not turn.drop_reason)
        if not turn.is_written:
            self.report.turn(visit, record)
        # Not before a resumed draft has been cut to its whole turns.
        if record and visit.change not in ("unchanged", "kept") and not turn.is_written:
            self.builder.prepare(None if self.partial else self._draft.records, self._blacklists)

    def _complete(self, visit: Visit, turn: Turn) -> None:
        if self._is_customized:
            visit.etag = visit.last_modified = ""
        if turn.record:
            visit.checksum = checksum(turn.record)
            visit.links = visit.links if self._is_customized else []  # the record has them
            visit.record_urls = visit.record_urls if visit.record_urls != [visit.page_url] else []
            if self.previous and not visit.change:
                visit.change = self.previous.change(visit, turn.record)
        elif turn.is_stored:
            visit.outcome = Outcome.DROPPED
            visit.detail = turn.drop_reason or "the spider gave no item with a url and a text"

    def finish(self, waiting: int) -> None:
        self._waiting = waiting

    def publish(self) -> None:
        """Build the index of the finished crawl and make it current, unless that would do harm."""
        totals, draft = self.totals, self._draft
        if self._waiting is None:
            raise OrbwebError(f"The crawl was closed before its end. {self.advice}")
        if totals.other_items and not totals.pages:
            draft.discard()
            self.report.nothing_to_index()
            return
        verdict = self._judge()
        if objection := self._objection(verdict):
            draft.discard()
            if self._history.continues and not self._history.new_seeds:
                self._note_attempts(verdict, objection)
            raise OrbwebError(objection)
        if self._history.outdates_draft(self._seeds):  # it stays, but resumes from its start
            (self.collection.draft() / JOURNAL).write_bytes(b"")
        self._build_and_publish(verdict, self._waiting)
        self._note_attempts(verdict)
        if verdict.has_problems:
            raise OrbwebError(self.report.explain_held_back(verdict))
        if hosts := self._unrendered_hosts():
            raise OrbwebError(explain_no_browser(hosts[0]))

    def _note_attempts(self, verdict: Verdict, objection: str = "") -> None:
        failed = {visit.url: describe(visit) for visit in self.totals.failed_seeds}
        attempts = {}
        for seed in self._seeds:
            state, problem = verdict.state_of(seed)
            if not problem and (problem := objection or failed.get(seed, "")):
                state = "failed"
            attempts[seed] = Attempt(time(), state, problem)
        note_attempts(self.collection.output, attempts, self._saved.plan.seeds)

    def _unrendered_hosts(self) -> list[str]:
        """The seeds' hosts that needed a browser, where there was none."""
        seeded = (
            {site_of(seed) for seed in self._saved.plan.seeds} if self._saved.access.render != "never" else ()
        )
        return [host for host in self.totals.scripted_hosts() if site_of(f"//{host}/") in seeded]

    def _judge(self) -> Verdict:
        totals, previous, baselines = self.totals, self.previous, self._saved.baselines
        if previous and self._is_pages_only:
            return judge_pages(self._draft.turns(), previous, baselines, self._force)
        if not (previous and totals.pages):
            return Verdict()
        if totals.changes["unchanged"] == totals.pages == previous.pages and not baselines:
            return Verdict()
        refresh = Refresh(
            self._draft.folder,
            previous,
            self.partial.old_visits if self.partial else previous.visits,
            self._seeds,
            is_cut_short=bool(self._waiting or totals.dropped),
        )
        return judge(refresh, self._saved.plan, baselines, self._blacklists().urls, self._force)

    def _objection(self, verdict: Verdict) -> str | None:
        totals = self.totals
        if self._is_pages_only:
            return None if verdict.has_updates else self.report.explain_held_back(verdict)
        failed = [visit for visit in totals.failed_seeds if visit.url in self._history.new_seeds]
        if totals.pages == totals.changes["kept"]:
            return explain_no_page(totals, has_index=self._history.current is not None)
        if (hosts := self._unrendered_hosts()) and len(hosts) == len(totals.pages_by_host):
            return explain_no_browser(hosts[0])
        if failed and len(failed) == len(self._history.new_seeds):  # a mistyped seed would be saved for good
            return explain_failed_addition(failed[0])
        return self.report.explain_held_back(verdict) if verdict.held and not verdict.has_updates else None

    def _build_and_publish(self, verdict: Verdict, waiting: int) -> None:
        totals, draft, current, blacklists = (
            self.totals,
            self._draft,
            self._history.current,
            self._blacklists(),
        )
        later = (
            pages_since(self.previous, self._saved.began)
            if self.previous and self._history.resumes(self._part)
            else []
        )
        keeps_pages = bool(verdict.held or totals.changes["kept"] or self.partial or later)
        private = self._saved.signed_in or bool(keeps_pages and current and is_private(current))
        may_reuse = self.previous and not (totals.changes["added"] or totals.changes["changed"])
        pages = totals.pages + (self.previous.pages if self.previous and self.partial else 0)
        build = partial(self.builder.build, pages=pages, reusable=current if may_reuse else None)
        self.report.indexing(pages)
        with ExitStack() as stack:
            folder, records = draft.folder, draft.records
            if self.partial or later or verdict.held or totals.rules != {blacklists.version}:
                # The records change once more, and the draft must stay as it is until they are published.
                folder, scratch = (stack.enter_context(self.collection.workspace()) for _ in range(2))
                records = scratch / RECORDS
                self._write_merged(
                    lambda: with_later_pages(verdict.merge(draft.turns()), later), folder, records
                )
            write_saved(folder, replace(self._saved, baselines=verdict.baselines, part=None, began=0))
            if self.previous:
                self.previous.close()
            sources = Sources([records], replaces=not self._history.continues, private=private)
            built, published = build_and_publish(self.collection, folder, sources, blacklists, build)
        if self.collection.unfinished():
            draft.discard()
        gone = verdict.gone if self.previous else None
        self.report.summary(built, gone, waiting, published.notice(self.collection.output))

    def _write_merged(self, turns: Callable[[], Turns], folder: Path, records: Path) -> None:
        if self.partial:
            self.partial.splice(turns, folder, records)
            return
        with (folder / JOURNAL).open("wb") as journal, records.open("wb") as file:
            write_turns(turns(), journal, file)
