"""Real servers on loopback for the web tests."""

import re
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from time import monotonic, sleep

import httpx
import uvicorn
from selectolax.lexbor import LexborHTMLParser

from frontend import SearchEngine
from frontend.web.app import create_app
from frontend.web.listening import listen, local_url
from frontend.web.reloader import Reloader
from frontend.web.service import Service
from frontend.web.settings import read_settings
from index_builder.collection import Collection

ORBWEB = [sys.executable, "-m", "frontend.cli"]


def chromium_path():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


def client_for(url):
    return httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30)


@contextmanager
def serving(output, open_engine=None, on_loopback=True, **settings):
    """The site in a thread of this process, and a client for it."""
    reloader = Reloader(open_engine or partial(SearchEngine.open, output, follow=False))
    reloader.reload()
    collection = Collection(output) if settings.get("admin") else None
    service = Service(read_settings(**settings), reloader, on_loopback, collection)
    server = uvicorn.Server(uvicorn.Config(create_app(service), ws="none", log_config=None))
    with reloader.running(), listen("127.0.0.1", 0) as listener, client_for(local_url(listener)) as client:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def running(folder, *arguments, env=None, stop=signal.SIGINT):
    """A command that serves, a client for it, and a function that gives what it has printed."""
    log = folder / "printed.txt"
    command = [*ORBWEB, *map(str, arguments), "--port=0"]
    with (
        log.open("w") as file,
        subprocess.Popen(command, cwd=folder, env=env, stdout=file, stderr=file) as process,
    ):
        try:
            wait_for(lambda: "Ctrl-C" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            with client_for(re.search(r"at (\S+) .*Ctrl-C", log.read_text())[1]) as client:
                client.process = process
                yield client, log.read_text
        finally:
            process.send_signal(stop)
    assert process.returncode == (-stop if stop == signal.SIGKILL else 0), log.read_text()
    assert "Traceback" not in log.read_text()


def children(process):
    return [
        int(pid)
        for path in Path(f"/proc/{process.pid}/task").glob("*/children")
        for pid in path.read_text().split()
    ]


def wait_for(condition, seconds=120):
    deadline = monotonic() + seconds
    while not condition():
        assert monotonic() < deadline, "it never happened"
        sleep(0.05)


def parse(response):
    return LexborHTMLParser(response.text)


def texts(tree, selector):
    return [" ".join(node.text().split()) for node in tree.css(selector)]


def attributes(tree, selector, name):
    return [node.attributes[name] for node in tree.css(selector)]
