"""The parent process, which starts the workers and replaces any that dies. It never opens an index."""

import logging
import logging.config
import signal
import socket
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import wait
from pathlib import Path
from time import sleep
from typing import Any

from frontend.web.child import Child
from frontend.web.settings import HUNG_SECONDS, LOGGING, ServeSettings
from index_builder.errors import OrbwebError

_OVERWRITTEN = (
    "The likely cause is that the index was overwritten while in use, as `cp` does. Copy with rsync."
)
_CAUSES = {
    signal.SIGBUS: _OVERWRITTEN,
    signal.SIGSEGV: _OVERWRITTEN,
    signal.SIGALRM: f"It had answered nothing for {HUNG_SECONDS} s.",
    signal.SIGKILL: "The machine may be short of memory.",
}

log = logging.getLogger(__name__)


def run_server(
    listener: socket.socket, settings: ServeSettings, paths: list[Path | None], on_ready: Callable[[], object]
) -> None:
    """Serves until interrupted. `paths` are the output folder, the blacklists and the ignore list.

    A fault in the collection is raised at the start. Later it fails requests, until it is mended.
    """

    def start(number: int) -> Child:
        task = partial(_run_worker, listener.fileno(), settings, paths, number == 0)
        return Child(task, keep_open=(listener.fileno(),))

    workers = [start(0)]
    try:
        _wait_until_ready(workers[0])  # alone, since it may have to compile the kernels
        workers += map(start, range(1, settings.workers))
        for worker in workers[1:]:
            _wait_until_ready(worker)
        logging.config.dictConfig(LOGGING)
        on_ready()
        while True:
            readable = wait([worker.connection for worker in workers])
            for number, worker in enumerate(workers):
                if worker.connection in readable and _has_ended(worker):
                    log.error("Error: %s Starting another.", _describe_end(worker))
                    sleep(0.1)  # in case each one fails at once
                    workers[number] = start(number)
    finally:
        for worker in workers:
            worker.connection.close()  # so that they all stop at the same time
        for worker in workers:
            worker.stop()


def _run_worker(*arguments: Any) -> None:
    from frontend.web.worker import serve  # only a worker loads Numba and Starlette

    serve(*arguments)


def _wait_until_ready(worker: Child) -> None:
    try:
        fault = worker.connection.recv()
    except (EOFError, ConnectionError):
        fault = OrbwebError(_describe_end(worker))
    if fault:
        raise fault


def _has_ended(worker: Child) -> bool:
    try:
        worker.connection.recv()
    except (EOFError, ConnectionError):
        return True
    return False


def _describe_end(worker: Child) -> str:
    worker.stop()
    if (status := worker.process.returncode) >= 0:
        return f"A worker process ended with status {status}."
    number = signal.Signals(-status)
    return f"A worker process was ended by {number.name}. {_CAUSES.get(number, '')}".strip()
