"""Limits on size and time, files that hang or crash a reader, and addresses that a page must not reach."""

import asyncio
import gzip
import os
import socket
import time
import tracemalloc
from pathlib import Path

import pytest

from scrapy_project.download import address_guard as addresses
from scrapy_project.download.address_guard import AddressGuard, PrivateAddressError, address_class
from scrapy_project.workers.forks import FORKS
from tests.scrapy_project.crawling import blacklist, crawl, set_limits
from tests.site import Reply, page, redirect


def streaming(chunk, pause=0.0, content_type="text/html"):
    def route(request):
        request.send_response(200)
        request.send_header("Content-Type", content_type)
        request.end_headers()
        while not request.server.site.closed.wait(pause):
            request.wfile.write(chunk)

    return route


def test_endless_slow_and_huge_answers_meet_the_limits(serve):
    set_limits(page_mib=3, download_seconds=1.5)
    routes = {
        "/endless": streaming(b"x" * 65536),
        "/drip": streaming(b"x", pause=0.05),
        "/video": streaming(b"x", pause=0.05, content_type="video/mp4"),
        "/bomb": Reply(gzip.compress(bytes(1 << 20)) * 1000, headers={"Content-Encoding": "gzip"}),
        "/announced": Reply("x", headers={"Content-Length": str(1 << 40)}),
        "/garbled": Reply("not gzip", headers={"Content-Encoding": "gzip"}),
        "/packed": Reply(gzip.compress(page("Packed").encode()), headers={"Content-Encoding": "gzip"}),
    }
    crawled = crawl(serve({"/": page("Home", *routes), **routes}).url)
    assert crawled.outcomes == {
        "/": "stored",
        "/endless": "too_large",
        "/drip": "failed",
        "/video": "unsupported",
        "/bomb": "too_large",
        "/announced": "too_large",
        "/garbled": "failed",
        "/packed": "stored",
    }
    assert (crawled.details["/drip"], crawled.pages[1].title) == ("timed out after 1.5 s", "Packed")


def test_many_large_pages_take_turns_in_memory(serve):
    big = page("Big", head=f"<script>{'x' * (4 << 20)}</script>").encode()
    site = serve({"/": page("Home", *(f"/{n}" for n in range(32))), "*": Reply(big), "/warm": page("Warm")})
    crawl(site.url + "warm")  # so that what loads once is not counted
    tracemalloc.start()
    try:
        assert len(crawl(site.url, render="never").pages) == 33
        assert tracemalloc.get_traced_memory()[1] < 18 * len(big)
    finally:
        tracemalloc.stop()


def test_odd_answers_cost_their_own_page_at_most(serve):
    def raw(answer):
        return lambda request: request.wfile.write(answer) and None

    routes = {
        "/cut": raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>half"),
        "/babble": raw(b"\x00\x01 hello"),
        "/old": raw(b"HTTP/1.0 200 OK\nContent-Type: text/html\nETag: \xff\n\n<title>Old</title>"),
        "/latin": raw(b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\nContent-Length: 0\r\n\r\n"),
        "/untyped": Reply("<!DOCTYPE html><title>Untyped</title>", type=""),
        "/empty": Reply(status=204),
        "/nested": "<div>" * 5000 + "deep",
        "/broken.pdf": Reply("%PDF-1.7 nonsense", type="application/pdf"),
        "/bom": Reply("\ufeff<title>Привет</title>", type="text/html; charset=cp1251"),
        "/get": Reply(
            "Notes",
            type="application/octet-stream",
            headers={"Content-Disposition": "attachment; filename=a.txt"},
        ),
        "/caf%E9": page("Café"),
    }
    crawled = crawl(serve({"/": page("Home", *list(routes)[:-1]), **routes}).url)
    assert crawled.stored == ["/", "/old", "/caf%E9", "/untyped", "/nested", "/bom", "/get"]
    assert crawled.pages[5].title == "Привет"
    assert [crawled.outcomes[path] for path in ("/cut", "/babble", "/broken.pdf")] == [
        "failed",
        "failed",
        "unreadable",
    ]


FAULTY_READER = """
import os, re, signal
from scrapy_project import extraction
sound = extraction.extract
def extract(url, *others, **named):
    if url.endswith("hang"):
        re.match("(a+)+$", "a" * 99 + "b")
    if url.endswith("crash"):
        os.kill(os.getpid(), signal.SIGKILL)
    if url.endswith("raise"):
        raise MemoryError
    return sound(url, *others, **named)
extraction.extract = extract
"""


def test_a_file_that_hangs_or_crashes_its_reader_costs_that_file_only(serve, monkeypatch, request):
    FORKS.stop()  # the next server is a faulty one
    request.addfinalizer(FORKS.stop)
    Path("sitecustomize.py").write_text(FAULTY_READER)
    monkeypatch.setenv("PYTHONPATH", os.getcwd(), prepend=os.pathsep)  # noqa: PTH109
    set_limits(read_seconds=0.7)
    links = ["/hang", *(f"/a{n}" for n in range(10)), "/crash", "/raise", *(f"/b{n}" for n in range(10))]
    crawled = crawl(serve({"/": page("Home", *links), "*": lambda request: page(request.path)}).url)
    assert len(crawled.pages) == 21
    assert {path: detail for path, detail in crawled.details.items() if detail} == {
        "/hang": "reading it took over 0.7 s",
        "/crash": "it crashed its reader",
        "/raise": "its reader failed with MemoryError",
    }


def test_blocked_words_are_never_recorded_and_a_rule_added_meanwhile_counts(serve):
    def edit_lists(request):
        blacklist("*/late", "turnip\nparsnip")
        time.sleep(0.4)
        return page("Slow", "late", text="A parsnip")

    blacklist(words="turnip")
    site = serve({"/": page("Turnips", "slow", text="Turnip and parsnip soup"), "/slow": edit_lists})
    crawled = crawl(site.url)
    assert [(p.title, p.text.split("\n")[0]) for p in crawled.pages] == [
        ("***", "*** and *** soup"),
        ("Slow", "A ***"),
    ]
    assert site.paths == ["/", "/slow"]


@pytest.mark.parametrize(
    ("kind", "examples"),
    [
        ("loopback", "127.9.9.9 0.0.0.0 ::1 :: ::ffff:127.0.0.1 2002:7f00:1::"),
        ("link-local", "169.254.7.7 fe80::1 64:ff9b::a9fe:707 fd00:ec2::7"),
        ("private", "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fc00::1 fec0::1 ::ffff:10.0.0.1 224.0.0.1"),
        ("public", "93.184.216.34 2606:2800::1"),
        (None, "a.test"),
    ],
)
def test_address_classes(kind, examples):
    assert {address_class(example) for example in examples.split()} == {kind}


def test_the_guard_allows_only_the_classes_of_the_seeds_first_answers(monkeypatch):
    public, private = "93.184.216.34", "10.0.0.1"
    answers = {
        "seed": [[public], [private]],
        "mixed": [[private, public]],
        "inner": [[private]] * 3,
        "peer": [[private]],
    }

    async def look_up(hostname):
        return answers[hostname].pop(0) if hostname in answers else [hostname]

    async def ask(guard, *hostnames):
        return [await asyncio.gather(guard.addresses(name), return_exceptions=True) for name in hostnames]

    monkeypatch.setattr(addresses, "look_up", look_up)
    [[first], [rebound], [mixed], [inner]] = asyncio.run(
        ask(AddressGuard({"seed"}), "seed", "seed", "mixed", "inner")
    )
    assert (first, mixed, type(rebound), type(inner)) == (
        [public],
        [public],
        PrivateAddressError,
        PrivateAddressError,
    )
    [[peer], [local]] = asyncio.run(ask(AddressGuard({"inner"}), "peer", "::1"))
    assert (peer, str(local)) == ([private], "::1 is at a loopback address, and no seed is")


def test_neither_a_link_nor_a_redirect_leads_to_another_class_of_address(serve, monkeypatch):
    """Both sites are on loopback; the second is only made to look private."""
    inner = serve({"*": page("Inner")}, address="127.0.0.2")
    named = inner.url.replace("127.0.0.2", "inner.test")
    numeric = inner.url.replace("127.0.0.2", "0x7f.2") + "numeric"
    site = serve({"/": page("Home", inner.url + "a", named + "b", numeric, "go"), "/go": redirect(named)})
    monkeypatch.setattr(
        addresses, "address_class", lambda a: "private" if a == "127.0.0.2" else address_class(a)
    )
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", ("127.0.0.2", 0))])
    outcomes = crawl(site.url, scope="web").outcomes
    assert outcomes == {"/": "stored", **dict.fromkeys(["/a", "/b", "/numeric", "/go"], "private_address")}
    assert inner.log == []
