"""However a crawl is cut off, no published page is lost, and the same command ends as an unbroken run does.

ORBWEB_FAULT_POINTS sets how many seeded faults are tried; a long run uses 200.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from index_builder.collection.journal import whole_turns
from index_builder.collection.manifest import find_damage
from index_builder.errors import OrbwebError
from tests.scrapy_project.crawling import ORBWEB, Crawled, blacklist, crawl, run
from tests.scrapy_project.one_at_a_time import publish_graph, random_graph
from tests.site import Reply, page

POINTS = int(os.environ.get("ORBWEB_FAULT_POINTS", "6"))

# Runs the command with one fault: a kill at the Nth turn or the Nth file operation once the build has begun,
# or a disk that takes no file beyond N bytes.
FAULTY = """
import os, resource, sys
from itertools import count
from scrapy_project.run.run import Run
kind, when, counter = sys.argv.pop(1), int(sys.argv.pop(1)), count()
def tick(*_):
    if next(counter) == when:
        os.kill(os.getpid(), 9)
def on_file(event, arguments):
    if event.startswith(("open", "os.", "shutil.")) and "output" in str(arguments[:2]):
        tick()
def before(name, action):
    method = getattr(Run, name)
    setattr(Run, name, lambda *arguments: (action(), method(*arguments))[1])
if kind == "crawl":
    before("end_turn", tick)
elif kind == "publish":
    before("publish", lambda: sys.addaudithook(on_file))
else:
    resource.setrlimit(resource.RLIMIT_FSIZE, (when, when))
from frontend.cli import main
main()
"""


def fifty_pages(site, stall_at):
    """A chain of pages. The one at `stall_at` never answers."""
    site.routes = {f"/{n}": page(f"Page {n}", f"/{min(n + 1, 49)}") for n in range(50)}
    if stall_at:
        site.routes[f"/{stall_at}"] = Reply(delay=60)


def interrupt(site, number, *arguments):
    fifty_pages(site, stall_at=20)
    site.log.clear()
    with subprocess.Popen(
        [*ORBWEB, "crawl", *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        deadline = time.monotonic() + 60
        while len(list(whole_turns(Path("output/draft")))) < 20 and time.monotonic() < deadline:
            time.sleep(0.02)
        process.send_signal(number)
        message = process.communicate(timeout=10)[1].decode()
    fifty_pages(site, stall_at=None)
    site.log.clear()
    return process.returncode, message


def test_after_kill_9_at_page_20_all_50_are_stored_once(serve, capsys):
    site = serve()
    interrupt(site, signal.SIGKILL, site.url + "0")
    with pytest.raises(OrbwebError, match="No page was stored"):
        crawl(site.url + "mistyped")
    assert crawl(site.url + "0").stored == [f"/{n}" for n in range(50)]
    assert site.paths == ["/mistyped", *(f"/{n}" for n in range(20, 50))]
    assert "after 20 URLs" in capsys.readouterr().out


def test_after_ctrl_c_what_was_gathered_can_be_searched_and_the_crawl_goes_on(serve):
    site = serve()
    status, message = interrupt(site, signal.SIGINT, site.url + "0")
    assert (status, message.strip()[:37]) == (1, "Stopped. Run the same command to go o")
    shutil.copytree("output", "again", symlinks=True)
    assert run(*ORBWEB, "index").returncode == 0
    assert len(Crawled().pages) == 20
    assert (len(crawl().pages), len(site.paths)) == (50, 30)
    assert (crawl(output="again", restart=True).result, len(site.paths)) == (Crawled().result, 80)


def test_with_no_url_the_collection_is_refreshed_rather_than_replaced_by_an_abandoned_crawl(serve):
    ours, other = serve({"/": page("Ours")}), serve({"/": page("Other")})
    crawl(ours.url)
    shutil.copytree(crawl(other.url, output="other").generation, "output/draft")
    assert [p.title for p in crawl().pages] == ["Ours"]


def random_site(serve, rng):
    site = serve()
    graph = random_graph(rng, [site.origin], 50)
    for node in graph.values():
        node.kind = "missing" if node.kind in ("broken", "silent") else node.kind  # retries only take time
    publish_graph(graph, [site], rng, slowest=0.005)
    blacklist("*/blocked/*")
    return site, [url for url, node in graph.items() if node.kind == "page"][:2]


@pytest.mark.parametrize("number", range(POINTS))
def test_a_fault_at_any_point_loses_nothing(serve, number):
    rng = random.Random(number)
    site, seeds = random_site(serve, rng)
    order, kind = rng.choice(["breadth", "depth"]), ["crawl", "publish", "disk"][number % 3]
    published = crawl(seeds, order=order) if number % 2 else None
    before = published and published.result
    site.routes[seeds[0].removeprefix(site.origin)].body += "<p>News</p>"
    unbroken = crawl(seeds, order=order, output="unbroken")
    size = max(path.stat().st_size for path in unbroken.generation.rglob("*") if path.is_file())
    when = rng.randrange({"crawl": len(unbroken.visits), "publish": 30, "disk": size - 100}[kind])

    cut = run(sys.executable, "-B", "-c", FAULTY, kind, str(when), "crawl", *seeds, "--order", order)
    if kind == "disk":
        assert (cut.returncode, cut.stderr.count("\n")) == (1, 1), cut.stderr
        assert "File too large" in cut.stderr
    else:
        assert cut.returncode == -signal.SIGKILL, cut.stderr
    if published or Path("output/current").exists():
        assert find_damage(Crawled().generation) == []
        assert Crawled().result in (before, unbroken.result)
    assert crawl(seeds, order=order).result == unbroken.result


@pytest.mark.parametrize("number", range(POINTS))
def test_a_draft_that_is_cut_or_altered_anywhere_resumes(serve, number):
    rng = random.Random(number)
    _, seeds = random_site(serve, rng)
    unbroken = crawl(seeds, output="unbroken")
    shutil.copytree(unbroken.generation, "output/draft")
    path = Path("output/draft", ["journal", "pages.jsonl", "options.json"][number % 3])
    data = bytearray(path.read_bytes())
    at = rng.randrange(len(data))
    data[at:] = b"" if number % 2 else bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
    path.write_bytes(data)
    assert crawl(seeds).result == unbroken.result
