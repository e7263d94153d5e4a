"""A running server moves from one generation to the next with no failed request."""

import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from frontend import SearchEngine
from frontend.search import engine as engine_module
from index_builder.collection import Collection, watcher
from index_builder.errors import DamagedIndexError
from tests.frontend.web.serving import client_for, serving, wait_for


@pytest.fixture(autouse=True)
def checks_on_every_call(monkeypatch):
    monkeypatch.setattr(watcher, "CHECK_SECONDS", 0)
    monkeypatch.setattr(engine_module, "_CHECK_SECONDS", 0)


def edition(number):
    """As many pages as its number, each of which names it."""
    return [
        {"url": f"http://a.test/{n}", "title": f"Edition {number}", "text": f"cat {n}"} for n in range(number)
    ]


def edition_in(engine):
    results = engine.search("cat")
    assert engine.page("http://a.test/0").title == results.results[0].title == f"Edition {results.total}"
    return results.total


def test_queries_under_load_all_succeed_while_generations_come_and_go(publish):
    output, done = publish(edition(1)), threading.Event()

    def ask(url):
        totals = []
        with client_for(url) as client:
            while not done.is_set():
                answer = client.get("/api/search?q=cat").raise_for_status().json()
                assert {hit["title"] for hit in answer["results"]} == {f"Edition {answer['total']}"}
                assert "Edition" in client.get("/browse?url=http://a.test/0").raise_for_status().text
                totals.append(answer["total"])
        return totals

    with serving(output) as client, ThreadPoolExecutor() as pool:
        askers = [pool.submit(ask, client.base_url) for _ in range(3)]
        try:
            for number in range(2, 13):
                publish(edition(number))
                collection = Collection(output)
                with collection.lock():
                    for generation in collection.others():
                        collection.delete(generation)
                wait_for(lambda n=number: client.get("/api/search?q=cat").json()["total"] == n)
        finally:
            done.set()
        for totals in (asker.result() for asker in askers):
            assert totals == sorted(totals)
            assert len(set(totals)) > 3


@pytest.mark.parametrize("backwards", [False, True])
def test_a_copy_is_taken_up_only_when_it_is_whole(publish, tmp_path, backwards):
    output, copy = publish(edition(1)), tmp_path / "copy"
    shutil.copytree(output, copy, symlinks=True)
    engine = SearchEngine.open(copy)
    publish(edition(2))
    (copy / "current").unlink()
    assert edition_in(engine) == 1
    (copy / "current").symlink_to("generations/2")
    shutil.rmtree(copy / "generations/1")
    for source in sorted(
        (path for path in (output / "generations/2").rglob("*") if path.is_file()), reverse=backwards
    ):
        target, data = copy / source.relative_to(output), source.read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        for length in (0, len(data) // 2, len(data) - 1):
            target.write_bytes(data[:length])
            assert edition_in(engine) == 1
        target.write_bytes(data)
    assert edition_in(engine) == 2


@pytest.mark.skipif(not shutil.which("rsync"), reason="rsync is not installed")
def test_a_server_answers_throughout_an_rsync(publish, tmp_path):
    output, copy = publish(edition(1)), tmp_path / "copy"
    rsync = ["rsync", "-a", "--delete", f"{output}/", f"{copy}/"]
    subprocess.run(rsync, check=True)
    engine, seen_mid_copy = SearchEngine.open(copy), set()
    publish(edition(300))
    with subprocess.Popen([*rsync, "--bwlimit=100"]) as copying:
        while copying.poll() is None:
            if (copy / "current").resolve().name == "2":
                seen_mid_copy.add(engine.search("cat").total)
    assert 1 in seen_mid_copy
    assert seen_mid_copy <= {1, 300}
    assert edition_in(engine) == 300


def test_a_collection_that_is_deleted_and_made_again_is_noticed(publish):
    output = publish(edition(1))
    engine = SearchEngine.open(output)
    shutil.rmtree(output)
    assert edition_in(engine) == 1
    publish(edition(2))
    assert edition_in(engine) == 2


def test_an_index_that_is_cut_under_a_running_server_is_reported(publish):
    output = publish(edition(300))
    engine = SearchEngine.open(output)
    next((output / "index").iterdir()).write_bytes(b"")
    for _ in range(2):
        with pytest.raises(DamagedIndexError, match="is damaged"):
            engine.search("cat")
    publish(edition(2))
    assert edition_in(engine) == 2
