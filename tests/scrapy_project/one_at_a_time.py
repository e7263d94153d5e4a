"""The algorithm as the manual states it, one step at a time, on random sites. Crawls are compared with it."""

import random
from dataclasses import dataclass, field

from tests.site import Reply, hang_up, page, redirect


@dataclass
class Node:
    kind: str  # page, noindex, redirect, missing, broken, silent, disallowed or blocked
    links: list[str] = field(default_factory=list)


def random_graph(rng: random.Random, origins: list[str], size: int) -> dict[str, Node]:
    kinds = (
        ["page"] * 14 + ["redirect"] * 3 + ["noindex", "missing", "broken", "silent", "disallowed", "blocked"]
    )
    chosen = ["page"] + [rng.choice(kinds) for _ in range(size - 1)]
    urls = [f"{rng.choice(origins)}/{kind}/{number}" for number, kind in enumerate(chosen)]
    return {
        url: Node(kind, rng.choices(urls, k=rng.randint(2, 6)))
        for url, kind in zip(urls, chosen, strict=True)
    }


def publish_graph(graph: dict[str, Node], sites, rng: random.Random, slowest: float) -> None:
    for site in sites:
        site.routes = {"/robots.txt": Reply("User-agent: *\nDisallow: /disallowed/", type="text/plain")}
        for url, node in graph.items():
            if url.startswith(site.url):
                site.routes[url.removeprefix(site.origin)] = _route(url, node, rng.random() ** 3 * slowest)


def _route(url: str, node: Node, delay: float):
    if node.kind == "silent":
        return hang_up
    head = '<meta name="robots" content="noindex">' * (node.kind == "noindex")
    reply = Reply(page(url, *node.links, head=head), {"missing": 404, "broken": 500}.get(node.kind, 200))
    reply = redirect(node.links[0]) if node.kind == "redirect" else reply
    reply.delay = delay
    return reply


def crawl_plainly(graph, seeds, X=0, Y=0, order="breadth", depth=None):
    """Each turn as (url, stored URL or None, parent, depth, pool size, dropped), and all that was requested."""
    pool, seen, stored, turns, requested = [(seed, "", 0) for seed in seeds], set(), set(), [], set()
    while pool and not (Y and len(turns) >= Y):
        url, parent, level = pool.pop(0)
        seen.add(url)
        final, hops = url, 0
        while graph[final].kind not in ("disallowed", "blocked"):
            requested.add(final)
            if graph[final].kind != "redirect" or hops == 10:
                break
            final, hops = graph[final].links[0], hops + 1
        kind, links, front, dropped = graph[final].kind, [], [], 0
        is_new = kind == "page" and final not in stored
        if is_new or kind == "noindex":
            links = graph[final].links if depth is None or level < depth else []
            stored |= {final} if is_new else set()
            seen |= {final} - {entry[0] for entry in pool}
        for link in dict.fromkeys(links):
            waiting = [entry for entry in pool if entry[0] == link]
            if graph[link].kind == "blocked" or link in seen:
                continue
            if waiting and order == "depth":
                pool.remove(waiting[0])
                front.append((link, final, level + 1))
            elif not waiting and X and len(pool) + len(front) >= X:
                dropped += 1
            elif not waiting:
                (front if order == "depth" else pool).append((link, final, level + 1))
        pool[:0] = front
        turns.append((url, final if is_new else None, parent, level, len(pool), dropped))
    return turns, requested


def turns_of(visits):
    return [
        (v.url, v.page_url if v.outcome == "stored" else None, v.parent, v.depth, v.pool_size, v.dropped)
        for v in visits
    ]
