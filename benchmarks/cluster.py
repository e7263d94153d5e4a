"""Throughput on 40 slow hosts with 1, 2 and 4 workers, and what each page costs the coordinator."""

import subprocess
from importlib.util import find_spec

import psutil

from benchmarks.harness.dask_cluster import DaskCluster, wait_for
from benchmarks.harness.indexes import compile_kernels
from benchmarks.harness.measure import ENVIRONMENT
from benchmarks.harness.report import duration, print_table, times
from benchmarks.harness.slow_hosts import request_rate, slow_hosts
from benchmarks.harness.work import UnavailableError, program, scratch

_HOSTS = 40
_HOSTS_IN_A_TASK = 10
_LATENCY = 0.1


def run(size: int = 4000) -> None:
    if not find_spec("distributed"):
        raise UnavailableError("Dask is not installed. It comes with the extra `cluster`.")
    compile_kernels()
    pages = max(1, size // _HOSTS)
    rates = {workers: _throughput(workers, pages) for workers in (1, 2, 4)}
    rows = [[workers, pages * _HOSTS, round(rate), times(rate / rates[1])] for workers, rate in rates.items()]
    title = (
        f"Cluster: {_HOSTS} hosts with {_LATENCY * 1000:.0f} ms of latency, {_HOSTS_IN_A_TASK} to a worker"
    )
    print_table(title, ["Workers", "Pages", "Requests a second", "Against one"], rows)

    # The difference between two sizes leaves out what starting costs.
    small, large = (_coordinator(pages * factor) for factor in (4, 12))
    more = 8 * pages * _HOSTS
    cpu, memory, disk = ((later - earlier) / more for earlier, later in zip(small, large, strict=True))
    row = [f"{more // 2:,} to {more * 3 // 2:,}", duration(cpu), f"{memory:,.0f} bytes", f"{disk:,.0f} bytes"]
    print_table("The coordinator, for each page crawled", ["Pages", "CPU", "Memory", "Disk"], [row])


def _throughput(workers: int, pages: int) -> float:
    with (
        slow_hosts(_HOSTS, pages, _LATENCY) as hosts,
        scratch() as folder,
        DaskCluster(folder / "dask") as cluster,
    ):
        (folder / "orbweb.toml").write_text(
            f"[limits]\npolite_on_loopback = true\ncluster_hosts = {_HOSTS_IN_A_TASK}"
        )
        for _ in range(workers):
            cluster.add_worker()
        command = _command(cluster, [host.url for host in hosts])
        subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, stdout=subprocess.DEVNULL)
    return request_rate(hosts)


def _coordinator(pages: int) -> tuple[float, float, float]:
    """Its CPU time, memory and stored bytes when the last page is settled, with hosts that answer at once."""
    with slow_hosts(_HOSTS, pages, 0) as hosts, scratch() as folder, DaskCluster(folder / "dask") as cluster:
        (folder / "orbweb.toml").write_text("[limits]\ncluster_urls = 100")  # lists as long at either size
        cluster.add_worker()
        draft = folder / "output/draft"
        command = _command(cluster, [host.url for host in hosts])
        with psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as process:
            wait_for(lambda: (draft / "index").exists() or process.poll() is not None, seconds=3600)
            usage = sum(process.cpu_times()[:2]), process.memory_info().rss
            stored = sum((draft / name).stat().st_size for name in ("journal", "pages.jsonl"))
            process.kill()
    return *usage, stored


def _command(cluster: DaskCluster, seeds: list[str]) -> list[str]:
    return [program("orbweb", "this project"), "crawl", *seeds, f"--cluster={cluster.address}"]
