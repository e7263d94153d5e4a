"""Follows what is published, for a server that must answer throughout."""

import threading
from collections.abc import Callable
from pathlib import Path
from time import monotonic
from typing import Generic, NamedTuple, Self, TypeVar

from index_builder.collection.generations import Generations
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX, read_manifest
from index_builder.errors import DamagedIndexError, OrbwebError

CHECK_SECONDS = 0.25

Opened = TypeVar("Opened")


class _Stamp(NamedTuple):
    generation: Path
    files: dict[tuple[str, int], tuple[int, int]]  # each index file's name and inode: its size and time

    @classmethod
    def of(cls, generation: Path) -> Self:
        statuses = {path.name: path.stat() for path in generation.glob(f"{INDEX}/[!.]*")}
        return cls(generation, {(name, s.st_ino): (s.st_size, s.st_mtime_ns) for name, s in statuses.items()})

    def is_overwritten(self) -> bool:
        now = self.of(self.generation).files
        return any(now.get(file, state) != state for file, state in self.files.items())


class GenerationWatcher(Generic[Opened]):
    """Keeps the published generation open. One that is damaged or half copied is tried again when it changes.

    `open_generation` must check what it opens, and hold its files open: an old generation may be deleted.
    """

    def __init__(self, generations: Generations, open_generation: Callable[[Path], Opened]) -> None:
        self._generations = generations
        self._open_generation = open_generation
        self._lock = threading.Lock()
        self._in_use: _Stamp | None = None
        self._damaged: tuple[_Stamp, str] | None = None
        self._needs_records = False  # a copy may leave them out, since only the reading pane uses them
        self._next_check = monotonic() + CHECK_SECONDS
        self.problem: str | None = None  # why the published generation is not the one in use
        self._follow()

    def current(self) -> Opened:
        if monotonic() >= self._next_check:
            with self._lock:
                if monotonic() >= self._next_check:
                    self._check()
                    self._next_check = monotonic() + CHECK_SECONDS
        return self._opened

    def _check(self) -> None:
        try:
            self._follow()
            self.problem = None
        except (OrbwebError, OSError) as error:
            self.problem = str(error)
            if self._in_use and self._in_use.is_overwritten():  # what is mapped can no longer be trusted
                raise DamagedIndexError(self.problem) from error

    def _follow(self) -> None:
        stamp = _Stamp.of(self._generations.current())
        if stamp == self._in_use:
            return
        if self._damaged and stamp == self._damaged[0]:
            raise DamagedIndexError(self._damaged[1])
        has_records = _has_arrived(stamp.generation, RECORDS)
        if self._needs_records and not has_records:
            raise DamagedIndexError(f"{stamp.generation / RECORDS} is missing or cut. It may be on its way.")
        try:
            self._opened = self._open_generation(stamp.generation)
        except DamagedIndexError as error:
            self._damaged = stamp, str(error)
            raise
        self._in_use, self._needs_records = stamp, has_records


def _has_arrived(generation: Path, name: str) -> bool:
    path, published = generation / name, read_manifest(generation).files.get(name)
    return published is not None and path.is_file() and path.stat().st_size >= published.size
