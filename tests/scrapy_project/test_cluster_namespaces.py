"""Workers in network namespaces of their own, one of them cut off for a while. Not part of the usual run.

Everything happens inside one more namespace, so the machine's own network is never touched.
"""

import os
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest

from benchmarks.harness.dask_cluster import DaskCluster, wait_for
from tests.scrapy_project.crawling import ORBWEB, Crawled, run, set_limits
from tests.site import Site, page

HUB = "10.99.0.1"


@pytest.mark.skipif(not os.environ.get("ORBWEB_TEST_NAMESPACES"), reason="ORBWEB_TEST_NAMESPACES is not set")
def test_a_worker_that_is_cut_off_costs_only_time(tmp_path):
    isolated = ["unshare", "--map-root-user", "--net", sys.executable, "-m", __spec__.name]
    environment = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    done = run(*isolated, cwd=tmp_path, env=environment | {"PYTHONPATH": str(Path(__file__).parents[2])})
    assert done.returncode == 0, done.stderr
    alone, spread = Crawled(tmp_path / "alone"), Crawled(tmp_path / "spread")
    assert (len(alone.pages), spread.result) == (84, alone.result)
    from frontend import SearchEngine

    rankings = [
        SearchEngine.open(tmp_path / name).search("page", limit=100).results for name in ("alone", "spread")
    ]
    assert rankings[0] == rankings[1] != []
    assert "Remove worker addr: tcp://10.99.0.2" in (tmp_path / "dask/0.log").read_text()


def ip(command, prefix=()):
    subprocess.run([*prefix, "ip", *command.split()], check=True)


def add_namespace(number, cleanup):
    """Joined to the hub by the link `vN`. Gives the prefix that runs a command in it."""
    holder = cleanup.enter_context(subprocess.Popen(["unshare", "--net", "cat"], stdin=subprocess.PIPE))
    wait_for(lambda: Path(f"/proc/{holder.pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
    inside = ["nsenter", "--target", str(holder.pid), "--net"]
    ip(f"link add name v{number} type veth peer name eth0 netns {holder.pid}")
    ip(f"link set v{number} master hub up")
    for command in ("link set lo up", f"address add 10.99.0.{number}/24 dev eth0", "link set eth0 up"):
        ip(command, inside)
    return inside


def crawl_both_ways():
    for command in (
        "link set lo up",
        "link add name hub type bridge",
        f"address add {HUB}/24 dev hub",
        "link set hub up",
    ):
        ip(command)
    cut = threading.Event()

    def route(request):
        if request.client_address[0] == "10.99.0.2" and request.path == "/5" and not cut.is_set():
            cut.set()
            ip("link set v2 down")
            threading.Timer(12, ip, ["link set v2 up"]).start()
        return page(f"Page {request.headers['Host']}{request.path}", *(f"/{n}" for n in range(20)))

    with ExitStack() as cleanup:
        seeds = [cleanup.enter_context(Site({"*": route}, address=HUB)).url for _ in range(4)]
        set_limits(requests_per_second=50)
        cluster = cleanup.enter_context(
            DaskCluster(Path("dask").absolute(), HUB, DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL="4s")
        )
        for number in (2, 3):
            cluster.add_worker(f"10.99.0.{number}", add_namespace(number, cleanup))
        subprocess.run([*ORBWEB, "crawl", *seeds, "--output=alone"], check=True)
        subprocess.run(
            [*ORBWEB, "crawl", *seeds, "--output=spread", f"--cluster={cluster.address}"], check=True
        )
    assert cut.is_set()


if __name__ == "__main__":
    crawl_both_ways()
