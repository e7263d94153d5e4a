"""Checks for changes on disk at most once in an interval, however many threads ask."""

import threading
from collections.abc import Callable
from time import monotonic


class Poller:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._lock = threading.Lock()
        self._due = monotonic() + seconds

    def poll(self, check: Callable[[], object]) -> None:
        """Runs `check` if it is due. Other threads wait for it, so that none goes on with stale data.

        A check that raises stays due.
        """
        if monotonic() >= self._due:
            with self._lock:
                if monotonic() >= self._due:
                    check()
                    self._due = monotonic() + self._seconds
