"""The fork server, and the build that is done apart."""

import socket
import subprocess
import sys
import time

import pytest

from frontend import SearchEngine
from tests.commands import orbweb
from tests.scrapy_project.crawling import ORBWEB, crawl, run
from tests.site import page

PATCHED = """
import sys
from frontend.cli import main
from scrapy_project.workers import builder, forks
{}
main(sys.argv[1:])
"""
LOSE_SERVER = """
build = builder.Builder.build
builder.Builder.build = lambda *arguments, **named: forks.FORKS.stop() or build(*arguments, **named)
"""
BUSY_FORK = """
import functools, sys
from multiprocessing.connection import Connection
from scrapy_project.workers import builder
from scrapy_project.workers.forks import FORKS
code = f"import socket, time; held = socket.create_connection(('127.0.0.1', {sys.argv[1]})); time.sleep(100)"
connection = Connection(FORKS.fork().detach())
busy = type("Run", (), {"__reduce__": lambda _: (exec, (code,))})()
if sys.argv[2] == "builder":
    connection.send(functools.partial(builder.serve, None, None))
connection.send(busy)
input()
FORKS._running[0].kill()
FORKS._running[0].wait()
"""


def test_a_large_build_is_done_in_the_crawls_own_process(serve):
    site = serve({"/": page("Cats")})
    patch = "builder.MOST_PAGES = 0" + LOSE_SERVER
    done = run(sys.executable, "-c", PATCHED.format(patch), "crawl", site.url)
    assert (done.returncode, done.stderr) == (0, "")
    assert SearchEngine.open("output").search("cats").total == 1


def test_an_index_that_is_built_during_the_crawl_equals_one_that_is_built_afterwards(serve):
    def slow(number):
        words = " ".join(f"w{number * step % 997}" for step in range(80_000))
        return lambda request: time.sleep(0.1) or page(f"Page {number}", f"/{number % 12 + 1}", text=words)

    site = serve({f"/{number}": slow(number) for number in range(1, 13)})
    assert run(*ORBWEB, "crawl", f"{site.url}1").returncode == 0
    answers = []
    for _ in ("crawled", "rebuilt"):
        answers.append(SearchEngine.open().search("w1 OR page", limit=20).results)
        orbweb("index")
    assert (answers[0], len(answers[0])) == (answers[1], 12)


def test_a_build_whose_process_is_lost_says_so_and_can_go_on(serve):
    site = serve({"/": page("Cats")})
    done = run(sys.executable, "-c", PATCHED.format(LOSE_SERVER), "crawl", site.url)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: The process that builds the index was ended")
    assert (crawl(site.url).stored, site.paths) == (["/"], ["/"])


@pytest.mark.parametrize("fork", ["reader", "builder"])
def test_no_fork_outlives_a_crawl_that_is_killed(fork):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        command = [sys.executable, "-c", BUSY_FORK, str(listener.getsockname()[1]), fork]
        with subprocess.Popen(command, stdin=subprocess.PIPE) as owner, listener.accept()[0] as held:
            if fork == "builder":  # it writes files, so it must end even if the server was killed first
                owner.communicate(b"\n")
            owner.kill()
            held.settimeout(60)
            assert held.recv(1) == b""
