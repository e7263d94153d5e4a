"""Slow queries are refused, and hold up no one else."""

import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from frontend import SearchEngine
from tests.frontend.web.serving import serving, wait_for


@pytest.fixture
def engine(output):
    """The real engine, except that a query with the word `endless` runs until its deadline."""
    engine = SearchEngine.open(output, follow=False)
    engine.running = []

    def slowed(method, word):
        def run(query, *arguments, deadline=None, **options):
            if word in query:
                engine.running.append(query)
                try:
                    while not time.sleep(0.001):
                        deadline.check()
                finally:
                    engine.running.pop()
            return method(query, *arguments, deadline=deadline, **options)

        return run

    engine.search, engine.suggest = slowed(engine.search, "endless"), slowed(engine.suggest, "endless")
    engine.facets, engine.highlights = slowed(engine.facets, "uncountable"), slowed(engine.highlights, "Sun")
    return engine


def send(client, query):
    connection = socket.create_connection((client.base_url.host, client.base_url.port))
    connection.sendall(f"GET /api/search?q={query} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return connection


def test_every_route_refuses_a_query_past_the_limit(output, engine):
    routes = ["/search", "/browse", "/api/search", "/api/suggest", "/customsearch/v1"]
    with serving(output, lambda: engine, query_seconds=0.2) as client, ThreadPoolExecutor(6) as pool:
        for response in pool.map(
            client.get, [*(f"{route}?q=endless" for route in routes), "/search?q=uncountable"]
        ):
            assert response.status_code == 503
            assert "That search took too long" in response.text
            assert "The limit is 0.2 s" in response.text


def test_a_stored_copy_is_shown_even_if_there_is_no_time_to_mark_it(output, engine):
    with serving(output, lambda: engine, query_seconds=0.5) as client:
        assert "Balls of ice" in client.get("/browse?q=Sun&url=sky.test/comet").text


@pytest.mark.parametrize("query", ["endless", "endless" + "+word" * 390], ids=["short", "long"])
def test_slow_visitors_hold_up_no_one_and_their_work_ends_when_they_hang_up(output, engine, query):
    with serving(output, lambda: engine, query_seconds=600) as client:
        connections = [send(client, query) for _ in range(45)]
        try:
            wait_for(lambda: engine.running)
            routes = [
                "/healthz",
                "/widget.js",
                "/",
                "/api/search?q=comet",
                "/api/suggest?q=co",
                "/search?q=comet",
            ]
            for route in [*routes, "/browse?q=comet&url=sky.test/comet", "/about"]:
                assert client.get(route).status_code == 200
            assert engine.running
        finally:
            for connection in connections:
                connection.close()
        wait_for(lambda: not engine.running and not time.sleep(0.2) and not engine.running, seconds=10)


def test_a_query_that_needs_longer_than_the_first_attempts_is_answered(output, engine):
    search = engine.search

    def unhurried(query, deadline, **options):
        if query == "comet":
            time.sleep(0.15)
            deadline.check()
        return search(query, deadline=deadline, **options)

    engine.search = unhurried
    with serving(output, lambda: engine, query_seconds=600) as client, ThreadPoolExecutor(3) as pool:
        assert [each.json()["total"] for each in pool.map(client.get, ["/api/search?q=comet"] * 3)] == [
            1,
            1,
            1,
        ]
