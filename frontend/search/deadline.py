"""A query's time limit. Python calls `check` between steps, and kernels poll `has_expired` and return early."""

from time import CLOCK_MONOTONIC, clock_gettime_ns
from typing import Any

import numpy as np
from numba import types

from index_builder.arrays import Array
from index_builder.errors import OrbwebError
from index_builder.jit.kernels import inlined

_END = 2  # in a timer, after the two fields of a `timespec`
_NEVER = 1 << 62

_clock_gettime: Any = types.ExternalFunction("clock_gettime", types.intc(types.intc, types.voidptr))


class TimeLimitError(OrbwebError):
    """A query ran past its deadline, or was cancelled."""


class Deadline:
    """It counts from when it is made."""

    def __init__(self, seconds: float) -> None:
        self._end = int(min(clock_gettime_ns(CLOCK_MONOTONIC) + 1e9 * seconds, _NEVER))
        self.timer = np.array((0, 0, self._end), np.int64)  # for `has_expired`

    def cancel(self) -> None:
        """Stop the query now. Any thread may call this."""
        self._end = self.timer[_END] = 0

    def check(self) -> None:
        if self._end < _NEVER and clock_gettime_ns(CLOCK_MONOTONIC) >= self._end:
            raise TimeLimitError(
                "This search took too long. Try fewer words, fewer phrases or longer prefixes."
            )


NO_DEADLINE = Deadline(_NEVER)


@inlined
def has_expired(timer: Array) -> bool:
    """A kernel that stops for this leaves a partial result, so its caller must `check` before using any."""
    if 0 < timer[_END] < _NEVER:
        _clock_gettime(CLOCK_MONOTONIC, timer.ctypes)
        if timer[0] * 1_000_000_000 + timer[1] >= timer[_END]:
            timer[_END] = 0
    return was_stopped(timer)


@inlined
def was_stopped(timer: Array) -> bool:
    """What `has_expired` last found, without reading the clock."""
    return bool(timer[_END] == 0)
