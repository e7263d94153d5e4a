"""Crawls for the commands that serve. Each is a subprocess, so that a search server never loads Scrapy."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import time

from frontend.cli.terminal import warn
from index_builder.collection import Collection


@contextmanager
def crawling(*urls: str, **places: Path | None) -> Iterator[subprocess.Popen[bytes]]:
    """`orbweb crawl`, with `places` as its --output, --blacklists and --ignore. It ends with the block."""
    options = [f"--{name}={path}" for name, path in places.items() if path]
    crawl = subprocess.Popen(
        [sys.executable, "-P", "-m", "frontend.cli", "crawl", *urls, *options],  # -P: ./frontend is not ours
        stdin=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C reaches it only through us
        env=os.environ | {"ORBWEB_SERVING": "1"},  # so that it does not advise starting a server
    )
    try:
        yield crawl
    finally:
        crawl.terminate()  # an unfinished crawl is resumed by the next one
        crawl.wait()


@contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C and SIGTERM both end the block quietly, with everything in it cleaned up."""
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, previous)


@contextmanager
def refreshing(collection: Collection, seconds: float, **lists: Path | None) -> Iterator[None]:
    """Refreshes the collection whenever it is `seconds` old, so restarting the server puts nothing off."""
    stop = threading.Event()
    thread = threading.Thread(target=_refresh, args=[collection, seconds, stop], kwargs=lists)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def _refresh(collection: Collection, seconds: float, stop: threading.Event, **lists: Path | None) -> None:
    last_try = 0.0
    while not stop.wait(0.25):
        if time() < max(last_try, _published_at(collection)) + seconds:
            continue
        with crawling(output=collection.output, **lists) as crawl:
            while not stop.wait(0.25) and crawl.poll() is None:
                pass
        if crawl.returncode and not stop.is_set():
            warn(["The refresh failed, so the earlier index is still being served."])
        last_try = time()


def _published_at(collection: Collection) -> float:
    """The link's time and not the generation's, so that a rollback is not undone at once."""
    try:
        return (collection.output / "current").lstat().st_mtime
    except OSError:
        return time()  # there is nothing to refresh yet
