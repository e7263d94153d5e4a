"""A cluster gives the visits, records and ranking of one machine, whatever is lost on the way."""

import os
import random
import socket
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import pytest
import trustme

from benchmarks.harness.dask_cluster import DaskCluster
from index_builder.errors import OrbwebError, UsageError
from scrapy_project.cluster import connection
from tests.scrapy_project.crawling import ORBWEB, Crawled, blacklist, crawl, run, set_limits
from tests.scrapy_project.one_at_a_time import publish_graph, random_graph
from tests.site import page

pytest.importorskip("distributed")


def ranking(output):
    from frontend import SearchEngine

    return [
        (hit.url, hit.score) for hit in SearchEngine.open(output).search("page OR link", limit=100).results
    ]


def crawl_on(cluster, *arguments, **options):
    return run(*ORBWEB, "crawl", *arguments, "--cluster", cluster.address, **options)


def test_a_cluster_equals_one_machine_though_a_worker_is_killed(serve, tmp_path):
    rng, sites = random.Random(3), [serve(), serve(), serve()]
    graph = random_graph(rng, [site.origin for site in sites], 45)
    for node in graph.values():
        node.kind = "missing" if node.kind in ("broken", "silent") else node.kind
    publish_graph(graph, sites, rng, slowest=0.01)
    seeds = [url for url, node in graph.items() if node.kind == "page"][:12]
    sites[1].routes["/app"] = (
        "<body><script>document.body.innerText = 'What a script has written here'</script>"
    )
    seeds.append(f"{sites[1].url}app")
    blacklist("*/blocked/*", "redirect")
    alone = crawl(seeds, scope="web", depth=1, output="alone")
    with DaskCluster(tmp_path / "cluster") as cluster:
        victim = cluster.add_worker()
        site = next(site for site in sites if seeds[0].startswith(site.url))
        path = seeds[0].removeprefix(site.origin)
        reply = site.routes[path]

        def kill_the_worker(request):
            site.routes[path] = reply
            victim.kill()
            cluster.add_worker(), cluster.add_worker()

        site.routes[path] = kill_the_worker
        done = crawl_on(cluster, *seeds, "--scope=web", "--depth=1")
        assert (done.returncode, done.stderr, victim.poll()) == (0, "", -9)
        assert Crawled().result == alone.result
        assert len(ranking("output")) > 15
        assert "What a script has written here" in [each.text for each in alone.pages]
        assert ranking("output") == ranking("alone")
        done = run(*ORBWEB, "index", "output/pages.jsonl", "--output=built", "--cluster", cluster.address)
        assert done.returncode == 0, done.stderr
        assert run(*ORBWEB, "index", "output/pages.jsonl", "--output=built-alone").returncode == 0
        assert ranking("built") == ranking("built-alone")


def tls_settings():
    authority = trustme.CA()
    authority.cert_pem.write_to_path("ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("member.pem")
    files = {"CA_FILE": "ca.pem"} | {
        f"{role}__CERT": "member.pem" for role in ("SCHEDULER", "WORKER", "CLIENT")
    }
    return {
        f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(Path(file).absolute()) for name, file in files.items()
    }


def test_manners_and_credentials_hold_across_tasks_over_tls_and_a_lost_scheduler_resumes(serve, tmp_path):
    links = [f"/{n}" for n in range(6)]
    site = serve({"/": page("Home", *links), "/robots.txt": "User-agent: *\nCrawl-delay: 0.1"})
    set_limits(cluster_urls=3)
    tls = tls_settings()
    environment = os.environ | tls | {"ORBWEB_CREDENTIALS": f"{site.host} cookie a=b"}
    with DaskCluster(tmp_path / "cluster", scheme="tls", **tls) as cluster:
        cluster.add_worker(), cluster.add_worker()
        site.routes |= {
            "*": lambda request: page(request.path, text="long " * 50_000),
            "/5": lambda request: cluster.scheduler.kill(),
        }
        done = crawl_on(cluster, site.url, "--no-sitemaps", env=environment)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "was lost" in done.stderr
    assert [request.path for request in site.log[:8]] == ["/robots.txt", "/", *links]
    assert min(later.time - earlier.time for earlier, later in pairwise(site.log[:8])) > 0.03
    assert {request.headers["Cookie"] for request in site.log} == {"a=b"}
    del site.routes["/5"]
    site.log.clear()
    assert (crawl().stored, site.paths) == (["/", *links], links[3:])


def test_a_cluster_that_is_absent_or_runs_another_version_is_a_clear_error(serve, tmp_path, monkeypatch):
    site = serve({"/": page("Home")})
    monkeypatch.setattr(connection, "_WAIT_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(OrbwebError, match="Cannot reach a Dask scheduler at"):
            crawl(site.url, cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    Path("old/orbweb-0.0.1.dist-info").mkdir(parents=True)
    Path("old/orbweb-0.0.1.dist-info/METADATA").write_text("Name: orbweb\nVersion: 0.0.1\n")
    with DaskCluster(tmp_path / "cluster") as cluster:
        cluster.add_worker(PYTHONPATH=str(tmp_path / "old"))
        done = crawl_on(cluster, site.url)
    assert (done.returncode, site.log) == (1, [])
    assert f"has Orbweb 0.0.1, and this is Orbweb {version('orbweb')}" in done.stderr


def test_credentials_never_cross_the_network_in_the_clear(serve, monkeypatch):
    monkeypatch.setattr("scrapy_project.cluster.scheduler.connect", None)
    monkeypatch.setenv("ORBWEB_CREDENTIALS", "a.test cookie a=b")
    with pytest.raises(UsageError, match="tls://"):
        crawl(serve().url, cluster="tcp://scheduler.test:8786")
