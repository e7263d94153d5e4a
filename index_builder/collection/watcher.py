"""Follows what is published, for a server that must answer throughout."""

import threading
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Generic, TypeVar

from index_builder.collection.generations import Generations
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX, MANIFEST, read_manifest
from index_builder.errors import DamagedIndexError, OrbwebError

CHECK_SECONDS = 0.25

Opened = TypeVar("Opened")


class GenerationWatcher(Generic[Opened]):
    """Keeps the published generation open. One that is damaged or half copied is tried again when it changes.

    `open_generation` must check what it opens, and hold its files open: an old generation may be deleted.
    """

    def __init__(self, generations: Generations, open_generation: Callable[[Path], Opened]) -> None:
        self._generations = generations
        self._open_generation = open_generation
        self._lock = threading.Lock()
        self._stamp: object = None
        self._damaged: object = None
        self._needs_records = False  # a copy may leave them out, since only the reading pane uses them
        self._next_check = monotonic() + CHECK_SECONDS
        self.problem: str | None = None  # why the published generation is not the one in use
        self._follow()

    def current(self) -> Opened:
        if monotonic() >= self._next_check:
            with self._lock:
                if monotonic() >= self._next_check:
                    try:
                        self._follow()
                    except (OrbwebError, OSError) as error:
                        self.problem = str(error)
                    self._next_check = monotonic() + CHECK_SECONDS
        return self._opened

    def _follow(self) -> None:
        generation = self._generations.current()
        # Only what is searched is stamped, so that a change to the records alone reopens nothing.
        statuses = [path.stat() for path in (*generation.glob(MANIFEST), *generation.glob(f"{INDEX}/[!.]*"))]
        stamp = generation, [(status.st_ino, status.st_size, status.st_mtime_ns) for status in statuses]
        if stamp == self._stamp:
            self.problem = None
        elif stamp != self._damaged:
            has_records = _has_arrived(generation, RECORDS)
            if self._needs_records and not has_records:
                raise DamagedIndexError(
                    f"{generation / RECORDS} is missing or cut. It may still be on its way."
                )
            try:
                self._opened = self._open_generation(generation)
            except DamagedIndexError:
                self._damaged = stamp
                raise
            self._stamp, self._needs_records, self.problem = stamp, has_records, None


def _has_arrived(generation: Path, name: str) -> bool:
    path, published = generation / name, read_manifest(generation).files.get(name)
    return published is not None and path.is_file() and path.stat().st_size >= published.size
