"""Works off the admin page's queue in the server's parent process, with one command for each job."""

import fcntl
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time

from frontend.cli.background_crawl import refresh_times, running_command
from frontend.cli.terminal import say, warn
from frontend.operations import jobs
from frontend.operations.database import admin_folder
from frontend.operations.jobs import AdminJob, State, current_generation
from frontend.web.settings import SECRET_BYTES, ServeSettings, parse_interval
from frontend.web.threads import background_thread
from index_builder.collection import Collection
from index_builder.collection.manifest import OPTIONS, read_options
from index_builder.errors import BusyError, OrbwebError

POLL_SECONDS = 0.2
RETRY_SECONDS = 60  # after a fault of the queue itself
SETTLE_SECONDS = 5  # after publishing, by when a crawl has tidied up and is only embedding pages
REPORT_CHARACTERS = 8_000


@contextmanager
def administering(
    collection: Collection, settings: ServeSettings, address: str, terminated: threading.Event
) -> Iterator[str]:
    """Runs the jobs, and gives the admin page's URL. Without a password, that holds a fresh secret."""
    url = f"{settings.public_url or address}admin"
    if not settings.admin_password:
        settings.admin_password = secrets.token_hex(SECRET_BYTES)
        url += f"/sign-in?key={settings.admin_password}"
    jobs.list_jobs(collection)  # so that a folder which cannot be written to is reported at once
    with background_thread(_JobRunner(collection, settings.refresh, terminated).run):
        yield url


class _JobRunner:
    def __init__(self, collection: Collection, interval: str, terminated: threading.Event) -> None:
        """`interval` is for the sites that have none of their own."""
        self._collection, self._interval, self._terminated = collection, interval, terminated

    def run(self, stop: threading.Event) -> None:
        with (admin_folder(self._collection) / "runner.lock").open("w") as lock:
            while not (stop.wait(POLL_SECONDS) or self._terminated.is_set()):
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    self._take_next(stop)
                except (BlockingIOError, BusyError):
                    pass  # another server, or a command in a terminal, has the collection for now
                except (OrbwebError, OSError) as error:
                    warn([str(error)])
                    stop.wait(RETRY_SECONDS)

    def _take_next(self, stop: threading.Event) -> None:
        """A job that was running when the server last ended is still pending, and its command resumes it."""
        listed = jobs.list_jobs(self._collection)
        if not (pending := [job for job in listed if job.is_pending]):
            self._submit_due(listed)
            return
        job = min(pending, key=lambda job: (job.state != "stopping", not self._is_urgent(job)))
        if job.state == "stopping":
            jobs.finish(self._collection, job, "stopped", job.report)
            return
        try:
            with self._collection.lock():
                arguments = self._prepare(job, listed)
        except BusyError:
            raise
        except OrbwebError as error:
            jobs.finish(self._collection, job, "failed", f"Error: {error}")
            return
        if jobs.begin(self._collection, job):
            self._execute(job, arguments, stop)

    def _is_urgent(self, job: AdminJob) -> bool:
        return job.kind == "page" and self._collection.exists()

    def _prepare(self, job: AdminJob, listed: list[AdminJob]) -> list[str]:
        """The job's command. It is chosen only now, since earlier jobs may have changed the collection."""
        target = job.target
        if job.kind != "index":
            self._discard_stopped_addition(listed)
        if job.kind in ("refresh", "accept"):
            options = read_options(self._collection.output / "current")
            is_whole = not target or bool(options and options.seeds == [target])
            return ["crawl", *[f"--only={target}"] * (not is_whole), *["--force"] * (job.kind == "accept")]
        if job.kind == "rollback" and current_generation(self._collection) not in (job.before, target):
            raise OrbwebError("Another change came first, and going back would have undone that too.")
        return {
            "add": ["crawl", target, *["--add", f"--only={target}"] * self._collection.exists()],
            "page": ["crawl", f"--page={target}"],
            "remove": ["crawl", f"--remove={target}"],
            "index": ["index"],
            "rollback": ["rollback", target],
        }[job.kind]

    def _discard_stopped_addition(self, listed: list[AdminJob]) -> None:
        """A refresh would finish that crawl, and so add a site that its administrator had stopped."""
        additions = [job for job in listed if job.kind == "add"]
        if any(job.is_pending for job in additions) or not (draft := self._collection.unfinished()):
            return
        with suppress(FileNotFoundError):
            begun = (draft / OPTIONS).stat().st_mtime  # by whichever crawl last took it up
            if any(job.state == "stopped" and 0 < job.started <= begun <= job.ended for job in additions):
                self._collection.discard_draft()

    def _execute(self, job: AdminJob, arguments: list[str], stop: threading.Event) -> None:
        collection, state = self._collection, None
        log, before = admin_folder(collection) / "job.log", current_generation(collection)
        with running_command(arguments, collection, log) as process:
            while not (state or stop.wait(POLL_SECONDS)) and process.poll() is None:
                state = self._reason_to_end(job, before)
        if process.returncode == 0:
            state = "done"
        elif stop.is_set() or self._terminated.is_set():
            state = "running"
        report = _report(log, was_ended=bool(state))
        if state != "running":
            jobs.finish(collection, job, state or "failed", report)
        if report:
            say(*report.splitlines())

    def _reason_to_end(self, job: AdminJob, before: str) -> State | None:
        """The state to leave the job in, if its command must end now. One that stays `running` goes on later."""
        collection = self._collection
        others = {each.id: each for each in jobs.list_jobs(collection) if each.is_pending}
        is_stopping = job.id not in others or others.pop(job.id).state == "stopping"
        if current_generation(collection) != before:
            has_settled = time() > (collection.current_since() or 0) + SETTLE_SECONDS
            return "done" if has_settled and (is_stopping or others) else None
        if is_stopping:
            return "stopped"
        gives_way = job.kind in ("add", "refresh", "accept") and any(map(self._is_urgent, others.values()))
        return "running" if gives_way else None

    def _submit_due(self, listed: list[AdminJob]) -> None:
        own, due = jobs.intervals(self._collection), []
        refreshed = refresh_times(self._collection) if own or self._interval else {}
        for seed, when in refreshed.items():
            tries = (
                job.ended for job in listed if job.kind in ("refresh", "accept") and job.target in (seed, "")
            )
            interval = own.get(seed, self._interval)
            if interval and time() >= max([when, *tries]) + parse_interval(interval):
                due.append(seed)
        for seed in [""] if len(due) == len(refreshed) > 1 else due[:1]:
            jobs.submit(self._collection, "refresh", seed)


def _report(log: Path, was_ended: bool) -> str:
    text = ""
    with suppress(FileNotFoundError):  # the command was ended before it began
        text = log.read_text(errors="replace")
        log.unlink()
    # A command that is stopped advises running it again, which is no advice for the page.
    return (text.partition("\nStopped. ")[0] if was_ended else text).strip()[-REPORT_CHARACTERS:]
