"""Crawls for the commands that serve. Each is a subprocess, so that a search server never loads Scrapy."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path
from time import time

from frontend.cli import main
from frontend.cli.terminal import warn
from frontend.operations.sites import sites
from frontend.web.child import Child
from frontend.web.threads import background_thread
from index_builder.collection import Collection
from index_builder.collection.manifest import read_manifest, read_options
from index_builder.errors import OrbwebError


@contextmanager
def running_command(
    arguments: list[str], collection: Collection, log: Path | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """An `orbweb` command on this collection, which prints to `log` if that is given. It ends with the block."""
    paths = {
        "output": collection.output,
        "blacklists": collection.given_blacklists,
        "ignore": collection.given_ignore,
    }
    options = [f"--{name}={path}" for name, path in paths.items() if path]
    command = Child(partial(_run_command, [*arguments, *options], log))
    try:
        yield command.process
    finally:
        command.stop()  # an unfinished crawl is resumed by the next one


def _run_command(arguments: list[str], log: Path | None, _parent: object) -> None:
    if log:
        with log.open("wb") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
    os.environ["ORBWEB_SERVING"] = "1"  # so that it does not advise starting a server
    main(arguments, prog_name="orbweb")


@contextmanager
def until_stopped() -> Iterator[threading.Event]:
    """Ctrl-C and SIGTERM both end the block quietly, with everything in it cleaned up.

    The event tells threads of a SIGTERM at once, since a service manager sends it to the subprocesses too.
    """
    terminated = threading.Event()

    def interrupt(*_: object) -> None:
        terminated.set()
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        with suppress(KeyboardInterrupt):
            yield terminated
    finally:
        signal.signal(signal.SIGTERM, previous)


def refreshing(collection: Collection, seconds: float) -> AbstractContextManager[None]:
    """Refreshes the collection whenever a site is `seconds` old, so restarting the server puts nothing off."""
    return background_thread(partial(_refresh_when_due, collection, seconds))


def refresh_times(collection: Collection) -> dict[str, float]:
    """When each published seed was last tried. Updating a page or another site does not move that."""
    published_at = collection.current_since()
    return _refresh_times(collection, published_at) if published_at else {}


@lru_cache(maxsize=1)
def _refresh_times(collection: Collection, published_at: float) -> dict[str, float]:
    try:
        is_rolled_back = published_at > read_manifest(collection.current()).published + 1
        found = sites(collection)
    except OrbwebError:
        return {}
    # A rollback counts as a try, or the next refresh would undo it at once.
    return {site.seed: max(site.last_try, published_at * is_rolled_back) for site in found if site.last_try}


def _refresh_when_due(collection: Collection, seconds: float, stop: threading.Event) -> None:
    last_try = 0.0
    while not stop.wait(0.25):
        oldest = min(refresh_times(collection).values(), default=collection.current_since())
        if oldest is not None and time() >= max(last_try, oldest) + seconds:
            if problem := _refresh(collection, stop):
                warn([problem])
            last_try = time()


def _refresh(collection: Collection, stop: threading.Event) -> str | None:
    """What went wrong, if anything did. The crawl prints the details."""
    if collection.unfinished() and not read_options(collection.output / "current"):
        # With no saved crawl to repeat, `orbweb crawl` would finish that one and replace the collection.
        return "The collection was not refreshed, since it has no saved crawl to repeat."
    before = collection.current_since()
    with running_command(["crawl"], collection) as crawl:
        while not stop.wait(0.25) and crawl.poll() is None:
            pass
    if not crawl.returncode or stop.is_set():
        return None
    if collection.current_since() == before:
        return "The refresh failed, so the earlier index is still being served."
    return "The refresh updated only part of the collection. The sites that it held back keep their earlier pages."
