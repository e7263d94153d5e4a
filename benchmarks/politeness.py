"""How near a crawl of many slow hosts comes to the rate that the limits for public hosts allow."""

from benchmarks.harness.indexes import compile_kernels, orbweb
from benchmarks.harness.report import print_table
from benchmarks.harness.slow_hosts import request_rate, slow_hosts
from benchmarks.harness.work import lines_in, scratch
from scrapy_project.options import Limits

_HOSTS = 20
_LATENCY = 0.1


def run(size: int = 2000) -> None:
    compile_kernels()
    limits = Limits()
    allowed = _HOSTS * min(limits.requests_per_second, limits.connections / _LATENCY)
    with slow_hosts(_HOSTS, max(1, size // _HOSTS), _LATENCY) as hosts, scratch() as folder:
        (folder / "orbweb.toml").write_text("[limits]\npolite_on_loopback = true\n")
        orbweb("crawl", *(host.url for host in hosts), cwd=folder)
        pages = lines_in(folder / "output/pages.jsonl")
    rate = request_rate(hosts)
    header = [
        "Pages",
        "Requests a second",
        "Allowed",
        "Share",
        "One host's most at once",
        "Its most in a second",
    ]
    busiest = [max(host.most_at_once for host in hosts), max(host.most_in_a_second for host in hosts)]
    row = [pages, round(rate), round(allowed), f"{rate / allowed:.0%}", *busiest]
    print_table(f"Politeness: {_HOSTS} hosts with {_LATENCY * 1000:.0f} ms of latency", header, [row])
