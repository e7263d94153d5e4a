"""Crawls for the commands that serve. Each is a subprocess, so that a search server never loads Scrapy."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from pathlib import Path
from time import time

from frontend.cli import main
from frontend.cli.terminal import warn
from frontend.web.child import Child
from frontend.web.threads import background_thread
from index_builder.collection import Collection
from index_builder.collection.manifest import read_options


@contextmanager
def crawling(*urls: str, **paths: Path | None) -> Iterator[subprocess.Popen[bytes]]:
    """`orbweb crawl`, with `paths` as its --output, --blacklists and --ignore. It ends with the block."""
    options = [f"--{name}={path}" for name, path in paths.items() if path]
    crawl = Child(partial(_run_command, ["crawl", *urls, *options]))
    try:
        yield crawl.process
    finally:
        crawl.stop()  # an unfinished crawl is resumed by the next one


def _run_command(arguments: list[str], _parent: object) -> None:
    os.environ["ORBWEB_SERVING"] = "1"  # so that it does not advise starting a server
    main(arguments, prog_name="orbweb")


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C and SIGTERM both end the block quietly, with everything in it cleaned up."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def refreshing(collection: Collection, seconds: float, **lists: Path | None) -> AbstractContextManager[None]:
    """Refreshes the collection whenever it is `seconds` old, so restarting the server puts nothing off."""
    return background_thread(lambda stop: _refresh_when_due(collection, seconds, stop, **lists))


def _refresh_when_due(
    collection: Collection, seconds: float, stop: threading.Event, **lists: Path | None
) -> None:
    last_try = 0.0
    while not stop.wait(0.25):
        published_at = _published_at(collection)
        if published_at is not None and time() >= max(last_try, published_at) + seconds:
            if problem := _refresh(collection, stop, **lists):
                warn([problem])
            last_try = time()


def _refresh(collection: Collection, stop: threading.Event, **lists: Path | None) -> str | None:
    """What went wrong, if anything did. The crawl prints the details."""
    if collection.unfinished() and not read_options(collection.output / "current"):
        # With no saved crawl to repeat, `orbweb crawl` would finish that one and replace the collection.
        return "The collection was not refreshed, since it has no saved crawl to repeat."
    before = _published_at(collection)
    with crawling(output=collection.output, **lists) as crawl:
        while not stop.wait(0.25) and crawl.poll() is None:
            pass
    if not crawl.returncode or stop.is_set():
        return None
    if _published_at(collection) == before:
        return "The refresh failed, so the earlier index is still being served."
    return "The refresh updated only part of the collection. The sites that it held back keep their earlier pages."


def _published_at(collection: Collection) -> float | None:
    """The link's time and not the generation's, so that a rollback is not undone at once."""
    try:
        return (collection.output / "current").lstat().st_mtime
    except OSError:
        return None
