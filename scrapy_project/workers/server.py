"""The fork server, as a program. Its standard input is the socket that `forks` sends requests to."""

import gc
import os
import signal
import socket
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from scrapy_project.workers.forks import NUMBER


def main() -> None:
    gc.disable()  # what is loaded now stays
    from scrapy_project.workers.reading import warm_up

    warm_up()
    os.nice(5)  # the crawl's own process is the slowest stage, so it should never wait for a core
    gc.freeze()
    gc.enable()
    gc.set_threshold(100_000)  # a page makes many small objects, and nearly all die with it
    with socket.socket(fileno=0) as requests, suppress(ConnectionError):
        _serve(requests)
    os.killpg(os.getpid(), signal.SIGKILL)  # the crawl is gone, so no fork may go on writing its files


def _serve(requests: socket.socket) -> None:
    forks = set()  # none is waited for until it is asked about, so no other process can get its id
    while True:
        request, connections, _, _ = socket.recv_fds(requests, NUMBER, 1)
        if not request:
            return
        if connections:
            if not (pid := os.fork()):
                requests.close()
                _run_fork(connections[0])
            forks.add(pid)
            os.close(connections[0])
            continue
        ending = 0
        if (pid := int.from_bytes(request)) in forks:
            forks.remove(pid)
            os.kill(pid, signal.SIGKILL)
            ending = os.WTERMSIG(os.waitpid(pid, 0)[1])
        requests.sendall(ending.to_bytes(NUMBER))


def _run_fork(connection: int) -> NoReturn:
    try:
        crawl = Connection(connection)
        crawl.send_bytes(os.getpid().to_bytes(NUMBER))
        crawl.recv()(crawl)
    except (ConnectionError, EOFError):
        pass
    except BaseException:
        traceback.print_exc()
    os._exit(0)


if __name__ == "__main__":
    main()
