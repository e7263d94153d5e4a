"""The crawl's side of the fork server. This file loads at once, so the server can start before Scrapy does.

The fork server of `multiprocessing` would run the main module again in each process, and Scrapy's scripts have
no guard against that.
"""

import atexit
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress

NUMBER = 4  # the bytes of a request, which is 0 for a new fork or else the id of one to end, and of an answer

_BUFFER = 1 << 20
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # a process with threads cannot fork safely
    # Or glibc returns each page's memory to the system, only to ask for it again.
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
}


class ForkServer:
    """It starts when it is first needed, and ends with this process at the latest, as do its forks."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        atexit.register(self.stop)

    def start(self) -> socket.socket:
        if self._running and self._running[0].poll() is None:
            return self._running[1]
        self.stop()
        ours, theirs = socket.socketpair()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "scrapy_project.workers.server"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                env=os.environ | _ENVIRONMENT,
                process_group=0,  # Ctrl-C is for the crawl: it must not look like a file that cannot be read
            )
        self._running = process, ours
        return ours

    def fork(self) -> socket.socket:
        """A connection to a new process, which does not wait for it to start.

        It speaks as a `multiprocessing` connection: it sends its id, receives a function, and calls that with its end.
        """
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):  # the caller then finds the connection closed
            for end in ours, theirs:
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER)
            socket.send_fds(self.start(), [bytes(NUMBER)], [theirs.fileno()])
        return ours

    def end(self, pid: int) -> int:
        """Kill a fork if it still runs. Gives the signal that ended it, or 0."""
        if self._running:
            with suppress(ConnectionError):
                self._running[1].sendall(pid.to_bytes(NUMBER))
                return int.from_bytes(self._running[1].recv(NUMBER, socket.MSG_WAITALL))
        return 0

    def stop(self) -> None:
        if self._running:
            (process, requests), self._running = self._running, None
            requests.close()
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


FORKS = ForkServer()
