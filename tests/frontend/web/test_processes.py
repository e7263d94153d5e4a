"""A server that runs for a long time: what it holds on to, what it survives, and what survives it."""

import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from index_builder.collection import Collection
from tests.frontend.web.serving import ORBWEB, children, running, serving, wait_for
from tests.site import Reply, Site, page

pytestmark = pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="it reads Linux's /proc")


def pages(count):
    return [{"url": f"https://a.test/{n}", "text": f"heron {n}"} for n in range(count)]


def total(client):
    with suppress(httpx.TransportError):
        return client.get("/api/search?q=heron").json().get("total")
    return None


def is_running(pid):
    with suppress(OSError):
        return "zombie" not in Path(f"/proc/{pid}/status").read_text()
    return False


def deleted_files(pid):
    names = Path(f"/proc/{pid}/maps").read_text().splitlines()
    names += [os.path.realpath(path) for path in Path(f"/proc/{pid}/fd").iterdir()]
    return [name for name in names if "/output/" in name and name.endswith("(deleted)")]


def test_every_process_lets_go_of_old_generations(tmp_path, publish):
    collection = Collection(publish(pages(1)))
    with running(tmp_path, "serve", "--workers=2") as (client, _):
        for count in (2, 3, 4):
            for route in (
                "/browse?q=heron&url=a.test/0",
                "/search?q=heron+site:a.test",
                "/search?q=a&page=9999",
            ):
                client.get(route)
            publish(pages(count))
            wait_for(lambda count=count: total(client) == count)
        with collection.lock():
            for generation in collection.others():
                collection.delete(generation)
        processes = [client.process.pid, *children(client.process)]
        assert len(processes) == 3
        wait_for(lambda: not any(map(deleted_files, processes)), seconds=10)


def test_neither_workers_nor_a_refresh_outlive_a_killed_server(tmp_path):
    with Site({"/": page("Heron")}) as site:
        subprocess.run([*ORBWEB, "crawl", site.url], cwd=tmp_path, check=True, capture_output=True)
        site.routes["/"] = Reply(page("Heron"), delay=60)
        with running(tmp_path, "serve", "--workers=2", "--refresh=0.1s", stop=signal.SIGKILL) as (client, _):
            wait_for(lambda: len(site.paths) > 1)
            processes = children(client.process)
        assert len(processes) == 3
        wait_for(lambda: not any(map(is_running, processes)), seconds=15)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_worker_that_dies_on_a_cut_index_is_reported_and_replaced(tmp_path, publish, workers):
    index = publish(pages(3)) / "index/index.orb"
    whole = index.read_bytes()
    with running(tmp_path, "serve", f"--workers={workers}") as (client, printed):
        index.write_bytes(whole[:100])
        for pid in children(client.process):
            os.kill(pid, signal.SIGBUS)  # as the system does if a query is reading the map at that moment
        wait_for(
            lambda: printed().count("SIGBUS. The likely cause is that the index was overwritten") == workers
        )
        assert client.get("/healthz").status_code == 503
        index.write_bytes(whole)
        wait_for(lambda: total(client) == 3)


def test_a_busy_server_gives_no_wrong_answer_while_its_index_is_overwritten(tmp_path, publish):
    shutil.copy(publish(pages(2000)) / "index/index.orb", tmp_path / "other.orb")
    index = publish(pages(3000)) / "index/index.orb"

    def ask_until_it_changes():
        totals = [3000]
        wait_for(lambda: totals.extend(total(client) for _ in range(50)) or totals[-1] == 2000)
        return set(totals)

    with running(tmp_path, "serve") as (client, printed), ThreadPoolExecutor() as pool:
        asking = pool.submit(ask_until_it_changes)
        subprocess.run(["cp", tmp_path / "other.orb", index], check=True)
        assert asking.result() <= {3000, None, 2000}
        assert "overwritten while in use" in printed()


def test_an_overwritten_index_is_never_read(publish, caplog):
    index = publish(pages(3)) / "index/index.orb"
    whole = index.read_bytes()
    with serving(index.parents[1]) as client:
        index.write_bytes(b"")
        assert client.get("/api/search?q=heron").status_code == 503
        assert "index.orb" in caplog.text
        index.write_bytes(whole)
        wait_for(lambda: total(client) == 3)
