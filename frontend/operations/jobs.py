"""The queue of changes that administrators have asked for. Any worker adds to it, and the parent works it off.

It is on disk, so a restart loses nothing, and its jobs run one at a time, since a collection has one writer.
"""

import os
import re
import sqlite3
from contextlib import AbstractContextManager, suppress
from time import time
from typing import Literal

import msgspec

from frontend.operations.database import transaction
from index_builder.collection import Collection
from index_builder.collection.journal import JOURNAL, decode_visit
from index_builder.errors import UsageError
from index_builder.typed_urls import guess_url, has_scheme
from index_builder.urls import host_of

KEPT_JOBS = 100
MOST_WAITING = 50
_JOURNAL_TAIL = 1 << 18  # bytes; a line lists a page's links

Kind = Literal["add", "refresh", "accept", "page", "remove", "index", "rollback"]
State = Literal["waiting", "running", "stopping", "stopped", "failed", "done"]

_SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    id INTEGER PRIMARY KEY, kind TEXT, target TEXT, before TEXT DEFAULT '', after TEXT DEFAULT '',
    state TEXT DEFAULT 'waiting', started REAL DEFAULT 0, ended REAL DEFAULT 0, report TEXT DEFAULT ''
);
CREATE TABLE IF NOT EXISTS intervals (seed TEXT PRIMARY KEY, interval TEXT);
"""
_IS_PENDING = "state IN ('waiting', 'running', 'stopping')"


class AdminJob(msgspec.Struct):
    id: int
    kind: Kind
    target: str  # a seed, a page or a generation; empty in a refresh of every site
    before: str  # the generation that was current at its start; for a rollback, when it was asked for
    after: str
    state: State
    started: float
    ended: float
    report: str  # what its command printed

    @property
    def is_pending(self) -> bool:
        return self.state in ("waiting", "running", "stopping")

    @property
    def error(self) -> str:
        """Why it failed, less any closing advice on an option, which is only of use in a terminal."""
        if self.state != "failed":
            return ""
        _, found, message = f"\n{self.report}".rpartition("\nError: ")
        message = re.sub(r" (?:To|If) [^.]* --\w[^.]*\.$", "", message)
        return message if found else "It ended with no message. What it printed is under “Recent changes”."


class Progress(msgspec.Struct):
    processed: int  # URLs
    waiting: int
    url: str  # the latest


def web_address(typed: str) -> str:
    """One http or https URL, which the crawler cannot take for a file, a folder or an option.

    A guessed https is left off again, so that the crawler may fall back on http.
    """
    typed = typed.strip()
    is_one_address = re.fullmatch(r"[\w\[]\S*", typed) and typed.isprintable() and re.search("[.:]", typed)
    url = guess_url(typed) if is_one_address else None
    if not url:
        raise UsageError("That is not a web address. Write one such as https://www.example.edu/.")
    if "@" in host_of(url):
        raise UsageError("That address has a user name in it, which every result would show. Leave it out.")
    return url if has_scheme(typed) else url.removeprefix("https://")


def current_generation(collection: Collection) -> str:
    """Its number, or nothing if there is none."""
    return current.name if (current := collection.find_current()) else ""


def submit(collection: Collection, kind: Kind, target: str = "", before: str = "") -> None:
    """Does nothing if the same job is already waiting."""
    with _open(collection) as database:
        waiting = database.execute("SELECT kind, target FROM jobs WHERE state = 'waiting'").fetchall()
        if (kind, target) in waiting:
            return
        if len(waiting) >= MOST_WAITING:
            raise UsageError(f"{MOST_WAITING} changes are waiting already. Try again when some are done.")
        database.execute("INSERT INTO jobs (kind, target, before) VALUES (?, ?, ?)", (kind, target, before))
        database.execute(
            f"DELETE FROM jobs WHERE id <= last_insert_rowid() - {KEPT_JOBS} AND NOT {_IS_PENDING}"
        )


def stop(collection: Collection, job_id: int) -> None:
    with _open(collection) as database:
        database.execute(
            "UPDATE jobs SET state = iif(state = 'waiting', 'stopped', 'stopping'), ended = ? "
            f"WHERE id = ? AND {_IS_PENDING}",
            (time(), job_id),
        )


def list_jobs(collection: Collection) -> list[AdminJob]:
    """Oldest first."""
    with _open(collection) as database:
        return [AdminJob(*row) for row in database.execute("SELECT * FROM jobs ORDER BY id")]


def begin(collection: Collection, job: AdminJob) -> bool:
    """False if it has been stopped meanwhile."""
    with _open(collection) as database:
        changed = database.execute(
            "UPDATE jobs SET state = 'running', started = ?, before = iif(kind = 'rollback', before, ?) "
            "WHERE id = ? AND state IN ('waiting', 'running')",
            (time(), current_generation(collection), job.id),
        )
        return bool(changed.rowcount)


def finish(collection: Collection, job: AdminJob, state: State, report: str) -> None:
    with _open(collection) as database:
        database.execute(
            "UPDATE jobs SET state = ?, ended = ?, report = ?, after = ? WHERE id = ?",
            (state, time(), report, current_generation(collection), job.id),
        )


def progress(collection: Collection, job: AdminJob) -> Progress | None:
    """From the end of the unfinished crawl's journal. None until the job has written to it."""
    if draft := collection.unfinished():
        with suppress(FileNotFoundError), (draft / JOURNAL).open("rb") as journal:
            status = os.fstat(journal.fileno())
            journal.seek(max(status.st_size - _JOURNAL_TAIL, 0))
            lines = journal.readlines() if status.st_mtime >= job.started else []
            if visit := next(filter(None, map(decode_visit, reversed(lines))), None):
                return Progress(visit.position, visit.pool_size, visit.url)
    return None


def intervals(collection: Collection) -> dict[str, str]:
    """For each seed that has its own, how often it is refreshed: such as `24h`, or nothing for never."""
    with _open(collection) as database:
        return dict(database.execute("SELECT * FROM intervals"))


def set_interval(collection: Collection, seed: str, interval: str) -> None:
    with _open(collection) as database:
        database.execute("REPLACE INTO intervals VALUES (?, ?)", (seed, interval))


def _open(collection: Collection) -> AbstractContextManager[sqlite3.Connection]:
    return transaction(collection, "jobs", _SCHEMA)
