"""A subprocess that runs one function, and ends when its parent does, even if that is killed.

`multiprocessing` would add a resource tracker process, and would let the terminal's Ctrl-C reach the child.
"""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from time import sleep

GRACE_SECONDS = 8  # between SIGTERM and SIGKILL


class Child:
    """`task` must be picklable. It is given its end of `connection`, on which it may send."""

    def __init__(self, task: Callable[[Connection], object], keep_open: tuple[int, ...] = ()) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                # -P keeps a folder named `frontend` in the working directory off the import path.
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=(theirs.fileno(), *keep_open),
                start_new_session=True,
            )
        self.connection.send(task)

    def stop(self) -> None:
        self.connection.close()
        self.process.wait()


def _end_with(parent: Connection) -> None:
    with suppress(OSError):
        parent.poll(None)  # nothing more is sent, so this returns when the other end is closed
    os.kill(os.getpid(), signal.SIGTERM)
    sleep(GRACE_SECONDS)
    os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    connection: Connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    task = connection.recv()
    threading.Thread(target=_end_with, args=[connection], daemon=True).start()
    task(connection)
