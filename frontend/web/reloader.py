"""Keeps a server's engine up to date from a thread of its own, so that no request loads a generation."""

import gc
import logging
import math
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from frontend.search.engine import SearchEngine
from frontend.web.threads import background_thread
from index_builder.collection.manifest import is_private
from index_builder.collection.watcher import FileStates
from index_builder.errors import DamagedIndexError, NoIndexError, OrbwebError

RELOAD_SECONDS = 0.05
OPEN_SECONDS = 0.5  # between attempts to open the engine, each of which may read the whole index
FILE_CHECK_SECONDS = 0.001  # a busy server would otherwise spend 4% of its time on this check
RELEASE_SECONDS = 2  # after a new generation, by when queries on the old one have ended

log = logging.getLogger(__name__)


class _Opened(NamedTuple):
    folder: Path
    files: FileStates
    is_private: bool


class Reloader:
    def __init__(
        self,
        open_engine: Callable[[], SearchEngine],
        collect_garbage: Callable[[], object] = gc.collect,
        logs_problems: bool = True,
        expects_index: bool = True,
    ) -> None:
        """`collect_garbage` is called soon after each new generation, and must reach frozen objects too."""
        self._collect_garbage = collect_garbage
        self._open_engine = open_engine
        self._logs_problems = logs_problems
        self._expects_index = expects_index  # if not, its absence is worth no warning
        self._engine: SearchEngine | None = None
        self._opened: _Opened | None = None
        self._failure: OrbwebError | None = None
        self._next_file_check = 0.0
        self._logged: list[str] = []

    def engine(self) -> SearchEngine:
        """Raises the cause if there is no engine that can be trusted."""
        if failure := self._failure:
            raise type(failure)(*failure.args)  # raising one object again would lengthen its traceback
        assert self._engine
        if (now := monotonic()) >= self._next_file_check:
            self._check_files(self._engine)
            self._next_file_check = now + FILE_CHECK_SECONDS
        return self._engine

    def _check_files(self, engine: SearchEngine) -> None:
        if path := self._inspect(engine).files.overwritten():
            raise DamagedIndexError(
                f"{path} was overwritten while in use, as `cp` does. Searches go on once it is whole. "
                "To avoid the pause, copy with rsync."
            )

    def is_private(self) -> bool:
        return self._engine is not None and self._inspect(self._engine).is_private

    def reload(self) -> None:
        """Opens the engine, or moves it to the newest generation and blacklists."""
        try:
            if self._engine:
                self._engine.reload()
            else:
                engine = self._open_engine()
                engine.warm_up()
                self._engine = engine
            self._check_files(self._engine)
            self._failure = None
        except OrbwebError as error:
            self._failure = type(error)(*error.args)

    def running(self) -> AbstractContextManager[None]:
        """Call `reload` once before this."""
        return background_thread(self._run)

    def _run(self, stop: threading.Event) -> None:
        opened, collect_at = self._opened, math.inf
        while not stop.wait(RELOAD_SECONDS if self._engine else OPEN_SECONDS):
            try:
                self.reload()
            except Exception as error:  # if this thread ended, new blacklist entries would be ignored
                self._failure = OrbwebError(f"The collection cannot be loaded: {error!r}.")
            self._log_problems()
            if self._opened is not opened:
                opened, collect_at = self._opened, monotonic() + RELEASE_SECONDS
                gc.collect()  # a reference cycle, such as a traceback's, would keep the old files open
            if monotonic() >= collect_at:
                collect_at = math.inf
                self._collect_garbage()

    def _log_problems(self) -> None:
        """A bad blacklist line or a half-copied generation fails no request, so only the log can tell of it."""
        if isinstance(self._failure, NoIndexError) and not self._expects_index:
            return
        problems = self._engine.problems if self._engine and not self._failure else [str(self._failure)]
        for problem in problems[:10]:
            if self._logs_problems and problem not in self._logged:
                log.warning("Warning: %s", problem)
        self._logged = problems

    def _inspect(self, engine: SearchEngine) -> _Opened:
        # Compared by identity, since a collection that is made again has the same paths.
        folder, opened = engine.generation, self._opened
        if not opened or opened.folder is not folder:
            private = is_private(folder) or not folder.exists()
            opened = self._opened = _Opened(folder, FileStates.of(folder), private)
        return opened
