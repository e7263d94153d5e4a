"""Lets a server answer quick queries on its event loop, and move the others to a thread before they start."""

_QUICK_MICROSECONDS = 2000


class SlowQuery(Exception):
    """A search with `quick=True` would take long. Make it again without."""


class Effort:
    def __init__(self, must_be_quick: bool = False) -> None:
        self.must_be_quick = must_be_quick
        self._left = _QUICK_MICROSECONDS if must_be_quick else float("inf")

    def spend(self, microseconds: float) -> None:
        """Say roughly how long the next step will take."""
        self._left -= microseconds
        if self._left < 0:
            raise SlowQuery

    def spend_much(self) -> None:
        self.spend(_QUICK_MICROSECONDS + 1)
