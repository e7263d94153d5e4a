"""Overlapping downloads give exactly the result of one page at a time."""

import random

import pytest

from index_builder.collection.journal import Outcome
from index_builder.rules import Blacklists
from scrapy_project.frontier.frontier import Frontier
from scrapy_project.frontier.host_queues import HostQueues
from scrapy_project.frontier.jobs import FetchResult, Job, PageSummary
from scrapy_project.frontier.reorder_buffer import ReorderBuffer
from scrapy_project.options import Options, Plan
from tests.scrapy_project.crawling import blacklist, crawl
from tests.scrapy_project.one_at_a_time import crawl_plainly, publish_graph, random_graph, turns_of
from tests.site import Reply, page, redirect


def random_plan(rng, graph):
    seeds = [url for url, node in graph.items() if node.kind == "page"][: rng.randint(1, 3)]
    return seeds, {
        "X": rng.choice([0, 0, 3, 5, 10]),
        "Y": rng.choice([0, 0, 7, 25]),
        "order": rng.choice(["breadth", "depth"]),
        "depth": rng.choice([None, None, 2, 3]),
    }


@pytest.mark.parametrize("number", range(10))
def test_a_real_crawl_equals_one_page_at_a_time(serve, number):
    rng, sites = random.Random(number), [serve(), serve(), serve()]
    graph = random_graph(rng, [site.origin for site in sites], 60)
    publish_graph(graph, sites, rng, slowest=0.03)
    seeds, options = random_plan(rng, graph)
    blacklist("*/blocked/*")
    crawled = crawl(seeds, scope="web", **options)
    turns, requested = crawl_plainly(graph, seeds, **options)
    assert turns_of(crawled.visits) == turns
    assert {site.origin + path for site in sites for path in site.paths} == requested
    assert [(p.url, p.depth, p.position) for p in crawled.pages] == [
        (turn[1], turn[3], position) for position, turn in enumerate(turns, 1) if turn[1]
    ]


def answer(graph, job):
    node = graph[job.target]
    if node.kind == "redirect":
        return FetchResult(job, Outcome.FAILED, location=node.links[0])
    if node.kind not in ("page", "noindex"):
        return FetchResult(job, Outcome.FAILED)
    page = PageSummary(links=list(dict.fromkeys(node.links)))
    return FetchResult(job, Outcome.STORED if node.kind == "page" else Outcome.NOINDEX, page=page)


def test_any_order_of_answers_and_any_point_of_resuming_gives_the_same_turns(tmp_path):
    (tmp_path / "urls.txt").write_text("*/blocked/*\n")
    blacklists = Blacklists.load(tmp_path)
    for number in range(600):
        rng = random.Random(number)
        graph = random_graph(rng, ["http://a.test", "http://b.test"], 40)
        seeds, options = random_plan(rng, graph)
        turns, requested = crawl_plainly(graph, seeds, **options)
        visits = []
        for stop in (rng.randrange(len(turns)), len(turns) + 1):
            buffer, queues, out = ReorderBuffer(tmp_path, memory=6000), HostQueues(lambda host: 5), []
            run = Frontier(
                Options(Plan(seeds, scope="web", **options)), lambda: blacklists, False, queues, buffer, None
            )
            for visit in visits:
                run.replay(visit)
            run.fetch_ahead()
            while run.pool.head and len(visits) < stop:
                if turn := run.next_turn():
                    visits.append(turn.visit)
                    continue
                while jobs := run.take_jobs(1):
                    out += jobs
                job = out.pop(rng.randrange(len(out)))
                assert job.target in requested or graph[job.target].kind in ("disallowed", "blocked")
                queues.release(job)
                run.deliver(answer(graph, job))
            buffer.__exit__()
        assert turns_of(visits) == turns, number


def test_downloads_overlap(serve):
    routes = {f"/{n}": Reply(page(f"Page {n}"), delay=0.1) for n in range(12)}
    site = serve({"/": page("Home", *routes), **routes})
    assert crawl(site.url).stored == ["/", *routes]
    assert site.most_at_once >= 6


def test_a_link_dropped_by_a_full_pool_enters_later(serve):
    site = serve({"/": page("Home", "a", "b", "c"), "/a": page("A", "c"), "/b": page("B"), "/c": page("C")})
    visits = crawl(site.url, X=2).visits
    assert [(v.url, v.pool_size, v.admitted, v.dropped) for v in visits] == [
        (site.url, 2, 2, 1),
        (site.url + "a", 2, 1, 0),
        (site.url + "b", 1, 0, 0),
        (site.url + "c", 0, 0, 0),
    ]


def test_a_redirect_into_a_site_that_a_slow_seed_adds_is_followed(serve):
    moved = serve({"/": page("Moved"), "/deep": page("Deep")})
    slow = serve({"/": Reply(status=301, headers={"Location": moved.url}, delay=0.3)})
    quick = serve({"/": page("Quick", "/go"), "/go": redirect(moved.url + "deep")})
    assert [p.title for p in crawl([quick.url, slow.url]).pages] == ["Quick", "Moved", "Deep"]


def test_the_reorder_buffer_gives_back_what_it_wrote_to_disk(tmp_path):
    results = [FetchResult(Job(str(n), ""), Outcome.STORED, size=400, items=[{"n": n}]) for n in range(5)]
    with ReorderBuffer(tmp_path, memory=5000) as buffer:
        for _ in range(2):
            for result in results:
                buffer.put(result)
            assert [buffer.pop(str(n)) for n in reversed(range(6))] == [None, *reversed(results)]
