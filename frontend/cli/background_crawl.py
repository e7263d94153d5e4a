"""Crawls for the commands that serve. Each is a subprocess, so that a search server never loads Scrapy."""

import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import time

from frontend.cli.terminal import say, warn
from index_builder.collection import Collection
from index_builder.errors import OrbwebError

CRAWL = [sys.executable, "-P", "-m", "frontend.cli", "crawl"]  # -P: a folder here named frontend is not ours


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C and SIGTERM both end the block quietly, with everything in it cleaned up."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


@contextmanager
def refreshing(collection: Collection, arguments: list[str], seconds: float) -> Iterator[None]:
    """Refreshes the collection whenever it is `seconds` old, so restarting the server puts nothing off."""
    stop = threading.Event()
    thread = threading.Thread(target=_refresh, args=[collection, arguments, seconds, stop])
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _refresh(collection: Collection, arguments: list[str], seconds: float, stop: threading.Event) -> None:
    last_try = 0.0
    while not stop.wait(0.25):
        if time() < max(last_try, _published_at(collection)) + seconds:
            continue
        say("Refreshing the collection.")
        with subprocess.Popen([*CRAWL, *arguments], stdin=subprocess.DEVNULL) as crawl:
            while crawl.poll() is None:
                if stop.wait(0.25):
                    crawl.terminate()  # the next refresh resumes it
                    return
        if crawl.returncode:
            warn(["The refresh failed, so the earlier index is still being served."])
        last_try = time()


def _published_at(collection: Collection) -> float:
    try:
        return collection.current().stat().st_mtime
    except (OrbwebError, OSError):
        return time()  # there is nothing to refresh yet
