"""What a crawl tells the person who runs it: progress, a line for each page, and the summary."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from index_builder.collection.journal import OUTCOME_PHRASES, REASON_PHRASES, Outcome, Reason, Visit
from index_builder.config import output_option
from index_builder.records import decode_page
from index_builder.rules import Blacklists
from index_builder.urls import origin_of, site_of
from index_builder.wording import counted, describe_unread_scans, file_size
from scrapy_project.download.browser.installation import missing_parts
from scrapy_project.options import Arguments, Plan
from scrapy_project.run.soundness import Verdict, asks_to_sign_in
from scrapy_project.run.totals import Totals

if TYPE_CHECKING:
    from rich.progress import Progress

    from scrapy_project.workers.building import Built

_SHOWN = 5  # of a list that could be long
_SMALL_SITE = 100  # pages; a larger one links to many outside URLs even when it was crawled whole


class Report:
    def __init__(
        self,
        arguments: Arguments,
        output: Path,
        plan: Plan,
        totals: Totals,
        blacklists: Callable[[], Blacklists],
    ) -> None:
        self.to_stderr = False  # a feed has taken standard output
        self._arguments = arguments
        self._output = output
        self._plan = plan
        self._totals = totals
        self._blacklists = blacklists
        self._verbose = not arguments.whole if arguments.verbose is None else arguments.verbose
        self._progress: Progress | None = None
        self._start = monotonic()

    def say(self, line: str) -> None:
        """Crawled text can stand in a line, so nothing in it may act on the terminal."""
        line = line if line.isprintable() else "".join(c if c.isprintable() else " " for c in line)
        stream = sys.stderr if self.to_stderr else sys.stdout
        try:
            print(line, file=stream, flush=True)
        except BrokenPipeError:  # the reader, such as `head`, has had enough, but the crawl goes on
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

    def begin(self, urls: list[str], resumed_turns: int, refreshes: bool, abandons: bool) -> None:
        for problem in self._blacklists().problems[:_SHOWN]:
            print(f"Warning: {problem}", file=sys.stderr)
        first, *others = urls
        noun = "other page" if self._arguments.page else "other seed"
        seeds = first + (f" and {counted(len(others), noun)}" if others else "")
        if resumed_turns:
            self.say(f"Resuming the crawl of {seeds} after {counted(resumed_turns, 'URL')}.")
        else:
            self.say(f"{'Refreshing' if refreshes else 'Crawling'} {seeds}")
        if abandons:
            self.say("This takes the place of an unfinished crawl with other seeds or options.")
        if sys.stderr.isatty():
            self._start_progress()

    def _start_progress(self) -> None:
        from rich import progress
        from rich.console import Console

        self._progress = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(bar_width=20),
            progress.TextColumn("{task.description}"),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
            refresh_per_second=5,
        )
        self._task = self._progress.add_task("Waiting for the first page", total=None)
        self._progress.start()

    def turn(self, visit: Visit, record: bytes) -> None:
        if self._progress:
            total = min(visit.position + visit.pool_size, self._plan.Y or sys.maxsize)
            text = f"{visit.position:,} processed, {visit.pool_size:,} in the pool, {self._totals.pages:,} stored"
            self._progress.update(self._task, completed=visit.position, total=total, description=text)
        if self._verbose and record:
            from index_builder.keywords import count_keywords

            keywords = counted(count_keywords(decode_page(record), self._blacklists()), "keyword")
            self.say(f"{visit.position:>6} {keywords:>15}  {visit.page_url}")
        elif self._verbose:
            self.say(f"{visit.position:>6} {'-':>15}  {describe(visit)}")

    def indexing(self, pages: int) -> None:
        if self._progress:
            self._progress.remove_task(self._task)
            self._progress.add_task(f"Indexing {counted(pages, 'page')}", total=None)

    def end_progress(self) -> None:
        if self._progress:
            self._progress.stop()

    def summary(self, built: "Built", gone: int | None, waiting: int, notice: str) -> None:
        self.end_progress()
        totals, changes = self._totals, self._totals.changes
        pages, urls = counted(built.pages, "page"), counted(totals.outcomes.total(), "URL")
        done = (
            f"Fetched {urls} and indexed {pages}"
            if self._arguments.is_partial
            else f"Indexed {pages} from {urls}"
        )
        lines = [
            f"{done} "
            f"in {monotonic() - self._start:.1f} s: {counted(built.keywords, 'distinct keyword')}, "
            f"{counted(built.images, 'image')}, an index of {file_size(built.index_bytes)}."
        ]
        if gone is not None:
            added, changed, unchanged = (changes[change] for change in ("added", "changed", "unchanged"))
            lines.append(
                f"Pages: {added:,} added, {changed:,} changed, {gone:,} gone, {unchanged:,} unchanged."
            )
        if kept := totals.first_kept:
            lines.append(
                f"Kept the last good copy of {counted(changes['kept'], 'page')} that failed, "
                f"such as {kept.url}: {kept.detail}."
            )
        if left_out := self._left_out(built.copies, waiting):
            lines += ["Left out:", *left_out]
        lines += [
            f"Seed {describe(visit)}."
            for visit in totals.failed_seeds[:_SHOWN]
            if visit.url in self._plan.seeds
        ]
        lines += [
            f"{host} is empty without JavaScript, and was not rendered."
            for host in totals.scripted_hosts()[:_SHOWN]
        ]
        if scans := totals.unread_scans:
            lines.append(describe_unread_scans(len(scans), scans[0]))
        if 2 * totals.sign_in_forms > totals.pages:
            lines.append("Most pages are a sign-in form. To crawl what is behind it, give --credentials.")
        for line in [*lines, *filter(None, [notice]), *self._next_steps(waiting)]:
            self.say(line)

    def _left_out(self, copies: int, waiting: int) -> list[str]:
        totals = self._totals
        rows = [(copies, "page", "merged with an exact copy")]
        for outcome, count in totals.outcomes.most_common():
            if outcome not in (Outcome.STORED, Outcome.SITEMAP):
                visit = totals.first_visits[outcome]
                rows.append((count, "URL", OUTCOME_PHRASES[outcome] + _example(visit.url, visit.detail)))
        for reason, count in totals.reasons.most_common():
            link = totals.first_left_out[reason]
            example = "" if reason in (Reason.POOL_FULL, Reason.BLOCKED) else _example(link.url, link.detail)
            rows.append(
                (
                    totals.dropped if reason is Reason.POOL_FULL else count,
                    "link",
                    REASON_PHRASES[reason] + example,
                )
            )
        rows.append((waiting, "link", REASON_PHRASES[Reason.PAST_Y]))
        return [f"  {counted(count, noun)} {text}" for count, noun, text in rows if count]

    def _next_steps(self, waiting: int) -> list[str]:
        plan, totals = self._plan, self._totals
        output = output_option(self._output)
        steps, seed = [], plan.seeds[0]
        if len(plan.seeds) == 1 and not (plan.folders or self._arguments.is_partial):
            if waiting or totals.reasons[Reason.POOL_FULL]:
                steps.append(f"To crawl the whole site: orbweb crawl {shlex.quote(seed)}{output}")
            elif totals.reasons[Reason.OUT_OF_SCOPE] > totals.admitted and totals.pages < _SMALL_SITE:
                steps.append(
                    f"Most links were out of scope. To crawl wider: orbweb crawl {self._wider(seed)}{output}"
                )
        return steps if os.environ.get("ORBWEB_SERVING") else [*steps, f"Next: orbweb serve{output}"]

    def _wider(self, seed: str) -> str:
        """The smallest widening that takes in some of what was left out."""
        site, missed = site_of(seed), self._totals.sites_out_of_scope
        if site in missed:
            return shlex.quote(origin_of(seed) + "/")
        if any(other.endswith(f".{site}") for other in missed):
            return f"{shlex.quote(seed)} --scope domain"
        return f"{shlex.quote(seed)} --scope web -Y 1000"

    def nothing_to_index(self) -> None:
        self.end_progress()
        items = counted(self._totals.other_items, "item")
        self.say(f"The spider gave {items}, but none with a url and a text, so the index is unchanged.")

    def explain_held_back(self, verdict: Verdict) -> str:
        force = "--force" if self._arguments.whole else "-a force=yes"
        sentences = [
            *(f"The refresh of {site} was held back: {why}." for site, why in verdict.held.items()),
            *(f"No page of {site} answered: {why}." for site, why in verdict.unreachable.items()),
            *(f"Not updated: {describe(visit)}." for visit in verdict.refused),
        ]
        if len(sentences) > _SHOWN:
            sentences[_SHOWN:] = [f"So it went with {len(sentences) - _SHOWN:,} more."]
        is_published = verdict.has_updates or not (verdict.held or verdict.refused)
        sentences.append(
            "Those pages stay as they were, and the rest is updated."
            if is_published
            else "The old index stays."
        )
        if any(map(asks_to_sign_in, verdict.refused)):
            sentences.append("The site asks for a sign-in: check the credentials.")
        if verdict.held or any(map(asks_to_sign_in, verdict.refused)):
            sentences.append(f"If the change is right, run the same command with {force}.")
        return " ".join(sentences)


def explain_no_page(totals: Totals, has_index: bool) -> str:
    visit = totals.first_kept or next(iter(totals.failed_seeds or totals.first_visits.values()))
    cause = f"{visit.url} failed: {visit.detail}" if totals.first_kept else describe(visit)
    if asks_to_sign_in(visit):
        remedy = "It asks for a sign-in: give --credentials, or renew them."
    elif totals.first_kept or totals.outcomes[Outcome.FAILED]:
        remedy = "Check the address, or try again later."
    else:
        remedy = "Try another seed."
    return f"No page was stored: {cause}. {remedy}" + " The old index stays." * has_index


def explain_no_browser(host: str) -> str:
    remedy = missing_parts() or "install the extra `browser` and Chromium on the cluster's workers"
    return f"{host} is empty without JavaScript. To crawl it, {remedy}. Then run the same command."


def explain_failed_addition(seed: Visit) -> str:
    return f"Nothing was added: {describe(seed)}. Check the address. The old index stays."


def describe(visit: Visit) -> str:
    where = f"{visit.url} -> {visit.final_url}" if visit.final_url else visit.url
    return f"{where} {OUTCOME_PHRASES[visit.outcome]}" + (
        f" ({visit.detail.rstrip('.')})" if visit.detail else ""
    )


def _example(url: str, detail: str) -> str:
    return f", such as {url[:200]}" + (f" ({detail.rstrip('.')})" if detail else "")
