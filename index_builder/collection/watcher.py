"""Opens each generation as it is published, and keeps the last good one open meanwhile."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, Self, TypeVar

from index_builder.collection.generations import Generations
from index_builder.collection.journal import RECORDS
from index_builder.collection.manifest import INDEX, MANIFEST, read_manifest
from index_builder.errors import DamagedIndexError, OrbwebError
from index_builder.polling import Poller

CHECK_SECONDS = 0.25

Opened = TypeVar("Opened")


class FileStates(NamedTuple):
    """The inode, size and modification time of a generation's files at one moment."""

    index_files: dict[str, tuple[int, int, int] | None]  # by path
    manifest: tuple[int, int, int] | None

    @classmethod
    def of(cls, generation: Path) -> Self:
        paths = map(str, generation.glob(f"{INDEX}/[!.]*"))  # rsync's temporary files start with a dot
        return cls({path: _state(path) for path in paths}, _state(generation / MANIFEST))

    def overwritten(self) -> str | None:
        """An index file that has been written to in place, so that a map of it cannot be trusted."""
        for path, then in self.index_files.items():
            if (now := _state(path)) != then and now and then and now[0] == then[0]:
                return path
        return None


def _state(path: Path | str) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a server does this for each request, and Path is slower)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class GenerationWatcher(Generic[Opened]):
    """Keeps the published generation open. One that is damaged or half copied is tried again when it changes.

    `open_generation` must check what it opens, and hold its files open: an old generation may be deleted.
    """

    def __init__(self, generations: Generations, open_generation: Callable[[Path], Opened]) -> None:
        self._generations = generations
        self._open_generation = open_generation
        self._in_use: FileStates | None = None
        self._is_overwritten = False
        self._damaged: tuple[FileStates, str] | None = None
        self._needs_records = False  # a copy may leave them out, since only the reading pane uses them
        self._poller = Poller(CHECK_SECONDS)
        self.problem: str | None = None  # why the published generation is not the one in use
        self._follow()

    def current(self) -> Opened:
        self._poller.poll(self._check)
        return self._opened

    def _check(self) -> None:
        try:
            self._follow()
            self.problem = None
        except (OrbwebError, OSError) as error:
            self.problem = str(error)
            if self._is_overwritten:
                raise DamagedIndexError(self.problem) from error

    def _follow(self) -> None:
        self._is_overwritten |= bool(self._in_use and self._in_use.overwritten())
        generation = self._generations.current()
        states = FileStates.of(generation)
        if states == self._in_use and not self._is_overwritten:
            return
        if self._damaged and states == self._damaged[0]:
            raise DamagedIndexError(self._damaged[1])
        has_records = _is_complete(generation, RECORDS)
        if self._needs_records and not has_records:
            raise DamagedIndexError(f"{generation / RECORDS} is missing or cut. A copy may be under way.")
        try:
            self._opened = self._open_generation(generation)
        except DamagedIndexError as error:
            self._damaged = states, str(error)
            raise
        self._in_use, self._is_overwritten, self._needs_records = states, False, has_records


def _is_complete(generation: Path, name: str) -> bool:
    path, published = generation / name, read_manifest(generation).files.get(name)
    return published is not None and path.is_file() and path.stat().st_size >= published.size
