"""A released collection keeps opening, and is never written to."""

import shutil
from pathlib import Path

import pytest

from frontend import SearchEngine
from frontend.operations.rebuild import rebuild
from index_builder.collection import Collection
from index_builder.records import read_pages
from tests.frontend.web.serving import serving, wait_for

STORED = Path(__file__).parents[2] / "index_builder/collection/stored"
QUERY = f'"{next(read_pages(STORED / "pages.jsonl")).text.split()[0]}"'


@pytest.fixture
def released(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    collection = Collection(tmp_path / "output")
    shutil.copytree(STORED, collection.output / "generations/1")
    (collection.output / "current").symlink_to("generations/1")
    (collection.output / "lock").touch()
    collection.remember_blacklists(None)
    return collection


@pytest.mark.parametrize("has_cache", [True, False])
def test_it_opens_while_locked_and_stays_as_it_is(released, tmp_path, has_cache):
    if not has_cache:
        (tmp_path / "cache").write_text("a file, in which no folder can be made")
    with released.lock():
        before = {path: path.stat().st_mtime_ns for path in released.output.rglob("*")}
        engine = SearchEngine.open(released.output)
        assert engine.page(engine.search(QUERY).results[0].url).text
        assert before == {path: path.stat().st_mtime_ns for path in released.output.rglob("*")}


def test_a_server_follows_a_rollback_to_it(released, tmp_path):
    (tmp_path / "new.jsonl").write_text('{"url": "https://a.test/", "text": "zzz"}')
    rebuild(released, [tmp_path / "new.jsonl"])
    with serving(released.output) as client:
        assert client.get("/api/search", params={"q": QUERY}).json()["total"] == 0
        with released.lock():
            released.roll_back()
        wait_for(lambda: client.get("/api/search", params={"q": QUERY}).json()["total"])
    assert [path.name for path in released.generations()] == ["1", "2"]
    assert [*(tmp_path / "cache").rglob("index.orb")]
    rebuild(released, [])
    assert SearchEngine.open(released.output).search(QUERY).total
    assert not [*(tmp_path / "cache").rglob("index.orb")]
