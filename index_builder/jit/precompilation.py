"""Compiles on the other cores what later steps will need, once this process has met a kernel that is not cached."""

import atexit
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cache

_PROGRAM = "frontend.warm_up"  # named and not imported, since it uses every package
_MOST_PROCESSES = 2  # the program has this many orders in which to meet the kernels
_IS_RUNNING = "ORBWEB_PRECOMPILING"


@cache
def start_precompiling() -> None:
    """The processes end with this one. What they have compiled by then is kept."""
    if _IS_RUNNING in os.environ:
        return
    os.environ[_IS_RUNNING] = "1"  # for them, and for this process's other children
    for order in range(min((os.cpu_count() or 1) - 1, _MOST_PROCESSES)):
        with suppress(OSError):
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", _PROGRAM, str(order)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            atexit.register(_stop, process)


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.send_signal(signal.SIGKILL)
